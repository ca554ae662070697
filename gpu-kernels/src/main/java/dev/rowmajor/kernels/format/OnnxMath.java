package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.OnnxOperators.ANY_NUMBER;
import static dev.rowmajor.kernels.format.Refusals.unsupported;
import static dev.rowmajor.kernels.graph.Values.add;
import static dev.rowmajor.kernels.graph.Values.call;
import static dev.rowmajor.kernels.graph.Values.cast;
import static dev.rowmajor.kernels.graph.Values.divide;
import static dev.rowmajor.kernels.graph.Values.inRange;
import static dev.rowmajor.kernels.graph.Values.isEqual;
import static dev.rowmajor.kernels.graph.Values.isLess;
import static dev.rowmajor.kernels.graph.Values.multiply;
import static dev.rowmajor.kernels.graph.Values.scalar;
import static dev.rowmajor.kernels.graph.Values.subtract;
import static dev.rowmajor.kernels.graph.Values.times;
import static dev.rowmajor.kernels.graph.Values.where;

import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.InRange;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.graph.Values;
import dev.rowmajor.kernels.op.MathOperators;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.tensor.ElementType;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;

/** Translates ONNX's arithmetic, comparisons, logic and conversions. */
final class OnnxMath {
  /** Whole powers up to this are multiplied out. */
  private static final int MAX_MULTIPLIED_POWER = 4;

  private OnnxMath() {}

  static void addTo(OnnxOperators table) {
    Map.of(
            "Abs",
            MathOperators.ABS,
            "Neg",
            MathOperators.NEGATE,
            "Exp",
            MathOperators.EXP,
            "Log",
            MathOperators.LOG,
            "Sqrt",
            MathOperators.SQRT,
            "Sin",
            MathOperators.SIN,
            "Cos",
            MathOperators.COS,
            "Erf",
            Operators.ERF,
            "Not",
            MathOperators.NOT,
            "IsNaN",
            MathOperators.IS_NAN)
        .forEach((name, operator) -> table.numeric(name, 1, node -> call(operator, node.x())));
    Map.of("Floor", MathOperators.FLOOR, "Ceil", MathOperators.CEIL, "Round", MathOperators.ROUND)
        .forEach((name, operator) -> table.numeric(name, 1, node -> call(operator, node.x())));
    binary(table, "Add", Values::add);
    binary(table, "Sub", Values::subtract);
    binary(table, "Mul", Values::multiply);
    binary(table, "Div", Values::divide);
    binary(table, "Pow", OnnxMath::power);
    binary(table, "Less", Values::isLess);
    binary(table, "Greater", (a, b) -> isLess(b, a));
    binary(table, "LessOrEqual", (a, b) -> call(MathOperators.IS_AT_MOST, a, b));
    binary(table, "GreaterOrEqual", (a, b) -> call(MathOperators.IS_AT_MOST, b, a));
    binary(table, "And", (a, b) -> call(MathOperators.AND, a, b));
    binary(table, "Or", (a, b) -> call(MathOperators.OR, a, b));
    binary(table, "Xor", (a, b) -> call(MathOperators.NOT, isEqual(a, b)));
    table.general("Equal", 2, OnnxMath::equal);
    table.merging(
        "Where", 3, /* first= */ 1, node -> where(node.x(), node.input(1), node.input(2)));
    table.numeric("Sum", ANY_NUMBER, node -> fold(node, Values::add));
    table.numeric(
        "Mean",
        ANY_NUMBER,
        node -> divide(fold(node, Values::add), scalar(node.x(), node.inputs().size())));
    table.numeric("Max", ANY_NUMBER, node -> fold(node, OnnxMath::max));
    table.numeric("Min", ANY_NUMBER, node -> fold(node, OnnxMath::min));
    table.numeric("Reciprocal", 1, node -> divide(scalar(node.x(), 1), node.x()));
    table.numeric("Sign", 1, node -> sign(node.x()));
    table.numeric("Mod fmod", 2, OnnxMath::mod);
    table.numeric("IsInf detect_negative detect_positive", 1, OnnxMath::isInfinite);
    table.numeric("Clip", 3, OnnxMath::clip);
    // The last two attributes concern only 8-bit float types, which are refused.
    table.general("Cast to saturate round_mode", 1, OnnxMath::convert);
    table.numeric(
        "CastLike saturate round_mode", 2, node -> cast(node.x(), node.input(1).element()));
  }

  static Value max(Value a, Value b) {
    return call(MathOperators.MAX, a, b);
  }

  static Value min(Value a, Value b) {
    return call(MathOperators.MIN, a, b);
  }

  private static void binary(OnnxOperators table, String name, BinaryOperator<Value> formula) {
    table.numeric(name, 2, node -> formula.apply(node.x(), node.input(1)));
  }

  private static Value fold(OnnxNode node, BinaryOperator<Value> step) {
    return node.inputs().stream().reduce(step).orElseThrow();
  }

  private static List<OnnxValue> equal(OnnxNode node) {
    if (node.commonKind(0) == OnnxValue.Kind.TEXT
        && node.operand(0).kind() == node.operand(1).kind()) {
      throw unsupported("a comparison of two input strings");
    }
    return List.of(OnnxValue.numbers(isEqual(node.x(), node.input(1))));
  }

  private static Value power(Value base, Value exponent) {
    if (exponent instanceof Constant known
        && known.tensor().size() == 1
        && exponent.shape().rank() <= base.shape().rank()) {
      double power = known.tensor().get(0);
      if (power >= 1 && power <= MAX_MULTIPLIED_POWER && power == Math.rint(power)) {
        return Collections.nCopies((int) power, base).stream()
            .reduce(Values::multiply)
            .orElseThrow();
      }
    }
    if (base.element().isFloat()) {
      return call(MathOperators.POW, base, cast(exponent, base.element()));
    }
    Value real =
        call(
            MathOperators.POW,
            cast(base, ElementType.FLOAT64),
            cast(exponent, ElementType.FLOAT64));
    // A GPU's power of whole numbers may fall just short of the whole result, so it is nudged by
    // less than 1.
    Value slack =
        call(MathOperators.MIN, call(MathOperators.ABS, times(real, 0x1p-50)), scalar(real, 0.25));
    return cast(add(real, multiply(sign(real), slack)), base.element());
  }

  private static Value sign(Value x) {
    Value zero = scalar(x, 0);
    return where(isLess(x, zero), scalar(x, -1), where(isLess(zero, x), scalar(x, 1), x));
  }

  private static Value mod(OnnxNode node) {
    Value a = node.x();
    Value b = node.input(1);
    Value rest =
        a.element().isFloat()
            ? call(MathOperators.FMOD, a, b)
            : subtract(a, multiply(divide(a, b), b));
    return node.flag("fmod")
        ? rest
        : where(isLess(multiply(sign(rest), sign(b)), scalar(a, 0)), add(rest, b), rest);
  }

  private static Value isInfinite(OnnxNode node) {
    Value x = node.x();
    // Nothing equals NaN.
    double below = node.integer("detect_negative", 1) != 0 ? Double.NEGATIVE_INFINITY : Double.NaN;
    double above = node.integer("detect_positive", 1) != 0 ? Double.POSITIVE_INFINITY : Double.NaN;
    return call(MathOperators.OR, isEqual(x, scalar(x, below)), isEqual(x, scalar(x, above)));
  }

  private static Value clip(OnnxNode node) {
    Value raised = node.optional(1).map(low -> max(node.x(), low)).orElse(node.x());
    return node.optional(2).map(high -> min(raised, high)).orElse(raised);
  }

  private static List<OnnxValue> convert(OnnxNode node) {
    long type = node.integer("to", DataType.UNDEFINED_VALUE);
    if (node.operand(0).kind() != OnnxValue.Kind.NUMBERS || type == DataType.STRING_VALUE) {
      if (node.operand(0).kind().isString() && type == DataType.STRING_VALUE) {
        return List.of(node.operand(0));
      }
      throw unsupported("a conversion between strings and numbers");
    }
    Encoding target = OnnxTensors.encoding(type);
    Value result = cast(node.x(), OnnxTensors.element(target));
    if (result.element().isInteger()
        && target.bytes() < Long.BYTES
        && node.x().element() != ElementType.BOOL) {
      // Where ONNX lets a value wrap, an id would silently turn into another.
      long count = 1L << (target.bytes() * Byte.SIZE);
      long low = target.name().startsWith("U") ? 0 : -count / 2;
      result =
          inRange(
              result,
              low,
              low + count - 1,
              "expected an %s in %s, but got %s"
                  .formatted(target, node.inputName(0), InRange.VALUE));
    }
    return List.of(OnnxValue.numbers(result));
  }
}
