package dev.rowmajor.kernels.op;

import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.loop.Operand;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.List;

/** PyTorch's {@code gather}. An index outside the axis counts as the nearest one inside. */
record GatherElements(Schema schema) implements DefinedOperator {
  @Override
  public Shape shape(Arguments arguments) {
    int axis = Axes.axis(schema, arguments);
    Shape x = arguments.shape(0);
    Shape indices = arguments.shape(1);
    boolean fits =
        x.rank() == indices.rank()
            && (x.dim(axis) != 0 || indices.knownSize() == 0)
            && x.axes().stream()
                .allMatch(
                    other ->
                        other == axis
                            || x.dim(other) == Shape.FREE
                            || indices.dim(other) <= x.dim(other));
    Axes.require(schema, fits, "indices of shape %s do not fit %s", indices, x);
    return indices;
  }

  @Override
  public Expr define(List<Index> at, List<Operand> operands, Attributes attributes) {
    int axis = (int) attributes.integer("axis");
    Operand x = operands.get(0);
    return x.at(Axes.with(at, axis, Index.clamped(operands.get(1).at(at), x.shape().dim(axis))));
  }
}
