package dev.rowmajor.kernels.lang;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Primitive;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** A function on floats that the language has, with its meaning in C. */
record Builtin(int arity, Function<List<Expr>, Expr> formula) {
  private static final Map<String, Builtin> ALL = new HashMap<>();

  static {
    for (String name :
        "ceil cos erf exp expm1 floor log log1p round sin sqrt tanh trunc".split(" ", -1)) {
      add(name, 1, Primitive.valueOf(name.toUpperCase(Locale.ROOT)));
    }
    add("fabs", 1, Primitive.ABS);
    add("fmod", 2, Primitive.FMOD);
    add("pow", 2, Primitive.POW);
    add("fma", 3, Primitive.FMA);
    ALL.put("rsqrt", new Builtin(1, x -> x.get(0).literal(1).over(x.get(0).apply(Primitive.SQRT))));
    ALL.put("fmax", new Builtin(2, x -> extreme(x.get(0), x.get(1), /* larger= */ true)));
    ALL.put("fmin", new Builtin(2, x -> extreme(x.get(0), x.get(1), /* larger= */ false)));
  }

  static Optional<Builtin> named(String name) {
    return Optional.ofNullable(ALL.get(name));
  }

  /** Refuses a builtin's name for anything else. */
  static void refuse(Span name) {
    if (ALL.containsKey(name.text()) || name.text().matches("min|max")) {
      throw name.error(
          ErrorCode.REDEFINED_BUILTIN,
          "%s is a built-in function; choose another name".formatted(name));
    }
  }

  private static void add(String name, int arity, Primitive primitive) {
    ALL.put(
        name,
        new Builtin(
            arity, x -> x.get(0).apply(primitive, x.subList(1, arity).toArray(Expr[]::new))));
  }

  /** The larger or the smaller of the two, where a NaN gives way to a number. */
  private static Expr extreme(Expr a, Expr b, boolean larger) {
    if (a instanceof Expr.Literal && !(b instanceof Expr.Literal)) {
      return extreme(b, a, larger);
    }
    Expr wins = larger ? b.apply(Primitive.LESS, a) : a.apply(Primitive.LESS, b);
    return (b instanceof Expr.Literal
            ? wins
            : wins.apply(Primitive.OR, b.apply(Primitive.NOT_EQUAL, b)))
        .select(a, b);
  }
}
