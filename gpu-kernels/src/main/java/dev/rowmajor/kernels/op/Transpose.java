package dev.rowmajor.kernels.op;

import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.loop.Operand;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Reverses the order of the axes. */
record Transpose(Schema schema) implements DefinedOperator {
  @Override
  public Shape shape(Arguments arguments) {
    return arguments.shape(0).reversed();
  }

  @Override
  public Expr define(List<Index> at, List<Operand> operands, Attributes attributes) {
    List<Index> reversed = new ArrayList<>(at);
    Collections.reverse(reversed);
    return operands.get(0).at(reversed);
  }
}
