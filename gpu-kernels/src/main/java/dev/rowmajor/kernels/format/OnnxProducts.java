package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.OnnxNode.require;
import static dev.rowmajor.kernels.graph.Values.add;
import static dev.rowmajor.kernels.graph.Values.swap;
import static dev.rowmajor.kernels.graph.Values.times;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.op.Operators;
import java.util.List;

/** Translates ONNX's matrix products. */
final class OnnxProducts {
  private OnnxProducts() {}

  static void addTo(OnnxOperators table) {
    table.numeric("MatMul", 2, node -> Call.of(Operators.MATMUL, node.x(), node.input(1)));
    table.numeric("Gemm alpha beta transA transB", 3, OnnxProducts::gemm);
    table.numeric(
        "Einsum equation",
        OnnxOperators.ANY_NUMBER,
        node -> Einsum.apply(node.text("equation", ""), node.inputs()));
  }

  private static Value gemm(OnnxNode node) {
    Value a = node.x();
    Value b = node.input(1);
    require(
        a.shape().rank() == 2 && b.shape().rank() == 2,
        "multiplies matrices, but got " + a.shape() + " and " + b.shape());
    Value dense =
        new Call(
            Operators.DENSE,
            List.of(node.flag("transA") ? swap(a, 0, 1) : a, b),
            Attributes.of("transpose_weight", !node.flag("transB")));
    Value product = times(dense, node.number("alpha", 1));
    double beta = node.number("beta", 1);
    // As in BLAS, a beta of 0 means that C is not read, so its NaNs do not spread.
    Value result =
        node.optional(2)
            .filter(c -> beta != 0)
            .map(c -> add(product, times(c, beta)))
            .orElse(product);
    require(result.shape().equals(product.shape()), "C does not broadcast to " + product.shape());
    return result;
  }
}
