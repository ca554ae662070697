package dev.rowmajor.kernels.graph;

import dev.rowmajor.kernels.loop.Axis;
import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.loop.Operand;
import dev.rowmajor.kernels.loop.Primitive;
import dev.rowmajor.kernels.loop.Reducer;
import dev.rowmajor.kernels.op.Arguments;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.op.DefinedOperator;
import dev.rowmajor.kernels.op.Schema;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.List;

/** The {@code argmax} of a sparse vector that has at least one zero, and so one padding entry. */
record SparseArgmax(Schema schema) implements DefinedOperator {
  static final SparseArgmax INSTANCE =
      new SparseArgmax(
          Schema.named("argmax")
              .type("T: float")
              .inputs("indices: int32", "values: T")
              .outputs("index: int64")
              .build()
              .internal("sparse"));

  @Override
  public Shape shape(Arguments arguments) {
    return Shape.of();
  }

  @Override
  public Expr define(List<Index> at, List<Operand> operands, Attributes attributes) {
    int count = operands.get(0).shape().size();
    Axis each = new Axis(count);
    Expr max = operands.get(1).at(List.of(Index.of(each))).reduce(Reducer.MAX, List.of(each));

    Axis entry = new Axis(count);
    Expr position = new Expr.Position(entry);
    Expr index = operands.get(0).at(List.of(Index.of(entry)));
    Expr value = operands.get(1).at(List.of(Index.of(entry)));
    Expr never = index.literal(SparseInputs.PADDING);
    Expr stored = value.ifEqual(value, value.ifEqual(max, index, never), index);
    // The first entry whose index is past its position follows the first zero that is not stored.
    Expr skipped = max.ifEqual(max.literal(0), index.ifEqual(position, never, position), never);
    return stored
        .apply(Primitive.MIN, skipped)
        .reduce(Reducer.MIN, List.of(entry))
        .cast(ElementType.INT64);
  }
}
