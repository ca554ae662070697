package dev.rowmajor.spark.plan;

import dev.rowmajor.spark.execution.BulkCopy;
import dev.rowmajor.spark.execution.TensorBatchExec;
import dev.rowmajor.spark.expression.TensorCall;
import dev.rowmajor.spark.shim.Catalyst;
import dev.rowmajor.spark.shim.Scala;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;

/** Puts our rules and our strategy into sessions. */
public final class Planning {
  private static final List<Rule<LogicalPlan>> RULES =
      List.of(new BatchCalls(), new SpreadBatches(), new KeepDynamicPruning());

  public static final SparkStrategy STRATEGY =
      new SparkStrategy() {
        @Override
        public scala.collection.immutable.List<SparkPlan> apply(LogicalPlan plan) {
          return Scala.seq(
              plan instanceof TensorBatch node
                  ? List.of(
                      operator(
                          node, ColumnarInput.of(node).orElseGet(() -> planLater(node.child()))))
                  : List.of());
        }
      };

  private Planning() {}

  /** The operator, under a projection if it has wide results to copy. */
  private static SparkPlan operator(TensorBatch node, SparkPlan input) {
    List<Attribute> output = new ArrayList<>(Scala.list(node.output()));
    List<NamedExpression> columns = new ArrayList<>(output);
    int position = output.size() - node.calls().size();
    for (TensorCall call : Scala.list(node.calls())) {
      if (BulkCopy.pays(call.routine())) {
        Attribute result = output.get(position);
        output.set(position, result.newInstance());
        columns.set(
            position,
            Catalyst.alias(new BulkCopy(output.get(position)), result.name(), result.exprId()));
      }
      position++;
    }
    SparkPlan batch = new TensorBatchExec(node.calls(), Scala.seq(output), input);
    return columns.equals(output) ? batch : new ProjectExec(Scala.seq(columns), batch);
  }

  /**
   * Adds the rules, unless they are there. They belong among the experimental ones, which run last,
   * because Spark pushes no filter or projection through a node that it does not know.
   */
  public static void addRules(SparkSession session) {
    ExperimentalMethods methods = session.experimental();
    synchronized (methods) {
      Set<Rule<LogicalPlan>> present = new HashSet<>(Scala.list(methods.extraOptimizations()));
      if (!present.containsAll(RULES)) {
        methods.extraOptimizations_$eq(append(Scala.list(methods.extraOptimizations()), RULES));
      }
    }
  }

  /** Adds the strategy to a running session, and tells whether it was missing. */
  public static boolean addStrategy(SparkSession session) {
    ExperimentalMethods methods = session.experimental();
    synchronized (methods) {
      boolean missing = !session.sessionState().planner().strategies().contains(STRATEGY);
      if (missing) {
        methods.extraStrategies_$eq(
            append(Scala.list(methods.extraStrategies()), List.of(STRATEGY)));
      }
      return missing;
    }
  }

  private static <T> scala.collection.immutable.List<T> append(List<T> first, List<T> second) {
    return Scala.seq(Stream.concat(first.stream(), second.stream()).distinct().toList());
  }
}
