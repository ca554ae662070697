package dev.rowmajor.kernels.op;

import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.loop.Operand;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.List;

/** Reorders axes: the result's axis i is the operand's {@code axes[i]}. */
record Permute(Schema schema) implements DefinedOperator {
  @Override
  public Shape shape(Arguments arguments) {
    Shape x = arguments.shape(0);
    List<Integer> axes = arguments.attributes().ints("axes");
    Axes.require(
        schema,
        axes.stream().sorted().toList().equals(x.axes()),
        "%s is no order of the axes of %s",
        axes,
        x);
    return new Shape(axes.stream().map(x::dim).toList());
  }

  @Override
  public Expr define(List<Index> at, List<Operand> operands, Attributes attributes) {
    List<Integer> axes = attributes.ints("axes");
    Operand x = operands.get(0);
    return x.at(x.shape().axes().stream().map(axis -> at.get(axes.indexOf(axis))).toList());
  }
}
