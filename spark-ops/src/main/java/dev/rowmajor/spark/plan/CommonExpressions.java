package dev.rowmajor.spark.plan;

import dev.rowmajor.spark.shim.Scala;
import dev.rowmajor.spark.tree.Trees;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;

/**
 * Spark 4 computes the operand of a {@code BETWEEN} or {@code NULLIF} in a projection below, even
 * where an {@code AND} or an {@code OR} guards it. This puts those that have calls back in place.
 */
final class CommonExpressions {
  private static final String PREFIX = "_common_expr_";

  private CommonExpressions() {}

  static LogicalPlan inline(LogicalPlan node) {
    if (!(node instanceof Project || node instanceof Aggregate)
        || !(node.children().head() instanceof Project below)) {
      return node;
    }
    Map<ExprId, Alias> common = new HashMap<>();
    Map<ExprId, Expression> values = new HashMap<>();
    Set<NamedExpression> kept = new LinkedHashSet<>();
    for (NamedExpression column : Scala.list(below.projectList())) {
      if (column instanceof Alias alias
          && alias.name().startsWith(PREFIX)
          && alias.deterministic()
          && Calls.in(alias)) {
        common.put(alias.exprId(), alias);
        values.put(alias.exprId(), alias.child());
        Scala.list(alias.references().toSeq()).stream()
            .filter(read -> !below.outputSet().contains(read))
            .forEach(kept::add);
      } else {
        kept.add(column);
      }
    }
    if (common.isEmpty()) {
      return node;
    }
    // A column that only passes through keeps its alias, and moves up in its turn.
    LogicalPlan inlined =
        node.mapExpressions(
            root ->
                root instanceof Attribute column
                        && node instanceof Project
                        && common.containsKey(column.exprId())
                    ? common.get(column.exprId())
                    : Trees.substitute(root, values));
    return Trees.withChild(inlined, new Project(Scala.seq(List.copyOf(kept)), below.child()));
  }
}
