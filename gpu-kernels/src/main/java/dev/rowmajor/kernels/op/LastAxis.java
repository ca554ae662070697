package dev.rowmajor.kernels.op;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.loop.Axis;
import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.loop.Operand;
import dev.rowmajor.kernels.loop.Reducer;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/** The values along an operand's last axis, at one point of its other axes. */
record LastAxis(Operand operand, List<Index> leading) {
  /** Checks that the first operand has a last axis, and gives its shape. */
  static Shape require(Schema schema, Arguments arguments) {
    Shape shape = arguments.shape(0);
    if (shape.rank() == 0) {
      throw schema.error(ErrorCode.SHAPE_MISMATCH, "x must be an array, but is a single number");
    }
    return shape;
  }

  int length() {
    return operand.shape().dim(-1);
  }

  Expr reduce(Reducer reducer, UnaryOperator<Expr> term) {
    return reduceWithPosition(reducer, (value, position) -> term.apply(value));
  }

  Expr reduceWithPosition(Reducer reducer, BiFunction<Expr, Expr, Expr> term) {
    Axis axis = new Axis(length());
    List<Index> subscripts = new ArrayList<>(leading);
    subscripts.add(Index.of(axis));
    return term.apply(operand.at(subscripts), new Expr.Position(axis))
        .reduce(reducer, List.of(axis));
  }

  Expr max() {
    return reduce(Reducer.MAX, value -> value);
  }

  Expr mean(UnaryOperator<Expr> term) {
    Expr sum = reduce(Reducer.SUM, term);
    return sum.over(new Expr.Size(length()).cast(sum.type()));
  }
}
