package dev.rowmajor.spark.plan;

import dev.rowmajor.spark.shim.Catalyst;
import dev.rowmajor.spark.shim.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningSubquery;
import org.apache.spark.sql.catalyst.expressions.Expression;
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
        ? Catalyst.mapUp(plan, KeepDynamicPruning::update)
        : plan;
  }

  private static LogicalPlan update(LogicalPlan node) {
    return node instanceof Join join
        ? join.withNewChildren(
            Scala.seq(
                List.of(update(join.left(), join.right()), update(join.right(), join.left()))))
        : node;
  }

  private static LogicalPlan update(LogicalPlan pruned, LogicalPlan other) {
    return Catalyst.mapUp(
        pruned,
        node -> node instanceof Filter ? node.mapExpressions(term -> update(term, other)) : node);
  }

  private static Expression update(Expression term, LogicalPlan other) {
    if (term instanceof DynamicPruningSubquery pruning) {
      AttributeSet keys = AttributeSet.apply(pruning.buildKeys());
      return keys.nonEmpty() && keys.subsetOf(other.outputSet())
          ? pruning.withNewPlan(other)
          : term;
    }
    return term instanceof And ? term.mapChildren(part -> update(part, other)) : term;
  }
}
