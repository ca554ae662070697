package dev.rowmajor.kernels.op;

import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.loop.Operand;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.List;

/** Converts values to another type, as Java's casts do. */
record Cast(Schema schema) implements DefinedOperator {
  @Override
  public Shape shape(Arguments arguments) {
    return arguments.shape(0);
  }

  @Override
  public Expr define(List<Index> at, List<Operand> operands, Attributes attributes) {
    return operands.get(0).at(at).cast(attributes.get("to", ElementType.class));
  }
}
