package dev.rowmajor.kernels.graph;

import static java.util.stream.Collectors.joining;

import dev.rowmajor.kernels.op.Arguments;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * An operator applied to values. Making one checks it, so every graph is well typed. As a value, it
 * is its first output.
 */
public final class Call implements Value {
  private final Operator operator;
  private final List<Value> operands;
  private final Arguments arguments;
  private final TensorType type;
  private final boolean shared;
  private final List<Value> results = new ArrayList<>();

  public Call(Operator operator, List<? extends Value> operands, Attributes attributes) {
    this.operator = operator;
    this.operands = List.copyOf(operands);
    Map<Integer, Tensor> constants = new HashMap<>();
    for (int position = 0; position < operands.size(); position++) {
      if (operands.get(position) instanceof Constant constant) {
        constants.put(position, constant.tensor());
      }
    }
    this.arguments =
        new Arguments(
            operands.stream().map(Value::type).toList(),
            operator.schema().complete(attributes),
            constants);
    this.shared = operands.stream().allMatch(Value::isShared);
    List<TensorType> types = operator.infer(arguments);
    this.type = types.get(0);
    for (TensorType result : types) {
      results.add(results.isEmpty() ? this : new Part(this, results.size(), result));
    }
  }

  public static Call of(Operator operator, Value... operands) {
    return new Call(operator, List.of(operands), Attributes.NONE);
  }

  /** The same values under a shape of the same size. */
  public static Value reshape(Value value, Shape shape) {
    return value.type().shape().equals(shape)
        ? value
        : new Call(Operators.RESHAPE, List.of(value), Attributes.of("shape", shape));
  }

  public static Value cast(Value value, ElementType element) {
    return value.type().element() == element
        ? value
        : new Call(Operators.CAST, List.of(value), Attributes.of("to", element));
  }

  public Operator operator() {
    return operator;
  }

  public List<Value> operands() {
    return operands;
  }

  public Arguments arguments() {
    return arguments;
  }

  public List<TensorType> operandTypes() {
    return arguments.types();
  }

  /** Every attribute of the operator, defaults included. */
  public Attributes attributes() {
    return arguments.attributes();
  }

  /** All outputs, starting with this call itself. */
  public List<Value> results() {
    return Collections.unmodifiableList(results);
  }

  /** All outputs under the schema's names. */
  public List<Graph.Output> outputs() {
    return IntStream.range(0, results.size())
        .mapToObj(
            index -> new Graph.Output(operator.schema().outputName(index), results.get(index)))
        .toList();
  }

  @Override
  public TensorType type() {
    return type;
  }

  @Override
  public boolean isShared() {
    return shared;
  }

  /** The operator, its attributes and its operands' types. */
  @Override
  public String toString() {
    return operator.name()
        + (attributes().values().isEmpty() ? "" : attributes())
        + operandTypes().stream().map(TensorType::toString).collect(joining(", ", "(", ")"));
  }
}
