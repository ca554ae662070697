package dev.rowmajor.kernels.cuda;

import dev.rowmajor.kernels.loop.Dialect;
import dev.rowmajor.kernels.loop.Primitive;
import dev.rowmajor.kernels.tensor.ElementType;
import java.util.List;
import java.util.Locale;

/** CUDA C, as NVRTC takes it: with no headers. The arrays are the operands' and the result's. */
record CudaDialect(List<Storage> arrays) implements Dialect {
  @Override
  public String type(ElementType type) {
    return type == ElementType.BOOL ? "bool" : Storage.of(type).cudaType();
  }

  /** No buffer reaches 2^31 values, so an address is right even if its terms wrap. */
  @Override
  public String indexType() {
    return "unsigned";
  }

  @Override
  public String literal(ElementType type, double value) {
    if (type.isInteger()) {
      long whole = type == ElementType.INT32 ? (int) value : (long) value;
      String suffix = type == ElementType.INT32 ? "" : "LL";
      // The least value's magnitude is no literal of its type.
      return "(" + (whole < 0 ? (whole + 1) + suffix + " - 1" : whole + suffix) + ")";
    }
    if (type == ElementType.FLOAT32) {
      float rounded = (float) value;
      return Float.isFinite(rounded)
          ? "(" + rounded + "f)"
          : "__int_as_float(" + Float.floatToIntBits(rounded) + ")";
    }
    return Double.isFinite(value)
        ? "(" + value + ")"
        : "__longlong_as_double(" + Double.doubleToLongBits(value) + "LL)";
  }

  /** C leaves undefined what a float outside an integer's range becomes. */
  @Override
  public String cast(ElementType from, ElementType to, String value) {
    String plain = Dialect.super.cast(from, to, value);
    if (!from.isFloat() || to.isFloat()) {
      return plain;
    }
    return "%1$s != %1$s ? 0 : %1$s >= %2$s ? %3$s : %1$s <= -%2$s ? %4$s : %5$s"
        .formatted(
            value,
            literal(from, Math.scalb(1.0, to.bytes() * Byte.SIZE - 1)),
            literal(to, Double.POSITIVE_INFINITY),
            literal(to, Double.NEGATIVE_INFINITY),
            plain);
  }

  /** C's signed integers may not wrap, and their quotients round towards zero. */
  @Override
  public String apply(Primitive primitive, ElementType type, List<String> arguments) {
    if (type.isFloat() && primitive == Primitive.MULTIPLY) {
      // The compiler would merge some products into sums, and so round one expression in two ways.
      return (type == ElementType.FLOAT32 ? "__fmul_rn(" : "__dmul_rn(")
          + String.join(", ", arguments)
          + ")";
    } else if (!type.isInteger()) {
      return Dialect.super.apply(primitive, type, arguments);
    }
    String x = arguments.get(0);
    String y = arguments.get(arguments.size() - 1);
    String roundsUp = "(%1$s %% %2$s != 0 && (%1$s < 0) != (%2$s < 0))".formatted(x, y);
    return switch (primitive) {
      case NEGATE, ADD, SUBTRACT, MULTIPLY -> wrapping(primitive, type, arguments);
      case DIVIDE ->
          "%2$s == -1 ? %3$s : %1$s / %2$s - %4$s"
              .formatted(x, y, wrapping(Primitive.NEGATE, type, List.of(x)), roundsUp);
      case REMAINDER ->
          "%2$s == -1 ? 0 : %1$s %% %2$s + (%3$s ? %2$s : 0)".formatted(x, y, roundsUp);
      default -> Dialect.super.apply(primitive, type, arguments);
    };
  }

  private String wrapping(Primitive primitive, ElementType type, List<String> arguments) {
    List<String> unsigned =
        arguments.stream().map(("(unsigned " + type(type) + ") ")::concat).toList();
    return "(%s) (%s)".formatted(type(type), Dialect.super.apply(primitive, type, unsigned));
  }

  @Override
  public String function(Primitive primitive, ElementType type, List<String> arguments) {
    if (primitive == Primitive.MAX || primitive == Primitive.MIN) {
      // fmax and fmin would drop a NaN.
      return "(%1$s %2$s %3$s || %1$s != %1$s) ? %1$s : %3$s"
          .formatted(arguments.get(0), primitive == Primitive.MAX ? ">" : "<", arguments.get(1));
    }
    String name = primitive == Primitive.ABS ? "fabs" : primitive.name().toLowerCase(Locale.ROOT);
    return name + (type == ElementType.FLOAT32 ? "f(" : "(") + String.join(", ", arguments) + ")";
  }

  @Override
  public String element(int operand, String address) {
    String element = "a" + operand + "[" + address + "]";
    return arrays.get(operand).isNarrow() ? "widen(" + element + ")" : element;
  }

  /** The statement that stores one value of the result. */
  String store(String address, String value) {
    int result = arrays.size() - 1;
    return "a%s[%s] = %s;"
        .formatted(
            result, address, arrays.get(result).isNarrow() ? "narrow(" + value + ")" : value);
  }
}
