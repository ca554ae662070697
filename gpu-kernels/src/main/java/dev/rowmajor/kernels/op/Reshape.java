package dev.rowmajor.kernels.op;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.loop.Operand;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.Collections;
import java.util.List;

/** The same values under another shape, in which one free length stands for what is left over. */
record Reshape(Schema schema) implements DefinedOperator {
  @Override
  public Shape shape(Arguments arguments) {
    return resolve(arguments.shape(0), arguments.attributes());
  }

  private Shape resolve(Shape x, Attributes attributes) {
    Shape target = attributes.get("shape", Shape.class);
    if (target.dims().indexOf(Shape.FREE) != target.dims().lastIndexOf(Shape.FREE)) {
      throw schema.error(ErrorCode.INVALID_ARGUMENT, "more than one free length in " + target);
    }
    if (!x.isFixed()) {
      return target;
    }
    Shape result = target.fill(axis -> x.size() / Math.max(1, target.knownSize()));
    if (result.size() != x.size()) {
      throw schema.error(ErrorCode.SHAPE_MISMATCH, "cannot make %s out of %s".formatted(target, x));
    }
    return result;
  }

  /** The operand must be in memory, so nothing is fused in front of a reshape. */
  @Override
  public Expr define(List<Index> at, List<Operand> operands, Attributes attributes) {
    Operand x = operands.get(0);
    Expr.Load first = (Expr.Load) x.at(Collections.nCopies(x.shape().rank(), Index.ZERO));
    return Operand.stored(first.operand(), x.type().withShape(resolve(x.shape(), attributes)))
        .at(at);
  }
}
