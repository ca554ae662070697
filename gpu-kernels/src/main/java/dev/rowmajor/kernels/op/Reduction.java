package dev.rowmajor.kernels.op;

import dev.rowmajor.kernels.loop.Axis;
import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.loop.Operand;
import dev.rowmajor.kernels.loop.Reducer;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Folds the values along some axes, which stay with a length of 1. */
public record Reduction(Schema schema, Reducer reducer, boolean averages)
    implements DefinedOperator {
  @Override
  public Shape shape(Arguments arguments) {
    Shape shape = arguments.shape(0);
    List<Integer> axes = arguments.attributes().ints("axes");
    Axes.require(
        schema,
        shape.axes().containsAll(axes) && Set.copyOf(axes).size() == axes.size(),
        "%s are not different axes of %s",
        axes,
        shape);
    for (int axis : axes) {
      shape = shape.with(axis, 1);
    }
    return shape;
  }

  @Override
  public double operations(Arguments arguments) {
    return arguments.shape(0).knownSize();
  }

  @Override
  public Expr define(List<Index> at, List<Operand> operands, Attributes attributes) {
    Operand x = operands.get(0);
    List<Index> subscripts = new ArrayList<>(at);
    List<Axis> folded = new ArrayList<>();
    for (int axis : attributes.ints("axes")) {
      Axis own = new Axis(x.shape().dim(axis));
      folded.add(own);
      subscripts.set(axis, Index.of(own));
    }
    Expr total = x.at(subscripts).reduce(reducer, folded);
    return averages
        ? total.over(new Expr.Size((int) Axis.volume(folded)).cast(total.type()))
        : total;
  }
}
