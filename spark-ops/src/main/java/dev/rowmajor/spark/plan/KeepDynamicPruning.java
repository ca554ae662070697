package dev.rowmajor.spark.plan;

import dev.rowmajor.spark.shim.Catalyst;
import dev.rowmajor.spark.shim.Scala;
import dev.rowmajor.spark.tree.Trees;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningSubquery;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.planning.ExtractEquiJoinKeys$;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Spark prunes partitions by a join's other side only if its copy of that side is still the same
 * plan, so that one broadcast serves both. This brings the copies up to date.
 */
final class KeepDynamicPruning extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.exists(TensorBatch.class::isInstance)
        ? Trees.mapUp(plan, KeepDynamicPruning::update)
        : plan;
  }

  private static LogicalPlan update(LogicalPlan node) {
    if (!(node instanceof Join join)) {
      return node;
    }
    var equalities = ExtractEquiJoinKeys$.MODULE$.unapply(join);
    if (equalities.isEmpty()) {
      return node;
    }
    return join.withNewChildren(
        Scala.seq(
            List.of(
                update(join.left(), join.right(), Scala.list(equalities.get()._3())),
                update(join.right(), join.left(), Scala.list(equalities.get()._2())))));
  }

  private static LogicalPlan update(LogicalPlan pruned, LogicalPlan other, List<Expression> keys) {
    return Trees.mapUp(
        pruned,
        node ->
            node instanceof Filter ? node.mapExpressions(term -> update(term, other, keys)) : node);
  }

  private static Expression update(Expression term, LogicalPlan other, List<Expression> keys) {
    if (term instanceof DynamicPruningSubquery pruning && isBuiltFrom(pruning, other, keys)) {
      return Catalyst.<Expression>replace(
          pruning.withNewPlan(other), /* field= */ 2, Scala.seq(keys));
    }
    return term instanceof And ? term.mapChildren(part -> update(part, other, keys)) : term;
  }

  /** Whether it has this side's keys, in which columns may since have taken the calls' places. */
  private static boolean isBuiltFrom(
      DynamicPruningSubquery pruning, LogicalPlan side, List<Expression> keys) {
    List<Expression> old = Scala.list(pruning.buildKeys());
    AttributeSet columns = AttributeSet.apply(pruning.buildKeys());
    return columns.nonEmpty()
        && side.exists(node -> columns.subsetOf(node.outputSet()))
        && old.size() == keys.size()
        && IntStream.range(0, old.size())
            .allMatch(key -> Calls.in(old.get(key)) || old.get(key).semanticEquals(keys.get(key)));
  }
}
