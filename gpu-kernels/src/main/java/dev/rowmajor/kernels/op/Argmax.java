package dev.rowmajor.kernels.op;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.loop.Operand;
import dev.rowmajor.kernels.loop.Reducer;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.List;

/** The position of the largest value on the last axis. The first wins a tie, and NaN is largest. */
record Argmax(Schema schema) implements DefinedOperator {
  @Override
  public Shape shape(Arguments arguments) {
    Shape shape = LastAxis.require(schema, arguments);
    if (shape.dim(-1) == 0) {
      throw schema.error(ErrorCode.SHAPE_MISMATCH, "x needs at least one value, but is " + shape);
    }
    return shape.dropLast(1);
  }

  @Override
  public Expr define(List<Index> at, List<Operand> operands, Attributes attributes) {
    LastAxis line = new LastAxis(operands.get(0), at);
    Expr max = line.max();
    // With a NaN in the line the maximum is NaN and equals nothing, so only NaNs are candidates.
    return line.reduceWithPosition(
            Reducer.MIN,
            (value, position) -> {
              Expr never = position.literal(Reducer.MIN.identity());
              return value.ifEqual(value, value.ifEqual(max, position, never), position);
            })
        .cast(ElementType.INT64);
  }
}
