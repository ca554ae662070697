package dev.rowmajor.kernels.op;

import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.loop.Operand;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.ArrayList;
import java.util.List;

/** NumPy's {@code take}. An index outside the axis counts as the nearest one inside. */
record Gather(Schema schema) implements DefinedOperator {
  @Override
  public Shape shape(Arguments arguments) {
    int axis = Axes.axis(schema, arguments);
    List<Integer> dims = new ArrayList<>(arguments.shape(0).dims());
    int length = dims.remove(axis);
    dims.addAll(axis, arguments.shape(1).dims());
    Axes.require(
        schema,
        length != 0 || dims.contains(0),
        "axis %d of %s is empty",
        axis,
        arguments.shape(0));
    return new Shape(dims);
  }

  @Override
  public Expr define(List<Index> at, List<Operand> operands, Attributes attributes) {
    int axis = (int) attributes.integer("axis");
    List<Index> subscripts = new ArrayList<>(at);
    List<Index> ofIndex = subscripts.subList(axis, axis + operands.get(1).shape().rank());
    Expr index = operands.get(1).at(ofIndex);
    ofIndex.clear();
    subscripts.add(axis, Index.clamped(index, operands.get(0).shape().dim(axis)));
    return operands.get(0).at(subscripts);
  }
}
