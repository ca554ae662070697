package dev.rowmajor.kernels.graph;

import dev.rowmajor.kernels.loop.Axis;
import dev.rowmajor.kernels.loop.Definition;
import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.loop.Operand;
import dev.rowmajor.kernels.loop.ReferenceEvaluator;
import dev.rowmajor.kernels.op.DefinedOperator;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Computes shared values with the reference evaluator, which needs no device and compiles nothing.
 */
public final class Constants {
  /** Past this many values, a call is left for the device's compiled kernels to fold. */
  private static final int MAX_EAGER_VALUES = 2048;

  /** A few seconds' work. */
  private static final double MAX_STEPS = 1 << 23;

  private Constants() {}

  /** The call's result if its operands are constants and it is small, or else the call. */
  static Value foldIfSmall(Call call) {
    boolean small =
        call.operator() instanceof DefinedOperator
            && call.operands().stream().allMatch(Constant.class::isInstance)
            && Stream.concat(Stream.of(call), call.operands().stream())
                .allMatch(value -> value.type().shape().size() <= MAX_EAGER_VALUES);
    return small ? new Constant(evaluate(call, tensors(call))) : call;
  }

  /** A value's numbers, unless they depend on the row or would take long to compute. */
  public static Optional<Tensor> of(Value value) {
    if (value instanceof Constant constant) {
      return Optional.of(constant.tensor());
    } else if (!value.isShared()) {
      return Optional.empty();
    }
    Graph graph = Graph.of(List.of(), value);
    if (graph.operationsPerRow() > MAX_STEPS
        || !graph.calls().stream().allMatch(call -> call.operator() instanceof DefinedOperator)) {
      return Optional.empty();
    }
    return of(
        graph
            .rewrite((before, call) -> new Constant(evaluate(call, tensors(call))))
            .outputs()
            .get(0)
            .value());
  }

  /** What a call with a definition gives for these values in place of its operands. */
  public static Tensor evaluate(Call call, List<Tensor> operands) {
    List<Operand> stored = new ArrayList<>();
    operands.forEach(operand -> stored.add(Operand.stored(stored.size(), operand.type())));
    List<Axis> axes = Axis.over(call.type().shape());
    Expr body =
        ((DefinedOperator) call.operator()).define(Index.of(axes), stored, call.attributes());
    Number[] values =
        ReferenceEvaluator.evaluate(
            new Definition(axes, body), operands.stream().map(Constants::numbers).toList());
    return Tensor.fill(
        new TensorType(body.type(), call.type().shape()),
        target -> {
          for (int index = 0; index < values.length; index++) {
            if (values[index] instanceof Long whole) {
              target.setLong(index, whole);
            } else {
              target.set(index, values[index].doubleValue());
            }
          }
        });
  }

  /** A tensor's values as the reference evaluator holds them. */
  public static Number[] numbers(Tensor tensor) {
    IntStream indices = IntStream.range(0, tensor.size());
    return tensor.element().isFloat()
        ? indices.mapToObj(tensor::get).toArray(Number[]::new)
        : indices.mapToObj(tensor::getLong).toArray(Number[]::new);
  }

  private static List<Tensor> tensors(Call call) {
    return call.operands().stream().map(operand -> ((Constant) operand).tensor()).toList();
  }
}
