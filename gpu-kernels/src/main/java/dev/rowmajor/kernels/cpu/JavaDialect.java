package dev.rowmajor.kernels.cpu;

import dev.rowmajor.kernels.loop.Dialect;
import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Exprs;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.loop.Listing;
import dev.rowmajor.kernels.loop.Primitive;
import dev.rowmajor.kernels.loop.ScalarPrinter;
import dev.rowmajor.kernels.loop.Scalars;
import dev.rowmajor.kernels.tensor.ElementType;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Scalar Java. */
enum JavaDialect implements Dialect {
  JAVA,

  /**
   * With the vector kernels' own {@code exp}, {@code tanh} and {@code erf}, so that an expression
   * has the same bits in a kernel of either kind. A class needs {@link #methods} for it.
   */
  LIKE_VECTORS;

  /** The static methods that some expression will call. */
  String methods(Expr root) {
    Listing listing = new Listing(0);
    Exprs.nodes(root, Expr.Apply.class).stream()
        .filter(call -> hasMethod(call.primitive(), call.type()))
        .map(call -> Map.entry(call.primitive(), call.type()))
        .distinct()
        .forEach(
            method ->
                listing.block(
                    "static %1$s %2$s(%1$s x)".formatted(type(method.getValue()), method.getKey()),
                    () -> polynomial(method.getKey(), method.getValue(), listing)));
    return listing.text();
  }

  private static void polynomial(Primitive primitive, ElementType type, Listing listing) {
    Expr x = new Expr.Load(type, 0, Index.ZERO);
    Expr result = Polynomials.expand(x.apply(primitive));
    ScalarPrinter printer = new ScalarPrinter(listing, JAVA);
    Exprs.nodes(result, Expr.Load.class).forEach(argument -> printer.bind(argument, "x"));
    listing.line("return " + printer.value(result) + ";");
  }

  private boolean hasMethod(Primitive primitive, ElementType type) {
    return this == LIKE_VECTORS && Polynomials.replaces(primitive, type);
  }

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
    String list = "(" + String.join(", ", arguments) + ")";
    if (hasMethod(primitive, type)) {
      return primitive + list;
    }
    String name = primitive.name().toLowerCase(Locale.ROOT);
    String call =
        switch (primitive) {
          case ERF, ROUND, TRUNC, FMOD, POW -> Scalars.class.getName() + "." + name + list;
          case DIVIDE -> "Math.floorDiv" + list;
          case REMAINDER -> "Math.floorMod" + list;
          case POWER_OF_TWO ->
              type == ElementType.FLOAT32
                  ? "Float.intBitsToFloat(((int) " + list + " + 127) << 23)"
                  : "Double.longBitsToDouble(((long) " + list + " + 1023) << 52)";
          // Math allows these to differ in their last bit between machines, and once compiled.
          case EXP, EXPM1, LOG, LOG1P, SIN, COS, TANH -> "StrictMath." + name + list;
          default -> "Math." + name + list;
        };
    return "(" + type(type) + ") " + call;
  }

  @Override
  public String element(int operand, String address) {
    return "a" + operand + "[o" + operand + " + " + address + "]";
  }
}
