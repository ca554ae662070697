package dev.rowmajor.kernels.op;

import dev.rowmajor.kernels.loop.Axis;
import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.loop.Operand;
import dev.rowmajor.kernels.loop.Primitive;
import dev.rowmajor.kernels.loop.Reducer;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.List;

/** The sum of each value and those before it on an axis. Each is summed anew. */
record CumulativeSum(Schema schema) implements DefinedOperator {
  @Override
  public Shape shape(Arguments arguments) {
    Axes.axis(schema, arguments);
    return arguments.shape(0);
  }

  @Override
  public Expr define(List<Index> at, List<Operand> operands, Attributes attributes) {
    int axis = (int) attributes.integer("axis");
    Axis earlier = new Axis(operands.get(0).shape().dim(axis));
    Expr term = operands.get(0).at(Axes.with(at, axis, Index.of(earlier)));
    return new Expr.Position(earlier)
        .apply(Primitive.LESS_EQUAL, at.get(axis).value())
        .select(term, term.literal(0))
        .reduce(Reducer.SUM, List.of(earlier));
  }
}
