package dev.rowmajor.kernels.op;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.loop.Operand;
import dev.rowmajor.kernels.loop.Primitive;
import dev.rowmajor.kernels.loop.Reducer;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.List;

/**
 * An operator that rescales each value by statistics of the last axis. Operands after the first are
 * a scale and a bias along that axis.
 */
record Normalization(Schema schema, Formula formula) implements DefinedOperator {
  /** The normalised form of {@code x}, one of the values in {@code line}. */
  interface Formula {
    Expr apply(Expr x, LastAxis line, Attributes attributes);
  }

  static Expr softmax(Expr x, LastAxis line) {
    Expr max = line.max();
    return x.minus(max).apply(Primitive.EXP).over(sumOfExponentials(line, max));
  }

  static Expr logSoftmax(Expr x, LastAxis line) {
    Expr max = line.max();
    return x.minus(max).minus(sumOfExponentials(line, max).apply(Primitive.LOG));
  }

  private static Expr sumOfExponentials(LastAxis line, Expr max) {
    return line.reduce(Reducer.SUM, value -> value.minus(max).apply(Primitive.EXP));
  }

  static Expr layerNorm(Expr x, LastAxis line, Attributes attributes) {
    Expr mean = line.mean(value -> value);
    Expr variance =
        line.mean(
            value -> {
              Expr deviation = value.minus(mean);
              return deviation.times(deviation);
            });
    return x.minus(mean).over(variance.plus(attributes.number("epsilon")).apply(Primitive.SQRT));
  }

  @Override
  public Shape shape(Arguments arguments) {
    Shape line = Shape.of(LastAxis.require(schema, arguments).dim(-1));
    for (int index = 1; index < arguments.types().size(); index++) {
      Shape given = arguments.shape(index);
      if (!given.agreesWith(line)) {
        throw schema.error(
            ErrorCode.SHAPE_MISMATCH,
            "x is %s, so %s must be %s, but is %s"
                .formatted(arguments.shape(0), schema.inputName(index), line, given));
      }
    }
    return arguments.shape(0);
  }

  @Override
  public Expr define(List<Index> at, List<Operand> operands, Attributes attributes) {
    Operand x = operands.get(0);
    LastAxis line = new LastAxis(x, at.subList(0, at.size() - 1));
    Expr result = formula.apply(x.at(at), line, attributes);
    if (operands.size() > 1) {
      result = result.times(operands.get(1).at(at));
    }
    return operands.size() > 2 ? result.plus(operands.get(2).at(at)) : result;
  }
}
