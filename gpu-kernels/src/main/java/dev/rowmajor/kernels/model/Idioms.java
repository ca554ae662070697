package dev.rowmajor.kernels.model;

import static dev.rowmajor.kernels.model.Tidying.operand;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Constants;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.graph.Values;
import dev.rowmajor.kernels.op.ArrayOperators;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.op.MathOperators;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds, in a model's graph of fixed shapes, the operators that its exporter spelled out. */
public final class Idioms {
  private static final Set<Operator> SMOOTH =
      Set.of(
          Operators.ADD,
          Operators.SUBTRACT,
          Operators.MULTIPLY,
          Operators.DIVIDE,
          Operators.ERF,
          Operators.TANH);

  /** More than any spelling of GELU has. */
  private static final int MAX_GELU_CALLS = 12;

  private static final Tensor PROBES =
      Tensor.of(new double[] {-1e3, -3.1, -1.7, -0.6, 0.2, 0.9, 1.4, 2.6, 1e3});

  private Idioms() {}

  /** Applies {@link Tidying}, these rewrites, and then {@link AffineFolding}. */
  public static Graph apply(Graph graph) {
    return AffineFolding.apply(
        Tidying.apply(graph)
            .rewrite(
                (before, call) ->
                    gelu(call)
                        .or(() -> layerNorm(call))
                        .or(() -> normFromMoments(call))
                        .or(() -> scaledNorm(call))
                        .orElse(call)));
  }

  /**
   * Exporters order GELU's factors in many ways. So any short, smooth formula of one value that has
   * GELU's values, from one tail to the other, is taken for it.
   */
  private static Optional<Value> gelu(Call call) {
    if (call.operator() != Operators.MULTIPLY) {
      return Optional.empty();
    }
    Optional<Value> step = inside(call);
    // The argument is the nearest value on which both factors depend.
    for (Value x : step.map(Idioms::ancestors).orElse(List.of())) {
      Optional<Tensor> values =
          x.shape().equals(call.shape()) ? probe(call, x, MAX_GELU_CALLS) : Optional.empty();
      for (boolean approximate : values.isPresent() ? List.of(false, true) : List.<Boolean>of()) {
        Attributes options = Attributes.of("approximate", approximate);
        Tensor expected =
            Constants.evaluate(
                new Call(Operators.GELU, List.of(new Constant(PROBES)), options), List.of(PROBES));
        double tolerance = call.element() == ElementType.FLOAT32 ? 3e-7 : 1e-14;
        if (IntStream.range(0, PROBES.size())
            .allMatch(
                i ->
                    Math.abs(values.orElseThrow().get(i) - expected.get(i))
                        <= tolerance * Math.abs(PROBES.get(i)))) {
          return Optional.of(new Call(Operators.GELU, List.of(x), options));
        }
      }
    }
    return Optional.empty();
  }

  /** The erf or tanh in a smooth formula. */
  private static Optional<Value> inside(Value root) {
    return ancestors(root).stream()
        .limit(MAX_GELU_CALLS)
        .filter(
            one ->
                one instanceof Call call
                    && (call.operator() == Operators.ERF || call.operator() == Operators.TANH))
        .findFirst();
  }

  /** The first few values that feed one through smooth calls, nearest first. */
  private static List<Value> ancestors(Value root) {
    List<Value> found = new ArrayList<>(List.of(root));
    for (int next = 0; next < found.size() && next < MAX_GELU_CALLS; next++) {
      if (found.get(next) instanceof Call call && SMOOTH.contains(call.operator())) {
        call.operands().stream()
            .filter(one -> !one.isShared() && !found.contains(one))
            .forEach(found::add);
      }
    }
    return found;
  }

  /** A formula's values at the probes, if it is smooth and reads only {@code x} and numbers. */
  private static Optional<Tensor> probe(Value formula, Value x, int depth) {
    if (formula.equals(x)) {
      return Optional.of(PROBES);
    } else if (formula.isShared()) {
      return number(formula).map(value -> Tensor.scalar(ElementType.FLOAT64, value));
    }
    if (depth == 0 || !(formula instanceof Call call) || !SMOOTH.contains(call.operator())) {
      return Optional.empty();
    }
    List<Value> operands = new ArrayList<>();
    for (Value operand : call.operands()) {
      Optional<Tensor> values = probe(operand, x, depth - 1);
      if (values.isEmpty()) {
        return values;
      }
      operands.add(new Constant(values.get()));
    }
    return Constants.of(Values.call(call.operator(), operands.toArray(Value[]::new)));
  }

  /** {@code (x - mean(x)) / sqrt(mean((x - mean(x))^2) + epsilon)}. */
  private static Optional<Value> layerNorm(Call call) {
    Optional<Value> x = operand(call, Operators.DIVIDE, 0).flatMap(Idioms::centred);
    Optional<Value> sum =
        operand(call, Operators.DIVIDE, 1).flatMap(root -> operand(root, MathOperators.SQRT, 0));
    Optional<Value> square =
        sum.flatMap(both -> operand(both, Operators.ADD, 0)).flatMap(Idioms::averaged);
    boolean matches =
        x.isPresent()
            && Stream.of(0, 1)
                .allMatch(
                    side ->
                        square
                            .flatMap(both -> operand(both, Operators.MULTIPLY, side))
                            .flatMap(Idioms::centred)
                            .equals(x));
    return sum.filter(both -> matches)
        .flatMap(both -> operand(both, Operators.ADD, 1))
        .flatMap(Idioms::number)
        .map(
            epsilon ->
                Values.reshape(
                    new Call(
                        Operators.LAYER_NORM,
                        List.of(x.orElseThrow()),
                        Attributes.of("epsilon", epsilon)),
                    call.shape()));
  }

  /**
   * Keras's layer norm: {@code x * factor + (bias - mean * factor)} or {@code x * factor + (-mean *
   * factor + bias)}, where the factor is {@code 1 / deviation * scale}.
   */
  private static Optional<Value> normFromMoments(Call call) {
    Value x = path(call, Operators.ADD, 0, Operators.MULTIPLY, 0);
    Value factor = path(call, Operators.ADD, 0, Operators.MULTIPLY, 1);
    if (x == null || factor == null || !(call.operands().get(1) instanceof Call shift)) {
      return Optional.empty();
    }
    boolean subtracts = shift.operator() == Operators.SUBTRACT;
    Optional<Value> moved =
        operand(shift, subtracts ? Operators.SUBTRACT : Operators.ADD, subtracts ? 1 : 0);
    Optional<Value> mean =
        moved
            .filter(product -> operand(product, Operators.MULTIPLY, 1).equals(Optional.of(factor)))
            .flatMap(product -> operand(product, Operators.MULTIPLY, 0))
            .flatMap(one -> subtracts ? Optional.of(one) : operand(one, MathOperators.NEGATE, 0));
    Value numerator = path(factor, Operators.MULTIPLY, 0, Operators.DIVIDE, 0);
    Value deviation = path(factor, Operators.MULTIPLY, 0, Operators.DIVIDE, 1);
    if (!mean.flatMap(Idioms::averaged).equals(Optional.of(x))
        || numerator == null
        || deviation == null
        || !number(numerator).equals(Optional.of(1.0))) {
      return Optional.empty();
    }
    return layerNorm(
            Call.of(
                Operators.DIVIDE, Call.of(Operators.SUBTRACT, x, mean.orElseThrow()), deviation))
        .map(norm -> Call.of(Operators.MULTIPLY, norm, ((Call) factor).operands().get(1)))
        .map(
            scaled ->
                Call.of(
                    Operators.ADD,
                    scaledNorm(scaled).orElse(scaled),
                    shift.operands().get(subtracts ? 0 : 1)))
        .map(shifted -> scaledNorm(shifted).orElse(shifted))
        .filter(result -> result.shape().equals(call.shape()));
  }

  /** An operand's operand, if both calls are of these operators. */
  private static @Nullable Value path(
      Value value, Operator outer, int first, Operator inner, int second) {
    return operand(value, outer, first).flatMap(one -> operand(one, inner, second)).orElse(null);
  }

  private static Optional<Value> centred(Value difference) {
    Optional<Value> x = operand(difference, Operators.SUBTRACT, 0);
    return x.equals(operand(difference, Operators.SUBTRACT, 1).flatMap(Idioms::averaged))
        ? x
        : Optional.empty();
  }

  private static Optional<Value> averaged(Value mean) {
    return operand(mean, ArrayOperators.MEAN, 0)
        .filter(x -> ((Call) mean).attributes().ints("axes").equals(List.of(x.shape().rank() - 1)));
  }

  /** A layer norm's scale, and then its bias. */
  private static Optional<Value> scaledNorm(Call call) {
    int place = List.of(Operators.MULTIPLY, Operators.ADD).indexOf(call.operator()) + 1;
    for (int side = 0; place > 0 && side < 2; side++) {
      Value other = call.operands().get(1 - side);
      if (call.operands().get(side) instanceof Call norm
          && norm.operator() == Operators.LAYER_NORM
          && norm.operands().size() == place
          && other.isShared()
          && other.shape().equals(Shape.of(norm.shape().dim(-1)))) {
        return Optional.of(
            new Call(
                Operators.LAYER_NORM,
                Stream.concat(norm.operands().stream(), Stream.of(other)).toList(),
                norm.attributes()));
      }
    }
    return Optional.empty();
  }

  private static Optional<Double> number(Value value) {
    return value instanceof Constant constant && constant.tensor().size() == 1
        ? Optional.of(constant.tensor().get(0))
        : Optional.empty();
  }
}
