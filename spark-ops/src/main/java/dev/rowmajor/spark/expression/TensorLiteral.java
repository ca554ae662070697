package dev.rowmajor.spark.expression;

import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.spark.column.ColumnType;
import dev.rowmajor.spark.column.TensorVector;
import dev.rowmajor.spark.executor.Weights;
import dev.rowmajor.spark.shim.InterpretedExpression;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** A constant tensor. Spark does not take it for foldable, so its values never enter a plan. */
public final class TensorLiteral extends InterpretedExpression {
  private final Weights weights;
  private transient volatile @Nullable Object value;

  public TensorLiteral(Weights weights) {
    this.weights = weights;
  }

  Tensor tensor() {
    return weights.tensor();
  }

  @Override
  protected List<Object> fields() {
    return List.of(weights);
  }

  @Override
  public DataType dataType() {
    return ColumnType.sqlType(weights.type());
  }

  @Override
  public boolean nullable() {
    return false;
  }

  @Override
  public Object eval(@Nullable InternalRow row) {
    Object known = value;
    if (known == null) {
      known = TensorVector.valueOf(tensor());
      value = known;
    }
    return known;
  }

  @Override
  public String sql() {
    return toString();
  }

  @Override
  public String toString() {
    return weights.toString();
  }
}
