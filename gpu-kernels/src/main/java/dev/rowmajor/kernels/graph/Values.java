package dev.rowmajor.kernels.graph;

import dev.rowmajor.kernels.op.ArrayOperators;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.op.MathOperators;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Builds values of fixed shapes. It folds small constants, such as a model's shape arithmetic, and
 * leaves out calls that would change nothing.
 */
public final class Values {
  /** A generated kernel reads every operand of a concatenation for each of its values. */
  private static final int MAX_CONCATENATED = 64;

  private Values() {}

  public static Value call(Operator operator, Value... operands) {
    return call(operator, Attributes.NONE, operands);
  }

  public static Value call(Operator operator, Attributes attributes, Value... operands) {
    return Constants.foldIfSmall(new Call(operator, List.of(operands), attributes));
  }

  /** A number of the same element type as {@code like}. */
  public static Value scalar(Value like, double number) {
    return new Constant(Tensor.scalar(like.element(), number));
  }

  public static Value longs(long... numbers) {
    return new Constant(Tensor.of(numbers));
  }

  /** The int64 values from 0 up to {@code count}. */
  public static Value range(int count) {
    return longs(LongStream.range(0, count).toArray());
  }

  public static Value add(Value a, Value b) {
    return call(a.element().isFloat() ? Operators.ADD : MathOperators.ADD_INTEGERS, a, b);
  }

  public static Value subtract(Value a, Value b) {
    return call(a.element().isFloat() ? Operators.SUBTRACT : MathOperators.SUBTRACT_INTEGERS, a, b);
  }

  public static Value multiply(Value a, Value b) {
    return call(a.element().isFloat() ? Operators.MULTIPLY : MathOperators.MULTIPLY_INTEGERS, a, b);
  }

  public static Value times(Value a, double factor) {
    return factor == 1 ? a : multiply(a, scalar(a, factor));
  }

  /** Integers round towards zero, and a divisor of 0 fails the row. */
  public static Value divide(Value a, Value b) {
    if (a.element().isFloat()) {
      return call(Operators.DIVIDE, a, b);
    }
    Value nonzero =
        inRange(
            cast(cast(b, ElementType.BOOL), ElementType.INT64),
            1,
            1,
            "an integer is divided by zero");
    return call(MathOperators.QUOTIENT, a, multiply(b, nonzero));
  }

  public static Value where(Value test, Value then, Value otherwise) {
    return call(MathOperators.WHERE, test, then, otherwise);
  }

  public static Value isLess(Value a, Value b) {
    return call(MathOperators.IS_LESS, a, b);
  }

  public static Value isEqual(Value a, Value b) {
    return call(MathOperators.IS_EQUAL, a, b);
  }

  public static Value cast(Value x, ElementType element) {
    return x.element() == element ? x : call(Operators.CAST, Attributes.of("to", element), x);
  }

  /** See {@link InRange}. Constants are checked at once. */
  public static Value inRange(Value x, long low, long high, String complaint) {
    Attributes attributes =
        Attributes.of("low", low).with("high", high).with("complaint", complaint);
    Call checked = new Call(InRange.INSTANCE, List.of(x), attributes);
    Optional<Tensor> known = Constants.of(x);
    for (int index = 0; known.isPresent() && index < known.get().size(); index++) {
      long value = known.get().getLong(index);
      if (value < low || value > high) {
        throw InRange.complaint(attributes, value);
      }
    }
    return known.isPresent() ? x : checked;
  }

  public static Value reshape(Value x, Shape shape) {
    Value source =
        x instanceof Call call && call.operator() == Operators.RESHAPE ? call.operands().get(0) : x;
    Value reshaped = Call.reshape(source, shape);
    return source instanceof Constant constant && !reshaped.equals(source)
        ? new Constant(constant.tensor().reshape(reshaped.shape()))
        : reshaped;
  }

  public static Value reshape(Value x, int... dims) {
    return reshape(x, Shape.of(dims));
  }

  public static Value permute(Value x, List<Integer> axes) {
    Value permuted = call(ArrayOperators.PERMUTE, Attributes.NONE.withInts("axes", axes), x);
    List<Integer> moved = axes.stream().filter(axis -> x.shape().dim(axis) != 1).toList();
    return moved.equals(moved.stream().sorted().toList()) ? reshape(x, permuted.shape()) : permuted;
  }

  /** The same values with two axes exchanged. */
  public static Value swap(Value x, int first, int second) {
    List<Integer> axes = new ArrayList<>(x.shape().axes());
    Collections.swap(axes, first, second);
    return permute(x, axes);
  }

  public static Value expand(Value x, Shape shape) {
    Value expanded = call(ArrayOperators.EXPAND, Attributes.of("shape", shape), x);
    return expanded.shape().size() == x.shape().size() ? reshape(x, expanded.shape()) : expanded;
  }

  public static Value slice(Value x, int axis, int start, int length) {
    return slice(x, axis, start, 1, length);
  }

  public static Value slice(Value x, int axis, int start, int step, int length) {
    Attributes range =
        Attributes.of("axis", axis).with("start", start).with("step", step).with("length", length);
    Value part = call(ArrayOperators.SLICE, range, x);
    return part.shape().equals(x.shape()) && (start == 0 || length == 0) ? x : part;
  }

  public static Value flip(Value x, int axis) {
    int length = x.shape().dim(axis);
    return slice(x, axis, length - 1, -1, length);
  }

  public static Value concat(List<Value> parts, int axis) {
    if (parts.size() > MAX_CONCATENATED) {
      int half = parts.size() / 2;
      return concat(
          List.of(
              concat(parts.subList(0, half), axis),
              concat(parts.subList(half, parts.size()), axis)),
          axis);
    }
    Value whole =
        call(ArrayOperators.CONCAT, Attributes.of("axis", axis), parts.toArray(Value[]::new));
    return parts.size() == 1 ? parts.get(0) : whole;
  }

  /** NumPy's {@code take}, for indices that lie inside the axis. */
  public static Value gather(Value x, Value indices, int axis) {
    Value taken = call(ArrayOperators.GATHER, Attributes.of("axis", axis), x, indices);
    if (indices instanceof Constant constant
        && constant.tensor().size() > 0
        && !(taken instanceof Constant)) {
      Tensor at = constant.tensor();
      if (IntStream.range(0, at.size())
          .allMatch(index -> at.getLong(index) == at.getLong(0) + index)) {
        return reshape(slice(x, axis, (int) at.getLong(0), at.size()), taken.shape());
      }
    }
    return taken;
  }

  /** One of the reductions in {@link ArrayOperators}. The axes stay, with a length of 1. */
  public static Value reduce(Operator reduction, Value x, List<Integer> axes) {
    Value folded =
        call(reduction, Attributes.NONE.withInts("axes", axes.stream().sorted().toList()), x);
    return folded.shape().equals(x.shape()) ? x : folded;
  }
}
