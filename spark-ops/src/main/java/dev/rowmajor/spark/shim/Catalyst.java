package dev.rowmajor.spark.shim;

import dev.rowmajor.kernels.error.KernelException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.QueryContext;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.trees.TreeNode;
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

  /** A node with another value for one of its fields, whose number differs between releases. */
  public static <T extends TreeNode<T>> T replace(T node, int field, Object value) {
    Object[] fields = new Object[node.productArity()];
    Arrays.setAll(fields, index -> index == field ? value : node.productElement(index));
    return node.makeCopy(fields);
  }

  private static boolean isSpark3() {
    return org.apache.spark.package$.MODULE$.SPARK_VERSION().startsWith("3.");
  }
}
