package dev.rowmajor.kernels.op;

import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.loop.Operand;
import dev.rowmajor.kernels.loop.Primitive;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.List;

/** For each of {@code x}, the value beside it in a table whose keys rise, or {@code otherwise}. */
record Lookup(Schema schema) implements DefinedOperator {
  @Override
  public Shape shape(Arguments arguments) {
    Shape keys = arguments.shape(1);
    Axes.require(
        schema,
        keys.rank() == 1
            && keys.dim(0) != 0
            && keys.agreesWith(arguments.shape(2))
            && arguments.shape(3).rank() == 0,
        "needs some keys, as many values and one default, but got %s",
        arguments.types());
    return arguments.shape(0);
  }

  /** A binary search, written out. */
  @Override
  public Expr define(List<Index> at, List<Operand> operands, Attributes attributes) {
    Expr wanted = operands.get(0).at(at);
    Operand keys = operands.get(1);
    int count = keys.shape().size();
    Expr found = new Expr.Literal(ElementType.INT32, 0);
    for (int step = Integer.highestOneBit(count); step > 0; step /= 2) {
      Expr probe = found.plus(step);
      found =
          keys.at(List.of(Index.clamped(probe, count)))
              .apply(Primitive.LESS_EQUAL, wanted)
              .select(probe, found);
    }
    List<Index> entry = List.of(Index.clamped(found, count));
    return keys.at(entry).ifEqual(wanted, operands.get(2).at(entry), operands.get(3).at(List.of()));
  }
}
