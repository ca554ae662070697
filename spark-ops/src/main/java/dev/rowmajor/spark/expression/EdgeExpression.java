package dev.rowmajor.spark.expression;

import dev.rowmajor.kernels.model.Vocabulary;
import dev.rowmajor.spark.shim.InterpretedExpression;
import dev.rowmajor.spark.shim.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.jspecify.annotations.Nullable;

/** Converts one value at the edge of a model, on the host. A null stays null. */
public abstract class EdgeExpression extends InterpretedExpression {
  final Expression child;
  final Vocabulary vocabulary;

  EdgeExpression(Expression child, Vocabulary vocabulary) {
    this.child = child;
    this.vocabulary = vocabulary;
  }

  abstract Object convert(Object value);

  @Override
  public final scala.collection.immutable.List<Expression> children() {
    return Scala.seq(List.of(child));
  }

  @Override
  public final boolean nullable() {
    return true;
  }

  @Override
  public final @Nullable Object eval(@Nullable InternalRow row) {
    Object value = child.eval(row);
    return value == null ? null : convert(value);
  }

  @Override
  public final String sql() {
    return child.sql();
  }

  @Override
  public final String toString() {
    return prettyName() + "(" + child + ")";
  }
}
