package dev.rowmajor.kernels.lang;

import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.loop.Mapping;
import dev.rowmajor.kernels.loop.Operand;
import dev.rowmajor.kernels.op.Arguments;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.op.DefinedOperator;
import dev.rowmajor.kernels.op.Schema;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.List;
import java.util.function.BiFunction;

/** One loop nest of a comprehension, for operands of the shapes that it was made for. */
record Formula(
    Schema schema, Shape result, Mapping mapping, BiFunction<List<Index>, List<Operand>, Expr> body)
    implements DefinedOperator {
  @Override
  public Shape shape(Arguments arguments) {
    return result;
  }

  @Override
  public Expr define(List<Index> at, List<Operand> operands, Attributes attributes) {
    return body.apply(at, operands);
  }
}
