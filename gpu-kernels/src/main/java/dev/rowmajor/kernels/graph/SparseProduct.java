package dev.rowmajor.kernels.graph;

import dev.rowmajor.kernels.loop.Axis;
import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.loop.Operand;
import dev.rowmajor.kernels.loop.Reducer;
import dev.rowmajor.kernels.op.Arguments;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.op.DefinedOperator;
import dev.rowmajor.kernels.op.Schema;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.List;

/** The sum of each entry's value times the row of weights at its index. */
record SparseProduct(Schema schema) implements DefinedOperator {
  static final SparseProduct INSTANCE =
      new SparseProduct(
          Schema.named("product")
              .type("T: float")
              .inputs("indices: int32", "values: T", "weights: T")
              .outputs("y: T")
              .build()
              .internal("sparse"));

  @Override
  public Shape shape(Arguments arguments) {
    return Shape.of(arguments.shape(2).dim(1));
  }

  @Override
  public double operations(Arguments arguments) {
    return 2.0 * arguments.shape(0).knownSize() * shape(arguments).size();
  }

  @Override
  public Expr define(List<Index> at, List<Operand> operands, Attributes attributes) {
    Axis entry = new Axis(operands.get(0).shape().dim(0));
    List<Index> here = List.of(Index.of(entry));
    Expr index = operands.get(0).at(here);
    Operand weights = operands.get(2);
    Expr term =
        operands
            .get(1)
            .at(here)
            .times(weights.at(List.of(Index.clamped(index, weights.shape().dim(0)), at.get(0))));
    return index
        .ifEqual(index.literal(SparseInputs.PADDING), term.literal(0), term)
        .reduce(Reducer.SUM, List.of(entry));
  }
}
