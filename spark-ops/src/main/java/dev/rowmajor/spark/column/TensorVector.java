package dev.rowmajor.spark.column;

import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.HostBuffer;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.jspecify.annotations.Nullable;

/** Tensors of one shape that lie end to end in a buffer on the heap, seen as a column. */
public final class TensorVector extends NumericVector {
  private final HostBuffer values;
  private final int length;

  /** The same values, without the detour through a buffer. */
  private final float[] floats;

  private final @Nullable TensorVector elements;

  public TensorVector(TensorType type, HostBuffer values) {
    super(ColumnType.sqlType(type));
    this.values = values;
    this.floats = type.element() == ElementType.FLOAT32 ? (float[]) values.array() : new float[0];
    List<Integer> dims = type.shape().dims();
    length = dims.isEmpty() ? 0 : dims.get(0);
    elements =
        dims.isEmpty()
            ? null
            : new TensorVector(type.withShape(new Shape(dims.subList(1, dims.size()))), values);
  }

  /** A copy of a tensor as one of Catalyst's values. */
  public static Object valueOf(Tensor tensor) {
    HostBuffer values = HostBuffer.allocate(tensor.element(), tensor.size());
    tensor.copyTo(0, values, 0, tensor.size());
    return new TensorVector(tensor.type(), values).copy(0);
  }

  /** One row's value, which stays valid when the buffer is reused. */
  Object copy(int row) {
    return elements == null ? new ColumnarArray(this, row, 1).get(0, type) : getArray(row).copy();
  }

  @Override
  public int numNulls() {
    return 0;
  }

  @Override
  public boolean isNullAt(int row) {
    return false;
  }

  @Override
  public int getInt(int row) {
    return values.ints().get(row);
  }

  @Override
  public long getLong(int row) {
    return values.longs().get(row);
  }

  @Override
  public float getFloat(int row) {
    return floats[row];
  }

  @Override
  public float[] getFloats(int row, int count) {
    return Arrays.copyOfRange(floats, row, row + count);
  }

  @Override
  public double getDouble(int row) {
    return values.doubles().get(row);
  }

  @Override
  public double[] getDoubles(int row, int count) {
    return Arrays.copyOfRange((double[]) values.array(), row, row + count);
  }

  @Override
  public ColumnarArray getArray(int row) {
    if (elements == null) {
      throw wrongType();
    }
    return new ColumnarArray(elements, row * length, length);
  }
}
