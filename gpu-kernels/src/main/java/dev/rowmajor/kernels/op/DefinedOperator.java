package dev.rowmajor.kernels.op;

import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.loop.Mapping;
import dev.rowmajor.kernels.loop.Operand;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.List;

/** An operator with one output, written as an index expression that every back end can compile. */
public interface DefinedOperator extends Operator {
  /** The only one of {@link #shapes}. */
  Shape shape(Arguments arguments);

  /** The result's value at some subscripts, for operands of fixed shapes that passed the check. */
  Expr define(List<Index> at, List<Operand> operands, Attributes attributes);

  default Mapping mapping() {
    return Mapping.DEFAULT;
  }

  @Override
  default List<Shape> shapes(Arguments arguments) {
    return List.of(shape(arguments));
  }
}
