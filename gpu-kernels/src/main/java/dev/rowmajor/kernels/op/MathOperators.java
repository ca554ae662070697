package dev.rowmajor.kernels.op;

import static dev.rowmajor.kernels.loop.Primitive.EQUAL;
import static dev.rowmajor.kernels.loop.Primitive.LESS;

import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Mapping;
import dev.rowmajor.kernels.loop.Primitive;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/**
 * The elementwise operators that only models use. Their names have a dot, so that they take none
 * from plugins and definitions.
 */
public final class MathOperators {
  private static final List<Operator> ALL = new ArrayList<>();

  public static final Operator EXP = of("float", Primitive.EXP, 1);
  public static final Operator LOG = of("float", Primitive.LOG, 1);
  public static final Operator SQRT = of("float", Primitive.SQRT, 1);
  public static final Operator SIN = of("float", Primitive.SIN, 1);
  public static final Operator COS = of("float", Primitive.COS, 1);
  public static final Operator FLOOR = of("float", Primitive.FLOOR, 1);
  public static final Operator CEIL = of("float", Primitive.CEIL, 1);
  public static final Operator POW = of("float", Primitive.POW, 2);
  public static final Operator FMOD = of("float", Primitive.FMOD, 2);
  public static final Operator NEGATE = of("number", Primitive.NEGATE, 1);
  public static final Operator MAX = of("number", Primitive.MAX, 2);
  public static final Operator MIN = of("number", Primitive.MIN, 2);
  public static final Operator IS_LESS = of("number", LESS, 2);
  public static final Operator IS_AT_MOST = of("number", Primitive.LESS_EQUAL, 2);
  public static final Operator IS_EQUAL = of("any", EQUAL, 2);
  public static final Operator AND = of("bool", Primitive.AND, 2);
  public static final Operator OR = of("bool", Primitive.OR, 2);
  public static final Operator NOT = of("bool", Primitive.NOT, 1);
  public static final Operator ADD_INTEGERS = of("integer", Primitive.ADD, 2);
  public static final Operator SUBTRACT_INTEGERS = of("integer", Primitive.SUBTRACT, 2);
  public static final Operator MULTIPLY_INTEGERS = of("integer", Primitive.MULTIPLY, 2);

  /** Rounds towards zero. A divisor of 0 counts as 1, so a caller must check for it. */
  public static final Operator QUOTIENT =
      add(
          Schema.uniform("quotient", "integer", "a", "b").outputs("y: T"),
          x -> quotient(x.get(0), x.get(1)));

  public static final Operator ABS =
      add(Schema.uniform("abs", "number", "x").outputs("y: T"), x -> abs(x.get(0)));

  /** Rounds halves to even. */
  public static final Operator ROUND =
      add(Schema.uniform("round", "float", "x").outputs("y: T"), x -> round(x.get(0)));

  public static final Operator SOFTPLUS =
      add(Schema.uniform("softplus", "float", "x").outputs("y: T"), x -> softplus(x.get(0)));

  public static final Operator IS_NAN =
      add(
          Schema.uniform("is_nan", "float", "x").outputs("y: bool"),
          x -> x.get(0).apply(Primitive.NOT_EQUAL, x.get(0)));

  public static final Operator WHERE =
      add(
          Schema.named("where").type("T: any").inputs("test: bool", "a: T", "b: T").outputs("y: T"),
          x -> x.get(0).select(x.get(1), x.get(2)));

  /** {@code fill} where {@code x} is {@code missing}, which may be NaN. */
  public static final Operator IMPUTE =
      add(
          Schema.uniform("impute", "number", "x", "missing", "fill").outputs("y: T"),
          x -> isSame(x.get(0), x.get(1)).select(x.get(2), x.get(0)));

  private MathOperators() {}

  static List<Operator> all() {
    return List.copyOf(ALL);
  }

  private static Operator of(String types, Primitive primitive, int arity) {
    String[] inputs = arity == 1 ? new String[] {"x"} : new String[] {"a", "b"};
    return add(
        Schema.uniform(primitive.name().toLowerCase(Locale.ROOT), types, inputs)
            .outputs(primitive.compares() ? "y: bool" : "y: T"),
        x -> x.get(0).apply(primitive, x.subList(1, arity).toArray(Expr[]::new)));
  }

  private static Operator add(SchemaBuilder schema, Function<List<Expr>, Expr> formula) {
    Operator operator =
        new Elementwise(
            schema.build().internal("math"), Mapping.DEFAULT, (x, options) -> formula.apply(x));
    ALL.add(operator);
    return operator;
  }

  private static Expr quotient(Expr a, Expr b) {
    Expr divisor = b.ifEqual(b.literal(0), b.literal(1), b);
    Expr floor = a.over(divisor);
    return floor.ifBelow(0, floor.times(divisor).ifEqual(a, floor, floor.plus(1)), floor);
  }

  private static Expr abs(Expr x) {
    return x.type().isFloat() ? x.apply(Primitive.ABS) : x.ifBelow(0, x.apply(Primitive.NEGATE), x);
  }

  private static Expr round(Expr x) {
    Expr away = x.apply(Primitive.ROUND);
    return abs(away.minus(x))
        .ifEqual(x.literal(0.5), x.times(0.5).apply(Primitive.ROUND).times(2), away);
  }

  private static Expr softplus(Expr x) {
    Expr rest = abs(x).apply(Primitive.NEGATE).apply(Primitive.EXP).apply(Primitive.LOG1P);
    return x.apply(Primitive.MAX, x.literal(0)).plus(rest);
  }

  private static Expr isSame(Expr a, Expr b) {
    Expr bothNan =
        a.apply(Primitive.NOT_EQUAL, a).apply(Primitive.AND, b.apply(Primitive.NOT_EQUAL, b));
    return a.apply(EQUAL, b).apply(Primitive.OR, bothNan);
  }
}
