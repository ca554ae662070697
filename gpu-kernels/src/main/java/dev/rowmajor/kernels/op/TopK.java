package dev.rowmajor.kernels.op;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.List;

/**
 * The {@code k} largest values on the last axis, largest first, and their positions. The first wins
 * a tie, and NaN is largest. No index expression gives it, so each back end has a kernel.
 */
record TopK(Schema schema) implements Operator {
  @Override
  public List<Shape> shapes(Arguments arguments) {
    Shape x = LastAxis.require(schema, arguments);
    Tensor given = arguments.constants().get(1);
    if (given == null
        || given.shape().rank() > 0
        || given.getLong(0) < 0
        || given.getLong(0) > Shape.MAX_SIZE) {
      throw schema.error(ErrorCode.INVALID_ARGUMENT, "k must be one constant integer from 0 up");
    }
    int k = (int) given.getLong(0);
    Axes.require(
        schema,
        x.dim(-1) == Shape.FREE || k <= x.dim(-1),
        "x needs at least %d values on its last axis, but is %s",
        k,
        x);
    Shape result = x.dropLast(1).append(k);
    return List.of(result, result);
  }

  @Override
  public double operations(Arguments arguments) {
    return arguments.shape(0).knownSize();
  }
}
