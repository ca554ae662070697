package dev.rowmajor.kernels.loop;

import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * A tensor that a definition reads. It may be in memory, or be computed where it is read.
 *
 * @param reader gives the value at one subscript for each axis
 */
public record Operand(TensorType type, Function<List<Index>, Expr> reader) {
  /** The kernel's argument at {@code position}. */
  public static Operand stored(int position, TensorType type) {
    return new Operand(
        type, at -> new Expr.Load(type.element(), position, address(type.shape(), at)));
  }

  /** The row-major position of some subscripts. */
  public static Index address(Shape shape, List<Index> subscripts) {
    Index address = Index.ZERO;
    for (int axis = shape.rank() - 1, stride = 1; axis >= 0; stride *= shape.dim(axis--)) {
      address = subscripts.get(axis).times(stride).plus(address);
    }
    return address;
  }

  public Shape shape() {
    return type.shape();
  }

  /**
   * The value at the given subscripts, broadcast as in NumPy: subscripts are matched from the last,
   * and an axis of length 1 ignores its own.
   */
  public Expr at(List<Index> subscripts) {
    List<Index> own = new ArrayList<>();
    for (int axis = -shape().rank(); axis < 0; axis++) {
      own.add(shape().dim(axis) == 1 ? Index.ZERO : subscripts.get(subscripts.size() + axis));
    }
    return reader.apply(own);
  }
}
