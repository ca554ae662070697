package dev.rowmajor.kernels.registry;

import static java.util.stream.Collectors.joining;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.loop.Axis;
import dev.rowmajor.kernels.loop.Definition;
import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.loop.LoopNest;
import dev.rowmajor.kernels.loop.Mapping;
import dev.rowmajor.kernels.loop.Operand;
import dev.rowmajor.kernels.op.DefinedOperator;
import dev.rowmajor.kernels.op.Elementwise;
import dev.rowmajor.kernels.tensor.ElementType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The work asked of one kernel: a call with fixed shapes, and the calls fused around it.
 *
 * @param producers calls that are computed where the head reads them, each after its operands
 * @param epilogue elementwise calls, each of which reads the call before it and keeps its shape
 */
public record Request(List<Call> producers, Call head, List<Call> epilogue, Wishes wishes) {
  public Request {
    producers = List.copyOf(producers);
    epilogue = List.copyOf(epilogue);
  }

  public static Request of(Call head) {
    return of(head, Wishes.NONE);
  }

  public static Request of(Call head, Wishes wishes) {
    return new Request(List.of(), head, List.of(), wishes);
  }

  public Request followedBy(Call elementwise) {
    List<Call> longer = Stream.concat(epilogue.stream(), Stream.of(elementwise)).toList();
    return new Request(producers, head, longer, wishes);
  }

  public Request precededBy(Request producer) {
    List<Call> more = Stream.concat(producers.stream(), producer.calls().stream()).toList();
    return new Request(more, head, epilogue, wishes);
  }

  public List<Call> calls() {
    return Stream.of(producers, List.of(head), epilogue).flatMap(List::stream).toList();
  }

  /** The call whose outputs the kernel writes. */
  public Call result() {
    return epilogue.isEmpty() ? head : epilogue.get(epilogue.size() - 1);
  }

  /** What the kernel reads from memory, in the order of its calls and of their operands. */
  public List<Value> operands() {
    Set<Value> fused = Set.copyOf(calls());
    return calls().stream()
        .flatMap(call -> call.operands().stream())
        .filter(value -> !fused.contains(value))
        .toList();
  }

  /** The element types of the operands and then of the outputs. */
  public List<ElementType> elementTypes() {
    return Stream.concat(operands().stream(), result().results().stream())
        .map(value -> value.type().element())
        .toList();
  }

  /** The distance between two rows' values of an operand, which is 0 for a constant. */
  public int rowStride(int operand) {
    Value value = operands().get(operand);
    return value instanceof Constant ? 0 : value.type().shape().size();
  }

  /** How the first of its calls that has a say wants its loops laid out. */
  public Mapping mapping() {
    return calls().stream()
        .map(
            call ->
                call.operator() instanceof DefinedOperator one ? one.mapping() : Mapping.DEFAULT)
        .filter(mapping -> !mapping.equals(Mapping.DEFAULT))
        .findFirst()
        .orElse(Mapping.DEFAULT);
  }

  /** The whole request as one expression. Each of its operators must have a definition. */
  public Definition definition() {
    Map<Value, Operand> fused = new HashMap<>();
    int position = 0;
    for (Call call : calls()) {
      List<Operand> operands = new ArrayList<>();
      for (Value value : call.operands()) {
        Operand inlined = fused.get(value);
        operands.add(inlined == null ? Operand.stored(position++, value.type()) : inlined);
      }
      DefinedOperator operator = (DefinedOperator) call.operator();
      fused.put(
          call, new Operand(call.type(), at -> operator.define(at, operands, call.attributes())));
    }
    List<Axis> axes = Axis.over(result().type().shape());
    return new Definition(axes, Objects.requireNonNull(fused.get(result())).at(Index.of(axes)));
  }

  /** The definition as loops over a batch. */
  public LoopNest loopNest() {
    int[] strides = IntStream.range(0, operands().size()).map(this::rowStride).toArray();
    return LoopNest.lower(definition(), operand -> strides[operand]);
  }

  /** An epilogue that reads nothing else, applied to one of the head's values. */
  public Expr applyEpilogue(Expr headValue) {
    Expr result = headValue;
    for (Call call : epilogue) {
      result = ((Elementwise) call.operator()).apply(List.of(result), call.attributes());
    }
    return result;
  }

  /** The operators, such as {@code dense+relu}. */
  public String name() {
    return calls().stream().map(call -> call.operator().name()).collect(joining("+"));
  }

  /** The calls, with their attributes and shapes. */
  @Override
  public String toString() {
    return calls().stream().map(Call::toString).collect(joining(" + "));
  }
}
