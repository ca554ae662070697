package dev.rowmajor.kernels.graph;

import static java.util.stream.Collectors.joining;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * An immutable computation on the tensors of one row. The batch axis is not in it: back ends add
 * that, so no row's result can depend on its neighbours.
 */
public final class Graph {
  /** A named result. */
  public record Output(String name, Value value) {}

  /** A local rewrite of calls that have one output. */
  public interface Rule {
    /** What stands for {@code original}, given the same call on the rewritten operands. */
    Value apply(Call original, Call current);
  }

  private final List<Input> inputs;
  private final List<Output> outputs;
  private final List<Value> values;
  private final Map<Value, Integer> useCounts = new HashMap<>();

  public Graph(List<Input> inputs, List<Output> outputs) {
    this.inputs = List.copyOf(inputs);
    this.outputs = List.copyOf(outputs);
    this.values = sort(this.inputs, this.outputs);
    outputs.forEach(output -> useCounts.merge(output.value(), 1, Integer::sum));
    for (Call call : calls()) {
      call.operands().forEach(operand -> useCounts.merge(operand, 1, Integer::sum));
    }
  }

  /** A graph with the one output {@code result}. */
  public static Graph of(List<Input> inputs, Value result) {
    return new Graph(inputs, List.of(new Output("result", result)));
  }

  public List<Input> inputs() {
    return inputs;
  }

  public List<Output> outputs() {
    return outputs;
  }

  /** The inputs, then all that the outputs need, each value after its operands. */
  public List<Value> values() {
    return values;
  }

  public List<Call> calls() {
    return values.stream().filter(Call.class::isInstance).map(Call.class::cast).toList();
  }

  /** How many operands and outputs a value is. */
  public int useCount(Value value) {
    return useCounts.getOrDefault(value, 0);
  }

  /**
   * The outputs with {@code arguments} in place of the inputs, for use in a larger graph.
   *
   * @throws KernelException if an argument does not suit its input, or an operator that it reaches
   */
  public List<Output> apply(List<? extends Value> arguments) {
    if (arguments.size() != inputs.size()) {
      throw new KernelException(
          ErrorCode.INVALID_ARGUMENT,
          "expected the inputs %s, but got %d"
              .formatted(inputs.stream().map(Input::name).toList(), arguments.size()));
    }
    Map<Value, Value> replaced = new HashMap<>();
    for (int index = 0; index < inputs.size(); index++) {
      Input input = inputs.get(index);
      TensorType given = arguments.get(index).type();
      boolean sameElement = given.element() == input.type().element();
      if (!sameElement || !given.shape().agreesWith(input.type().shape())) {
        throw new KernelException(
            sameElement ? ErrorCode.SHAPE_MISMATCH : ErrorCode.TYPE_MISMATCH,
            "input '%s' expects %s, but got %s".formatted(input.name(), input.type(), given));
      }
      replaced.put(input, arguments.get(index));
    }
    return rebuild(replaced, (original, current) -> current.results());
  }

  /**
   * This graph for inputs of the given shapes, with every operator checked again.
   *
   * @throws KernelException if rows of these shapes cannot be scored
   */
  public Graph bind(List<Shape> shapes) {
    List<Input> bound =
        IntStream.range(0, inputs.size())
            .mapToObj(index -> inputs.get(index).withShape(shapes.get(index)))
            .toList();
    return new Graph(bound, apply(bound));
  }

  /** Rows' shapes with each free length as a call that reads the input expects it, or else 0. */
  public List<Shape> settle(List<Shape> shapes) {
    if (shapes.stream().allMatch(Shape::isFixed)) {
      return shapes;
    }
    List<Shape> settled = new ArrayList<>();
    inputs.forEach(
        input -> settled.add(shapes.get(settled.size()).fill(input.type().shape()::dim)));
    Graph loose = bind(settled);
    for (Call call : loose.calls()) {
      for (int operand = 0; operand < call.operands().size(); operand++) {
        int input =
            call.operands().get(operand) instanceof Input read ? loose.inputs.indexOf(read) : -1;
        if (input >= 0) {
          settled.set(
              input,
              settled
                  .get(input)
                  .fill(call.operator().expectedShape(call.arguments(), operand)::dim));
        }
      }
    }
    return settled.stream().map(shape -> shape.fill(axis -> 0)).toList();
  }

  /** Replaces each call with what {@code rule} makes of it, after its operands were replaced. */
  public Graph rewrite(Rule rule) {
    return new Graph(
        inputs,
        rebuild(
            new HashMap<>(),
            (original, current) ->
                current.results().size() == 1
                    ? List.of(rule.apply(original, current))
                    : current.results()));
  }

  /** Replaces each call's outputs with other values, after its operands were replaced. */
  public Graph replace(Function<Call, List<Value>> replacement) {
    return new Graph(
        inputs, rebuild(new HashMap<>(), (original, current) -> replacement.apply(current)));
  }

  /** The bytes of one row's inputs and outputs, whose shapes must be fixed, and at least 1. */
  public long bytesPerRow() {
    long bytes =
        Stream.concat(inputs.stream(), outputs.stream().map(Output::value))
            .mapToLong(value -> value.type().bytes())
            .sum();
    return Math.max(1, bytes);
  }

  /** About how many arithmetic operations one row costs. A free length counts as 1. */
  public double operationsPerRow() {
    return calls().stream().mapToDouble(call -> call.operator().operations(call.arguments())).sum();
  }

  /** One line for each input, call and output. */
  @Override
  public String toString() {
    Map<Value, String> names = new HashMap<>();
    List<String> lines = new ArrayList<>();
    for (Value value : values) {
      if (value instanceof Constant) {
        names.put(value, "constant " + value.type());
      } else if (value instanceof Input input) {
        names.put(value, "%" + lines.size());
        lines.add(names.get(value) + ": " + value.type() + " = input " + input.name());
      } else if (value instanceof Call call) {
        call.results()
            .forEach(
                result ->
                    names.put(
                        result,
                        "%"
                            + lines.size()
                            + (result instanceof Part part ? "." + part.position() : "")));
        lines.add(
            "%s = %s%s(%s)"
                .formatted(
                    call.results().stream()
                        .map(result -> names.get(result) + ": " + result.type())
                        .collect(joining(", ")),
                    call.operator().name(),
                    call.attributes().values().isEmpty() ? "" : call.attributes(),
                    call.operands().stream().map(names::get).collect(joining(", "))));
      }
    }
    outputs.forEach(output -> lines.add(output.name() + " = " + names.get(output.value())));
    return String.join("\n", lines);
  }

  private List<Output> rebuild(
      Map<Value, Value> replaced, BiFunction<Call, Call, List<Value>> rule) {
    for (Call call : calls()) {
      List<Value> operands =
          call.operands().stream().map(value -> replaced.getOrDefault(value, value)).toList();
      boolean same = operands.equals(call.operands());
      List<Value> results =
          rule.apply(call, same ? call : new Call(call.operator(), operands, call.attributes()));
      if (results.size() != call.results().size()) {
        throw call.operator()
            .schema()
            .error(ErrorCode.INVALID_SCHEMA, "the number of outputs must not depend on the row");
      }
      for (int index = 0; index < results.size(); index++) {
        replaced.put(call.results().get(index), results.get(index));
      }
    }
    return outputs.stream()
        .map(out -> new Output(out.name(), replaced.getOrDefault(out.value(), out.value())))
        .toList();
  }

  /** Sorts without recursion, since a model file decides how deep the graph is. */
  private static List<Value> sort(List<Input> inputs, List<Output> outputs) {
    Set<Value> sorted = new LinkedHashSet<>(inputs);
    Set<Value> expanded = new HashSet<>();
    Deque<Value> pending = new ArrayDeque<>(outputs.stream().map(Output::value).toList());
    while (!pending.isEmpty()) {
      Value value = pending.element();
      if (value instanceof Call call && expanded.add(call)) {
        List<Value> operands = new ArrayList<>(call.operands());
        while (!operands.isEmpty()) {
          pending.push(operands.remove(operands.size() - 1));
        }
      } else if (value instanceof Part part && expanded.add(part)) {
        pending.push(part.call());
      } else if (sorted.add(pending.pop()) && value instanceof Input input) {
        throw new IllegalArgumentException("input '" + input.name() + "' is not declared");
      }
    }
    return List.copyOf(sorted);
  }
}
