package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.Refusals.unsupported;
import static dev.rowmajor.kernels.graph.Values.add;
import static dev.rowmajor.kernels.graph.Values.call;
import static dev.rowmajor.kernels.graph.Values.divide;
import static dev.rowmajor.kernels.graph.Values.expand;
import static dev.rowmajor.kernels.graph.Values.isLess;
import static dev.rowmajor.kernels.graph.Values.multiply;
import static dev.rowmajor.kernels.graph.Values.scalar;
import static dev.rowmajor.kernels.graph.Values.times;
import static dev.rowmajor.kernels.graph.Values.where;

import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.op.MathOperators;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** Translates ONNX's activations. */
final class OnnxActivations {
  private OnnxActivations() {}

  static void addTo(OnnxOperators table) {
    Map.of("Sigmoid", Operators.SIGMOID, "Tanh", Operators.TANH, "Softplus", MathOperators.SOFTPLUS)
        .forEach((name, operator) -> table.numeric(name, 1, node -> call(operator, node.x())));
    unary(
        table,
        "Relu",
        (x, node) ->
            x.element().isFloat() ? call(Operators.RELU, x) : OnnxMath.max(x, scalar(x, 0)));
    unary(
        table,
        "LeakyRelu alpha",
        (x, node) ->
            call(Operators.LEAKY_RELU, Attributes.of("alpha", node.number("alpha", 0.01f)), x));
    unary(table, "Elu alpha", (x, node) -> elu(x, node.number("alpha", 1)));
    unary(
        table,
        "Selu alpha gamma",
        (x, node) ->
            times(elu(x, node.number("alpha", 1.6732632f)), node.number("gamma", 1.050701f)));
    unary(
        table,
        "Celu alpha",
        (x, node) -> times(elu(times(x, 1 / node.number("alpha", 1)), 1), node.number("alpha", 1)));
    unary(
        table,
        "Gelu approximate",
        (x, node) ->
            call(
                Operators.GELU,
                Attributes.of(
                    "approximate", node.choice("approximate", "none", "tanh").equals("tanh")),
                x));
    unary(
        table,
        "HardSigmoid alpha beta",
        (x, node) -> hardSigmoid(x, node.number("alpha", 0.2f), node.number("beta", 0.5f)));
    unary(table, "HardSwish", (x, node) -> multiply(x, hardSigmoid(x, 1.0 / 6, 0.5)));
    unary(
        table,
        "Swish alpha",
        (x, node) -> multiply(x, call(Operators.SIGMOID, times(x, node.number("alpha", 1)))));
    unary(
        table,
        "Mish",
        (x, node) -> multiply(x, call(Operators.TANH, call(MathOperators.SOFTPLUS, x))));
    unary(table, "Softsign", (x, node) -> divide(x, add(call(MathOperators.ABS, x), scalar(x, 1))));
    unary(
        table,
        "ThresholdedRelu alpha",
        (x, node) -> where(isLess(scalar(x, node.number("alpha", 1)), x), x, scalar(x, 0)));
    table.numeric(
        "PRelu",
        2,
        node ->
            where(
                isLess(node.x(), scalar(node.x(), 0)),
                multiply(node.x(), node.input(1)),
                node.x()));
    table.several("Dropout ratio seed", 3, OnnxActivations::dropout);
  }

  private static void unary(
      OnnxOperators table, String signature, BiFunction<Value, OnnxNode, Value> formula) {
    table.numeric(signature, 1, node -> formula.apply(node.x(), node));
  }

  private static Value elu(Value x, double alpha) {
    return call(Operators.ELU, Attributes.of("alpha", alpha), x);
  }

  private static Value hardSigmoid(Value x, double slope, double offset) {
    return OnnxMath.min(
        call(Operators.RELU, add(times(x, slope), scalar(x, offset))), scalar(x, 1));
  }

  private static List<Value> dropout(OnnxNode node) {
    if (node.optional(2).isPresent() && !node.longs(2).equals(List.of(0L))) {
      throw unsupported("training mode; export the model for inference");
    }
    return List.of(
        node.x(), expand(new Constant(Tensor.scalar(ElementType.BOOL, 1)), node.x().shape()));
  }
}
