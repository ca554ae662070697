package dev.rowmajor.spark.plan;

import dev.rowmajor.spark.execution.BulkCopy;
import dev.rowmajor.spark.execution.TensorBatchExec;
import dev.rowmajor.spark.expression.TensorCall;
import dev.rowmajor.spark.shim.Catalyst;
import dev.rowmajor.spark.shim.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;

/** Gives a {@link TensorBatch} its physical operator. */
final class BatchStrategy extends SparkStrategy {
  @Override
  public scala.collection.immutable.List<SparkPlan> apply(LogicalPlan plan) {
    if (plan instanceof TensorBatch node) {
      return Scala.seq(List.of(operator(node, Scala.list(node.output()))));
    }
    if (plan instanceof Project project
        && project.child() instanceof TensorBatch node
        && onlyNamesResults(project, node)) {
      // The operator can do that itself, which saves a copy of each row.
      return Scala.seq(List.of(operator(node, Scala.list(project.output()))));
    }
    return Scala.seq(List.of());
  }

  private static boolean onlyNamesResults(Project project, TensorBatch node) {
    List<NamedExpression> columns = Scala.list(project.projectList());
    List<Attribute> given = Scala.list(node.output());
    int firstResult = given.size() - node.calls().size();
    return columns.size() == given.size()
        && IntStream.range(0, given.size())
            .allMatch(
                index ->
                    given
                        .get(index)
                        .equals(
                            index >= firstResult && columns.get(index) instanceof Alias alias
                                ? alias.child()
                                : columns.get(index)));
  }

  /** The operator, under a projection if it has wide results to copy. */
  private SparkPlan operator(TensorBatch node, List<Attribute> names) {
    List<Attribute> output = new ArrayList<>(names);
    List<NamedExpression> columns = new ArrayList<>(names);
    int position = names.size() - node.calls().size();
    for (TensorCall call : Scala.list(node.calls())) {
      if (BulkCopy.pays(call.routine())) {
        Attribute result = names.get(position);
        output.set(position, result.newInstance());
        columns.set(position, Catalyst.alias(new BulkCopy(output.get(position)), result));
      }
      position++;
    }
    SparkPlan input = ColumnarInput.of(node).orElseGet(() -> planLater(node.child()));
    SparkPlan batch = new TensorBatchExec(node.calls(), Scala.seq(output), input);
    return columns.equals(output) ? batch : new ProjectExec(Scala.seq(columns), batch);
  }
}
