package dev.rowmajor.kernels.cpu;

import dev.rowmajor.kernels.loop.Dialect;
import dev.rowmajor.kernels.loop.Primitive;
import dev.rowmajor.kernels.loop.Scalars;
import dev.rowmajor.kernels.tensor.ElementType;
import java.util.List;
import java.util.Locale;

/** Scalar Java. */
enum JavaDialect implements Dialect {
  JAVA;

  @Override
  public String type(ElementType type) {
    return switch (type) {
      case FLOAT32 -> "float";
      case FLOAT64 -> "double";
      case INT64 -> "long";
      case INT32 -> "int";
      case BOOL -> "boolean";
    };
  }

  @Override
  public String indexType() {
    return "int";
  }

  @Override
  public String literal(ElementType type, double value) {
    if (!type.isFloat()) {
      return type == ElementType.INT32 ? "(" + (int) value + ")" : "(" + (long) value + "L)";
    }
    double rounded = type == ElementType.FLOAT32 ? (float) value : value;
    if (Double.isFinite(rounded)) {
      return type == ElementType.FLOAT32 ? "(" + (float) value + "f)" : "(" + value + ")";
    }
    return (type == ElementType.FLOAT32 ? "Float." : "Double.")
        + (Double.isNaN(value) ? "NaN" : value > 0 ? "POSITIVE_INFINITY" : "NEGATIVE_INFINITY");
  }

  @Override
  public String function(Primitive primitive, ElementType type, List<String> arguments) {
    String list = String.join(", ", arguments);
    String name = primitive.name().toLowerCase(Locale.ROOT);
    String call =
        switch (primitive) {
          case ERF, ROUND, TRUNC, FMOD, POW ->
              Scalars.class.getName() + "." + name + "(" + list + ")";
          // The last bits of Math's versions may change when the JIT compiles the caller.
          case SIN, COS -> "StrictMath." + name + "(" + list + ")";
          case DIVIDE -> "Math.floorDiv(" + list + ")";
          case REMAINDER -> "Math.floorMod(" + list + ")";
          case POWER_OF_TWO -> "Math.pow(2.0, " + list + ")";
          default -> "Math." + name + "(" + list + ")";
        };
    return "(" + type(type) + ") " + call;
  }

  @Override
  public String element(int operand, String address) {
    return "a" + operand + "[o" + operand + " + " + address + "]";
  }
}
