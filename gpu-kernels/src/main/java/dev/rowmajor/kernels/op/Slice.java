package dev.rowmajor.kernels.op;

import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.loop.Operand;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.List;

/** Takes {@code length} positions of an axis, {@code step} apart, from {@code start} on. */
record Slice(Schema schema) implements DefinedOperator {
  @Override
  public Shape shape(Arguments arguments) {
    Shape x = arguments.shape(0);
    int axis = Axes.axis(schema, arguments);
    Attributes given = arguments.attributes();
    double first = (double) given.integer("start");
    long length = given.integer("length");
    double last = first + (length - 1.0) * (double) given.integer("step");
    int size = x.dim(axis) == Shape.FREE ? Shape.MAX_SIZE : x.dim(axis);
    Axes.require(
        schema,
        length == 0
            || (length > 0
                && length <= size
                && Math.min(first, last) >= 0
                && Math.max(first, last) < size),
        "%s does not lie inside %s",
        given,
        x);
    return x.with(axis, (int) length);
  }

  @Override
  public Expr define(List<Index> at, List<Operand> operands, Attributes attributes) {
    int axis = (int) attributes.integer("axis");
    Index position =
        at.get(axis)
            .times((int) attributes.integer("step"))
            .plus((int) attributes.integer("start"));
    return operands.get(0).at(Axes.with(at, axis, position));
  }
}
