package dev.rowmajor.spark.tree;

import dev.rowmajor.spark.shim.Scala;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.SparkPlan;

/** Small operations on plans and expressions. */
public final class Trees {
  private Trees() {}

  /** Where an operator's rows have some of its attributes. */
  public static List<BoundReference> bind(List<? extends Expression> attributes, SparkPlan input) {
    List<ExprId> ids = Scala.list(input.output()).stream().map(Attribute::exprId).toList();
    return attributes.stream()
        .map(Attribute.class::cast)
        .map(column -> new BoundReference(ids.indexOf(column.exprId()), column.dataType(), true))
        .toList();
  }

  /** Expressions for evaluation on an operator's rows. */
  public static List<Expression> bindAll(List<Expression> expressions, SparkPlan input) {
    Map<ExprId, BoundReference> places = new HashMap<>();
    List<Attribute> columns = Scala.list(input.output());
    bind(columns, input).forEach(place -> places.put(columns.get(place.ordinal()).exprId(), place));
    return expressions.stream().map(expression -> substitute(expression, places)).toList();
  }

  public static LogicalPlan withChild(LogicalPlan plan, LogicalPlan child) {
    return plan.withNewChildren(Scala.seq(List.of(child)));
  }

  /** A plan with exactly these of its columns. */
  public static LogicalPlan select(List<Attribute> columns, LogicalPlan plan) {
    List<ExprId> present = Scala.list(plan.output()).stream().map(Attribute::exprId).toList();
    return present.equals(columns.stream().map(Attribute::exprId).toList())
        ? plan
        : new Project(Scala.seq(columns), plan);
  }

  /** Applies a rule to every node, children first. */
  public static LogicalPlan mapUp(LogicalPlan plan, UnaryOperator<LogicalPlan> rule) {
    return rule.apply(plan.mapChildren(child -> mapUp(child, rule)));
  }

  /** The terms of a conjunction, in the order that they are evaluated. */
  public static List<Expression> conjuncts(Expression condition) {
    return condition instanceof And and
        ? Stream.concat(conjuncts(and.left()).stream(), conjuncts(and.right()).stream()).toList()
        : List.of(condition);
  }

  /** An expression with other values in place of some columns. */
  public static Expression substitute(Expression root, Map<ExprId, ? extends Expression> values) {
    Expression value = root instanceof Attribute column ? values.get(column.exprId()) : null;
    return value == null ? root.mapChildren(child -> substitute(child, values)) : value;
  }

  /** An expression and all below it, parents first. */
  public static Stream<Expression> tree(Expression root) {
    return Stream.concat(
        Stream.of(root), Scala.list(root.children()).stream().flatMap(Trees::tree));
  }

  /** The expressions of one plan node and all below them. */
  public static Stream<Expression> expressions(LogicalPlan node) {
    return Scala.list(node.expressions()).stream().flatMap(Trees::tree);
  }

  /** Whether a node is of one of these classes. */
  public static boolean isAny(Object node, List<Class<?>> kinds) {
    return kinds.stream().anyMatch(kind -> kind.isInstance(node));
  }

  /** What lies below any projections and filters. */
  public static LogicalPlan source(LogicalPlan plan) {
    return plan instanceof Project || plan instanceof Filter
        ? source(plan.children().head())
        : plan;
  }
}
