package dev.rowmajor.kernels.op;

import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.loop.Operand;
import dev.rowmajor.kernels.loop.Primitive;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.List;

/** Lays its operands end to end along an axis. */
record Concat(Schema schema) implements DefinedOperator {
  @Override
  public Shape shape(Arguments arguments) {
    int axis = Axes.axis(schema, arguments);
    Shape across = arguments.shape(0).with(axis, Shape.FREE);
    long length = 0;
    for (TensorType part : arguments.types()) {
      Axes.require(
          schema,
          part.shape().agreesWith(across),
          "%s and %s differ on an axis other than %d",
          arguments.shape(0),
          part.shape(),
          axis);
      int own = part.shape().dim(axis);
      length = own == Shape.FREE || length == Shape.FREE ? Shape.FREE : length + own;
    }
    return across.with(axis, (int) Math.min(length, Integer.MAX_VALUE));
  }

  @Override
  public Expr define(List<Index> at, List<Operand> operands, Attributes attributes) {
    int axis = (int) attributes.integer("axis");
    Expr position = at.get(axis).value();
    Expr result = new Expr.Literal(operands.get(0).type().element(), 0);
    int start = 0;
    for (Operand part : operands) {
      int length = part.shape().dim(axis);
      if (length > 0) {
        Expr first = new Expr.Size(start);
        Expr value = part.at(Axes.with(at, axis, Index.clamped(position.minus(first), length)));
        result = start == 0 ? value : position.apply(Primitive.LESS, first).select(result, value);
      }
      start += length;
    }
    return result;
  }
}
