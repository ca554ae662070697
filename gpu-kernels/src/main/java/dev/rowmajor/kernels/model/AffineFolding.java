package dev.rowmajor.kernels.model;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Constants;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.graph.Values;
import dev.rowmajor.kernels.op.MatrixProduct;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.op.ProductForm;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Folds constant scales and shifts, as of a scaler or a batch norm, into the product beside them.
 * New weights are left as calls on the old, so that each executor computes them once.
 */
final class AffineFolding {
  /** With larger or smaller float32 factors, values could leave the range of a 16-bit product. */
  private static final double MAX_FLOAT32_FACTOR = 1024;

  private static final double MAX_FLOAT64_FACTOR = 1e100;

  /**
   * A shift that is folded cancels only in the sum, after each term was rounded at the shift's
   * size. These bound that size, for one value and for a whole sum, to a few of the results' last
   * bits.
   */
  private static final double MAX_SHIFT = 4;

  private static final double MAX_SHIFTED_SUM = 32;

  /** {@code x * factor + shift}, along the last axis. */
  @SuppressWarnings("ArrayRecordComponent") // Steps are never compared or changed.
  private record Step(Value x, double[] factor, double[] shift) {
    boolean scales() {
      return DoubleStream.of(factor).anyMatch(value -> value != 1);
    }
  }

  private AffineFolding() {}

  static Graph apply(Graph graph) {
    Graph after = graph.rewrite((before, call) -> foldAfter(graph, before, call));
    return after.rewrite((before, call) -> foldBefore(call));
  }

  private static Value foldAfter(Graph graph, Call before, Call call) {
    Step step = step(call).orElse(null);
    if (step == null
        || !(step.x instanceof Call layer)
        || !isLayer(layer)
        || graph.useCount(before.operands().get(call.operands().indexOf(layer))) > 1) {
      return call;
    }
    Value weights = layer.operands().get(1);
    Optional<Value> bias = layer.operands().stream().skip(2).findFirst();
    if (step.scales()) {
      Value factor = vector(step.factor, layer);
      weights = scale(weights, factor, form(layer).transposeRight());
      bias = bias.map(old -> Values.multiply(old, factor));
    }
    return rebuild(layer, layer.operands().get(0), weights, shifted(bias, step.shift, layer));
  }

  private static Value foldBefore(Call layer) {
    if (!isLayer(layer)) {
      return layer;
    }
    ProductForm form = form(layer);
    Value x = layer.operands().get(0);
    double[] factor = filled(form.depth(), 1);
    double[] shift = new double[form.depth()];
    double[] added = new double[form.columns()];
    for (Optional<Step> next = step(x); next.isPresent(); next = step(x)) {
      Step step = next.get();
      double[] outerFactor = factor;
      double[] outerShift = shift;
      double[] newFactor =
          IntStream.range(0, shift.length)
              .mapToDouble(k -> step.factor[k] * outerFactor[k])
              .toArray();
      double[] newShift =
          IntStream.range(0, shift.length)
              .mapToDouble(k -> step.shift[k] * outerFactor[k] + outerShift[k])
              .toArray();
      Optional<double[]> sums =
          Arrays.equals(newShift, shift) ? Optional.of(added) : shiftedSums(newShift, layer);
      if (sums.isEmpty() || !isModerate(newFactor, layer)) {
        break;
      }
      x = step.x;
      factor = newFactor;
      shift = newShift;
      added = sums.get();
    }
    if (x.equals(layer.operands().get(0))) {
      return layer;
    }
    Value weights = scale(layer.operands().get(1), vector(factor, layer), !form.transposeRight());
    return rebuild(
        layer, x, weights, shifted(layer.operands().stream().skip(2).findFirst(), added, layer));
  }

  /** A shift's product with the weights, if that can stand in for the shift. */
  private static Optional<double[]> shiftedSums(double[] shift, Call layer) {
    if (!(layer.operands().get(1) instanceof Constant weights)
        || DoubleStream.of(shift).anyMatch(value -> !(Math.abs(value) <= MAX_SHIFT))) {
      return Optional.empty();
    }
    ProductForm form = form(layer);
    double[] sums = new double[form.columns()];
    for (int column = 0; column < sums.length; column++) {
      double size = 0;
      for (int k = 0; k < shift.length; k++) {
        double term =
            shift[k]
                * weights
                    .tensor()
                    .get(
                        form.transposeRight()
                            ? column * shift.length + k
                            : k * sums.length + column);
        sums[column] += term;
        size += Math.abs(term);
      }
      if (!(size <= MAX_SHIFTED_SUM)) {
        return Optional.empty();
      }
    }
    return Optional.of(sums);
  }

  /** A value as a step from another of its shape, if it is one. */
  private static Optional<Step> step(Value value) {
    if (!(value instanceof Call call)
        || call.isShared()
        || call.shape().rank() == 0
        || !List.of(Operators.ADD, Operators.SUBTRACT, Operators.MULTIPLY, Operators.DIVIDE)
            .contains(call.operator())) {
      return Optional.empty();
    }
    boolean reversed = call.operands().get(0).isShared();
    Value x = call.operands().get(reversed ? 1 : 0);
    Value other = call.operands().get(reversed ? 0 : 1);
    if (other.shape().rank() > 1
        || !x.shape().equals(call.shape())
        || (reversed && call.operator() == Operators.DIVIDE)) {
      return Optional.empty();
    }
    int width = call.shape().dim(-1);
    return Constants.of(other)
        .map(Tensor::toDoubles)
        .map(values -> values.length == width ? values : filled(width, values[0]))
        .map(
            values -> {
              if (call.operator() == Operators.MULTIPLY) {
                return new Step(x, values, new double[width]);
              } else if (call.operator() == Operators.DIVIDE) {
                return new Step(
                    x,
                    DoubleStream.of(values).map(divisor -> 1 / divisor).toArray(),
                    new double[width]);
              }
              boolean subtracts = call.operator() == Operators.SUBTRACT;
              return new Step(
                  x,
                  filled(width, subtracts && reversed ? -1 : 1),
                  DoubleStream.of(values)
                      .map(term -> subtracts && !reversed ? -term : term)
                      .toArray());
            })
        .filter(step -> isModerate(step.factor, call));
  }

  private static boolean isModerate(double[] factors, Value like) {
    double limit = like.element() == ElementType.FLOAT32 ? MAX_FLOAT32_FACTOR : MAX_FLOAT64_FACTOR;
    return DoubleStream.of(factors)
        .map(Math::abs)
        .allMatch(size -> size == 0 || (size <= limit && size >= 1 / limit));
  }

  private static boolean isLayer(Call call) {
    return call.operator() instanceof MatrixProduct
        && !form(call).transposeLeft()
        && form(call).right().rank() == 2
        && call.operands().stream().skip(1).allMatch(Value::isShared);
  }

  private static ProductForm form(Call layer) {
    return ((MatrixProduct) layer.operator()).form(layer.operandTypes(), layer.attributes());
  }

  private static Value scale(Value weights, Value factor, boolean alongFirstAxis) {
    boolean ones =
        DoubleStream.of(((Constant) factor).tensor().toDoubles()).allMatch(value -> value == 1);
    return ones
        ? weights
        : Values.multiply(
            weights, alongFirstAxis ? Values.reshape(factor, factor.shape().size(), 1) : factor);
  }

  private static Optional<Value> shifted(Optional<Value> bias, double[] shift, Call layer) {
    return DoubleStream.of(shift).allMatch(value -> value == 0)
        ? bias
        : Optional.of(
            bias.map(old -> Values.add(old, vector(shift, layer)))
                .orElseGet(() -> vector(shift, layer)));
  }

  private static Value rebuild(Call layer, Value x, Value weights, Optional<Value> bias) {
    return new Call(
        layer.operator(),
        Stream.concat(Stream.of(x, weights), bias.stream()).toList(),
        layer.attributes());
  }

  private static Value vector(double[] values, Value like) {
    return new Constant(Tensor.of(values).cast(like.element()));
  }

  private static double[] filled(int length, double value) {
    return DoubleStream.generate(() -> value).limit(length).toArray();
  }
}
