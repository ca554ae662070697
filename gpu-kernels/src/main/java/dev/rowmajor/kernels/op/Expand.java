package dev.rowmajor.kernels.op;

import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.loop.Operand;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.List;
import java.util.Optional;

/** Repeats values as NumPy's broadcasting does. */
record Expand(Schema schema) implements DefinedOperator {
  @Override
  public Shape shape(Arguments arguments) {
    Shape target = arguments.attributes().get("shape", Shape.class);
    Optional<Shape> shape = arguments.shape(0).broadcast(target);
    Axes.require(
        schema, shape.isPresent(), "shapes %s and %s do not broadcast", arguments.shape(0), target);
    return shape.orElseThrow();
  }

  @Override
  public Expr define(List<Index> at, List<Operand> operands, Attributes attributes) {
    return operands.get(0).at(at);
  }
}
