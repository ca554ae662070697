package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.OnnxNode.resolve;
import static dev.rowmajor.kernels.graph.Values.call;
import static dev.rowmajor.kernels.graph.Values.cast;
import static dev.rowmajor.kernels.graph.Values.divide;
import static dev.rowmajor.kernels.graph.Values.flip;
import static dev.rowmajor.kernels.graph.Values.isLess;
import static dev.rowmajor.kernels.graph.Values.multiply;
import static dev.rowmajor.kernels.graph.Values.reduce;
import static dev.rowmajor.kernels.graph.Values.reshape;
import static dev.rowmajor.kernels.graph.Values.scalar;
import static dev.rowmajor.kernels.graph.Values.subtract;
import static dev.rowmajor.kernels.graph.Values.swap;
import static dev.rowmajor.kernels.graph.Values.where;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.graph.Values;
import dev.rowmajor.kernels.op.ArrayOperators;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.op.MathOperators;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/** Translates the ONNX operators that fold or rank the values along axes. */
final class OnnxReductions {
  /** A fold over some axes, which stay with a length of 1. */
  private interface Fold extends BiFunction<Value, List<Integer>, Value> {}

  private OnnxReductions() {}

  static void addTo(OnnxOperators table) {
    add(table, "Sum", OnnxReductions::sum);
    add(table, "Prod", (x, axes) -> reduce(ArrayOperators.PRODUCT, x, axes));
    add(table, "Max", (x, axes) -> extreme(ArrayOperators.MAX, x, axes));
    add(table, "Min", (x, axes) -> extreme(ArrayOperators.MIN, x, axes));
    add(table, "Mean", OnnxReductions::mean);
    add(table, "L1", OnnxReductions::manhattan);
    add(table, "L2", OnnxReductions::euclidean);
    add(table, "SumSquare", (x, axes) -> sum(multiply(x, x), axes));
    add(table, "LogSum", (x, axes) -> call(MathOperators.LOG, sum(x, axes)));
    add(table, "LogSumExp", OnnxReductions::logSumExp);
    table.numeric("GlobalAveragePool", 1, node -> mean(node.x(), from(2, node.x())));
    table.numeric(
        "GlobalMaxPool", 1, node -> extreme(ArrayOperators.MAX, node.x(), from(2, node.x())));
    table.numeric("ArgMax axis keepdims select_last_index", 1, node -> argmax(node, node.x()));
    table.numeric(
        "ArgMin axis keepdims select_last_index", 1, node -> argmax(node, reversed(node.x())));
    // Results are always sorted, which is one of the orders that sorted = 0 allows.
    table.several("TopK axis largest sorted", 2, OnnxReductions::topK);
    table.numeric("CumSum exclusive reverse", 2, OnnxReductions::cumulativeSum);
  }

  /** The axes from {@code first} on. */
  static List<Integer> from(int first, Value x) {
    return x.shape().axes().stream().skip(first).toList();
  }

  static Value sum(Value x, List<Integer> axes) {
    return reduce(ArrayOperators.SUM, x, axes);
  }

  static Value mean(Value x, List<Integer> axes) {
    return x.element().isFloat()
        ? reduce(ArrayOperators.MEAN, x, axes)
        : divide(
            sum(x, axes),
            scalar(x, axes.stream().mapToDouble(x.shape()::dim).reduce(1, (a, b) -> a * b)));
  }

  static Value manhattan(Value x, List<Integer> axes) {
    return sum(call(MathOperators.ABS, x), axes);
  }

  static Value euclidean(Value x, List<Integer> axes) {
    Value squares = sum(multiply(x, x), axes);
    return cast(
        call(
            MathOperators.SQRT,
            x.element().isFloat() ? squares : cast(squares, ElementType.FLOAT64)),
        x.element());
  }

  private static void add(OnnxOperators table, String name, Fold fold) {
    table.numeric(
        "Reduce" + name + " axes keepdims noop_with_empty_axes",
        2,
        node -> {
          List<Integer> named = resolve(node.longs("axes", 1).orElse(List.of()), node.rank());
          List<Integer> axes =
              named.isEmpty() && !node.flag("noop_with_empty_axes")
                  ? from(0, node.x())
                  : named.stream().distinct().toList();
          return finish(node, fold.apply(node.x(), axes), axes);
        });
  }

  private static Value finish(OnnxNode node, Value folded, List<Integer> axes) {
    return node.integer("keepdims", 1) != 0
        ? folded
        : reshape(folded, folded.shape().without(axes));
  }

  private static Value extreme(Operator reduction, Value x, List<Integer> axes) {
    if (x.element() != ElementType.BOOL) {
      return reduce(reduction, x, axes);
    }
    Value folded = reduce(reduction, cast(x, ElementType.INT32), axes);
    return isLess(scalar(folded, 0), folded);
  }

  private static Value logSumExp(Value x, List<Integer> axes) {
    Value max = reduce(ArrayOperators.MAX, x, axes);
    Value shift =
        where(
            isLess(call(MathOperators.ABS, max), scalar(x, Double.POSITIVE_INFINITY)),
            max,
            scalar(x, 0));
    return Values.add(
        call(MathOperators.LOG, sum(call(MathOperators.EXP, subtract(x, shift)), axes)), shift);
  }

  /** Values in the opposite order. It is its own inverse, and overflows for no integer. */
  private static Value reversed(Value x) {
    return x.element().isFloat() ? call(MathOperators.NEGATE, x) : subtract(scalar(x, -1), x);
  }

  private static Value argmax(OnnxNode node, Value x) {
    int axis = node.axis(0);
    int last = node.rank() - 1;
    boolean backwards = node.flag("select_last_index");
    Value found = call(Operators.ARGMAX, swap(backwards ? flip(x, axis) : x, axis, last));
    Value index = backwards ? subtract(scalar(found, x.shape().dim(axis) - 1), found) : found;
    return finish(node, swap(OnnxShapes.withUnitAxis(index, last), axis, last), List.of(axis));
  }

  private static List<Value> topK(OnnxNode node) {
    int axis = node.axis(-1);
    int last = node.rank() - 1;
    UnaryOperator<Value> order =
        node.integer("largest", 1) != 0 ? x -> x : OnnxReductions::reversed;
    Value k = reshape(new Constant(node.constant(1)));
    List<Value> best =
        Call.of(Operators.TOP_K, swap(order.apply(node.x()), axis, last), k).results();
    return List.of(order.apply(swap(best.get(0), axis, last)), swap(best.get(1), axis, last));
  }

  private static Value cumulativeSum(OnnxNode node) {
    int axis =
        resolve(
            node.constant(1).reshape(Shape.of()).cast(ElementType.INT64).getLong(0), node.rank());
    UnaryOperator<Value> order = node.flag("reverse") ? x -> flip(x, axis) : x -> x;
    Value terms = order.apply(node.x());
    if (node.flag("exclusive") && terms.shape().dim(axis) > 0) {
      terms = OnnxShapes.pad(terms, axis, 1, -1, scalar(terms, 0));
    }
    return order.apply(call(ArrayOperators.CUMULATIVE_SUM, Attributes.of("axis", axis), terms));
  }
}
