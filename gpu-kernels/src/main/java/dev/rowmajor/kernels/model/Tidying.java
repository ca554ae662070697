package dev.rowmajor.kernels.model;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.InRange;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.graph.Values;
import dev.rowmajor.kernels.op.ArrayOperators;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.op.Elementwise;
import dev.rowmajor.kernels.op.MatrixProduct;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.op.ProductForm;
import dev.rowmajor.kernels.op.Reduction;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Removes the copies and reshapes that an exporter leaves between a model's operators. */
final class Tidying {
  private Tidying() {}

  static Graph apply(Graph graph) {
    return graph
        .rewrite((before, call) -> dropExpansions(call))
        .rewrite((before, call) -> dropUnitAxes(call))
        .rewrite((before, call) -> readTransposed(call));
  }

  /** A product can read its right side transposed, so that needs no copy. */
  private static Value readTransposed(Call call) {
    if (call.operator() == Operators.MATMUL
        && call.operands().get(1) instanceof Call right
        && right.operator() == ArrayOperators.PERMUTE) {
      List<Integer> axes = new ArrayList<>(right.attributes().ints("axes"));
      Collections.swap(axes, axes.size() - 2, axes.size() - 1);
      if (axes.equals(right.shape().axes())) {
        List<Value> operands = new ArrayList<>(call.operands());
        operands.set(1, right.operands().get(0));
        return new Call(
            Operators.MATMUL,
            operands,
            call.attributes().with("transpose_b", !call.attributes().flag("transpose_b")));
      }
    }
    return call;
  }

  /** Broadcasting needs no copy. */
  private static Value dropExpansions(Call call) {
    if (!(call.operator() instanceof Elementwise)
        || call.operands().stream()
            .allMatch(one -> operand(one, ArrayOperators.EXPAND, 0).isEmpty())) {
      return call;
    }
    Value[] operands =
        call.operands().stream()
            .map(one -> operand(one, ArrayOperators.EXPAND, 0).orElse(one))
            .toArray(Value[]::new);
    return Values.expand(Values.call(call.operator(), call.attributes(), operands), call.shape());
  }

  /**
   * Moves reshapes that only add leading axes of length 1, as the batch leaves them, below the
   * calls that ignore such axes. Those calls then meet, and the reshapes end up as one.
   */
  private static Value dropUnitAxes(Call call) {
    Operator operator = call.operator();
    List<Value> operands = new ArrayList<>(call.operands());
    Attributes attributes = call.attributes();
    Value x = operands.get(0);
    if (operator == Operators.RESHAPE) {
      return Values.reshape(x, call.shape());
    } else if (operator instanceof Elementwise
        || operator == Operators.CAST
        || operator instanceof InRange) {
      operands.replaceAll(one -> trimmed(one, 0));
    } else if (operator instanceof MatrixProduct product) {
      ProductForm form = product.form(call.operandTypes(), attributes);
      operands.set(0, form.right().rank() > 2 || form.transposeLeft() ? x : trimmed(x, 1));
    } else if (operator instanceof Reduction
        && attributes.ints("axes").equals(List.of(x.shape().rank() - 1))) {
      operands.set(0, trimmed(x, 1));
      attributes = attributes.withInts("axes", List.of(operands.get(0).shape().rank() - 1));
    } else if (Set.of(
            Operators.SOFTMAX, Operators.LOG_SOFTMAX, Operators.LAYER_NORM, Operators.ARGMAX)
        .contains(operator)) {
      operands.set(0, trimmed(x, 1));
    }
    return operands.equals(call.operands())
        ? call
        : Values.reshape(new Call(operator, operands, attributes), call.shape());
  }

  private static Value trimmed(Value x, int minRank) {
    List<Integer> dims = x.shape().dims();
    while (dims.size() > minRank && dims.get(0) == 1) {
      dims = dims.subList(1, dims.size());
    }
    // Below a last axis of length 1 that a reduction left, the source is the value to meet.
    Optional<Value> source =
        operand(x, Operators.RESHAPE, 0).filter(own -> isSuffix(own.shape(), x.shape(), minRank));
    return source.isPresent()
        ? source.get()
        : x.isShared() || operand(x, Operators.RESHAPE, 0).isPresent()
            ? Values.reshape(x, new Shape(dims))
            : x;
  }

  private static boolean isSuffix(Shape part, Shape whole, int minRank) {
    int extra = whole.rank() - part.rank();
    return extra >= 0
        && part.rank() >= minRank
        && whole.dims().subList(extra, whole.rank()).equals(part.dims());
  }

  /** A value's operand, if it is a call of this operator. */
  static Optional<Value> operand(Value value, Operator operator, int position) {
    return value instanceof Call call && call.operator() == operator
        ? Optional.of(call.operands().get(position))
        : Optional.empty();
  }
}
