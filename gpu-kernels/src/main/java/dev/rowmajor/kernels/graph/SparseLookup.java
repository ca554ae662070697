package dev.rowmajor.kernels.graph;

import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.loop.Operand;
import dev.rowmajor.kernels.loop.Primitive;
import dev.rowmajor.kernels.op.Arguments;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.op.DefinedOperator;
import dev.rowmajor.kernels.op.Schema;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.List;

/** A sparse vector's values at some indices, which are 0 wherever it has no entry. */
record SparseLookup(Schema schema) implements DefinedOperator {
  static final SparseLookup INSTANCE =
      new SparseLookup(
          Schema.named("lookup")
              .type("T: float")
              .inputs("wanted: int32", "indices: int32", "values: T")
              .outputs("y: T")
              .build()
              .internal("sparse"));

  @Override
  public Shape shape(Arguments arguments) {
    return arguments.shape(0);
  }

  /** A binary search, written out. */
  @Override
  public Expr define(List<Index> at, List<Operand> operands, Attributes attributes) {
    Expr wanted = operands.get(0).at(at);
    int count = operands.get(1).shape().size();
    Expr found = wanted.literal(0);
    for (int step = Integer.highestOneBit(count); step > 0; step /= 2) {
      Expr probe = found.plus(step);
      Expr index = operands.get(1).at(List.of(Index.clamped(probe, count)));
      found = index.apply(Primitive.LESS_EQUAL, wanted).select(probe, found);
    }
    List<Index> entry = List.of(Index.clamped(found, count));
    Expr value = operands.get(2).at(entry);
    return operands.get(1).at(entry).ifEqual(wanted, value, value.literal(0));
  }
}
