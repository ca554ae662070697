package dev.rowmajor.spark.plan;

import dev.rowmajor.spark.shim.Catalyst;
import dev.rowmajor.spark.shim.Scala;
import dev.rowmajor.spark.tree.Trees;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;

/**
 * Computes each sort key that has a call once, under its sort, whether it can be batched or not.
 * Spark would evaluate it for each comparison, and also on the driver, without the query's
 * settings.
 */
final class SortKeys {
  private SortKeys() {}

  static LogicalPlan precompute(LogicalPlan node) {
    if (node instanceof Sort sort && Calls.at(sort)) {
      List<Attribute> output = Scala.list(sort.output());
      List<NamedExpression> columns = new ArrayList<>(output);
      LogicalPlan sorted =
          sort.mapExpressions(order -> order.mapChildren(key -> column(key, columns)));
      return Trees.select(
          output, Trees.withChild(sorted, new Project(Scala.seq(columns), sort.child())));
    }
    // Spark finds the first rows without a full sort through one projection, but not through two.
    if (node instanceof Project
        && node.children().head() instanceof Project inner
        && inner.child() instanceof Sort sort
        && Scala.list(inner.projectList()).stream().allMatch(Attribute.class::isInstance)) {
      return Trees.withChild(node, sort);
    }
    return node;
  }

  private static Expression column(Expression key, List<NamedExpression> columns) {
    if (!Calls.in(key)) {
      return key;
    }
    Alias alias = Catalyst.alias(key, "key");
    columns.add(alias);
    return alias.toAttribute();
  }
}
