package dev.rowmajor.kernels.model;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Constants;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.op.ArrayOperators;
import dev.rowmajor.kernels.op.MathOperators;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Finds the values of a model's inputs that it imputes before anything else can read them. */
final class MissingValues {
  private static final Set<Operator> MOVES =
      Set.of(
          Operators.RESHAPE,
          ArrayOperators.PERMUTE,
          ArrayOperators.SLICE,
          ArrayOperators.CONCAT,
          ArrayOperators.GATHER);
  private static final long ELSEWHERE = -1;

  /**
   * For each value that holds some of the input's, the position in the input of each of its own.
   */
  private final Map<Value, Tensor> origins = new HashMap<>();

  private final Map<Integer, Double> markers = new TreeMap<>();
  private final Set<Integer> readRaw = new HashSet<>();

  private MissingValues() {}

  /** The number that stands for a missing value, by position in an input of a fixed shape. */
  static Map<Integer, Double> of(Graph graph, Input input) {
    if (graph.calls().stream().noneMatch(call -> call.operator() == MathOperators.IMPUTE)) {
      return Map.of();
    }
    MissingValues tracer = new MissingValues();
    tracer.origins.put(
        input,
        Tensor.of(LongStream.range(0, input.shape().size()).toArray()).reshape(input.shape()));
    graph.calls().stream()
        .filter(call -> call.operands().stream().anyMatch(tracer.origins::containsKey))
        .forEach(tracer::follow);
    graph
        .outputs()
        .forEach(output -> tracer.positions(output.value()).forEach(tracer.readRaw::add));
    tracer.markers.keySet().removeAll(tracer.readRaw);
    return Collections.unmodifiableMap(tracer.markers);
  }

  private void follow(Call call) {
    Operator operator = call.operator();
    Value x = call.operands().get(0);
    if (operator == Operators.CAST && call.element().isFloat()) {
      origins.put(call, originsOf(x));
    } else if (MOVES.contains(operator)
        && (operator != ArrayOperators.GATHER || call.operands().get(1) instanceof Constant)) {
      List<Tensor> operands =
          new ArrayList<>(call.operands().stream().map(this::originsOf).toList());
      if (operator == ArrayOperators.GATHER) {
        operands.set(1, ((Constant) call.operands().get(1)).tensor());
      }
      origins.put(call, Constants.evaluate(call, operands));
    } else if (operator == MathOperators.IMPUTE
        && call.operands().get(1) instanceof Constant marker) {
      Double missing = marker.tensor().get(0);
      positions(x)
          .filter(position -> !markers.computeIfAbsent(position, first -> missing).equals(missing))
          .forEach(readRaw::add);
    } else if (operator != MathOperators.IS_NAN) {
      call.operands().stream().flatMap(this::positions).forEach(readRaw::add);
    }
  }

  private Stream<Integer> positions(Value value) {
    return Stream.ofNullable(origins.get(value))
        .flatMapToDouble(own -> DoubleStream.of(own.toDoubles()))
        .filter(position -> position != ELSEWHERE)
        .mapToObj(position -> (int) position);
  }

  private Tensor originsOf(Value value) {
    Tensor known = origins.get(value);
    return known != null
        ? known
        : Tensor.of(LongStream.generate(() -> ELSEWHERE).limit(value.shape().size()).toArray())
            .reshape(value.shape());
  }
}
