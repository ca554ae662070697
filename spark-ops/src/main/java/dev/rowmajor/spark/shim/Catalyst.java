package dev.rowmajor.spark.shim;

import dev.rowmajor.kernels.error.KernelException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.QueryContext;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.unsafe.Platform;
import scala.Option;

/** The parts of Catalyst that are awkward from Java, or differ between Spark releases. */
public final class Catalyst {
  private Catalyst() {}

  /** A column that stands for an expression. */
  public static Column column(Expression expression) {
    try {
      return isSpark3()
          ? Column.class.getConstructor(Expression.class).newInstance(expression)
          : (Column)
              Class.forName("org.apache.spark.sql.classic.ExpressionUtils")
                  .getMethod("column", Expression.class)
                  .invoke(null, expression);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this Spark release cannot make a column of an expression", e);
    }
  }

  /** Runs a step of analysis, whose failures Spark's users expect as an AnalysisException. */
  public static <T> T analyze(Supplier<T> step) {
    try {
      return step.get();
    } catch (KernelException failure) {
      // Java takes the exception for a checked one, which no caller in Spark declares.
      Platform.throwException(
          new AnalysisException(
              failure.getMessage(),
              Option.empty(),
              Option.empty(),
              Option.apply(failure),
              // PySpark 4 fails on an error that has no condition. Spark 3 has none that fits.
              Option.apply(isSpark3() ? null : "USER_RAISED_EXCEPTION"),
              Scala.map(Map.of("errorMessage", failure.getMessage())),
              new QueryContext[0]));
      throw failure;
    }
  }

  /** Runs an action with a session's settings in force. */
  public static <T> T inSession(SparkSession session, Supplier<T> action) {
    return session.withActive(action::get);
  }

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

  public static Alias alias(Expression value, String name) {
    return new Alias(
        value,
        name,
        NamedExpression.newExprId(),
        Scala.seq(List.of()),
        Option.empty(),
        Scala.seq(List.of()));
  }

  /** Makes a value that very column, with its id and metadata. */
  public static Alias alias(Expression value, Attribute column) {
    return new Alias(
        value,
        column.name(),
        column.exprId(),
        column.qualifier(),
        Option.apply(column.metadata()),
        Scala.seq(List.of()));
  }

  public static LogicalPlan withChild(LogicalPlan plan, LogicalPlan child) {
    return plan.withNewChildren(Scala.seq(List.of(child)));
  }

  /** A node with another value for one of its fields, whose number differs between releases. */
  public static <T extends TreeNode<T>> T replace(T node, int field, Object value) {
    Object[] fields = new Object[node.productArity()];
    Arrays.setAll(fields, index -> index == field ? value : node.productElement(index));
    return node.makeCopy(fields);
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
        Stream.of(root), Scala.list(root.children()).stream().flatMap(Catalyst::tree));
  }

  /** The expressions of one plan node and all below them. */
  public static Stream<Expression> expressions(LogicalPlan node) {
    return Scala.list(node.expressions()).stream().flatMap(Catalyst::tree);
  }

  private static boolean isSpark3() {
    return org.apache.spark.package$.MODULE$.SPARK_VERSION().startsWith("3.");
  }
}
