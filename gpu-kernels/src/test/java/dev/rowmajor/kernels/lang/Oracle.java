package dev.rowmajor.kernels.lang;

import static java.util.stream.Collectors.joining;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.DoublePredicate;
import java.util.function.Function;
import java.util.stream.DoubleStream;

/**
 * The language's arithmetic for one row, written without any of the compiler. A float is a {@link
 * Double} and any other value a {@link Long}.
 */
final class Oracle {
  /** An expression: how it is written, and what it gives. */
  record Node(String text, ElementType type, Function<Oracle, Number> value) {
    Number as(ElementType target, Oracle row) {
      return row.convert(value.apply(row), target);
    }

    boolean holds(Oracle row) {
      return value.apply(row).longValue() != 0;
    }
  }

  final Map<String, Number[]> tensors = new HashMap<>();
  final Map<String, Integer> indices = new HashMap<>();
  final Set<ErrorCode> faults = EnumSet.noneOf(ErrorCode.class);

  /** Whether no float was rounded, so that neither precision nor order could change an answer. */
  boolean exact = true;

  static Node cast(ElementType type, Node x) {
    return new Node(type + "(" + x.text() + ")", type, row -> x.as(type, row));
  }

  static Node choice(Node condition, Node a, Node b) {
    ElementType type = a.type().wider(b.type());
    return new Node(
        "(%s ? %s : %s)".formatted(condition.text(), a.text(), b.text()),
        type,
        row -> (condition.holds(row) ? a : b).as(type, row));
  }

  static Node logic(String symbol, Node a, Node b) {
    return new Node(
        "(%s %s %s)".formatted(a.text(), symbol, b.text()),
        ElementType.BOOL,
        row ->
            flag(
                symbol.equals("&&") ? a.holds(row) && b.holds(row) : a.holds(row) || b.holds(row)));
  }

  static Node not(Node x) {
    return new Node("(!" + x.text() + ")", ElementType.BOOL, row -> flag(!x.holds(row)));
  }

  static Node negate(Node x) {
    ElementType type = x.type().wider(ElementType.INT32);
    return new Node("(-" + x.text() + ")", type, row -> row.apply("-", type, 0L, x.as(type, row)));
  }

  /** An operator, a comparison, {@code min} or {@code max}. */
  static Node binary(String symbol, Node a, Node b) {
    ElementType type = a.type().wider(b.type()).wider(ElementType.INT32);
    return new Node(
        symbol.startsWith("m")
            ? "%s(%s, %s)".formatted(symbol, a.text(), b.text())
            : "(%s %s %s)".formatted(a.text(), symbol, b.text()),
        symbol.matches("[<>=!]+") ? ElementType.BOOL : type,
        row -> row.apply(symbol, type, a.as(type, row), b.as(type, row)));
  }

  static Node builtin(String name, List<Node> parts) {
    ElementType type =
        parts.stream().map(Node::type).reduce(ElementType.FLOAT32, ElementType::wider);
    return new Node(
        parts.stream().map(Node::text).collect(joining(", ", name + "(", ")")),
        type,
        row ->
            row.convert(
                builtin(
                    name, parts.stream().mapToDouble(x -> x.as(type, row).doubleValue()).toArray()),
                type));
  }

  private static double builtin(String name, double[] x) {
    return switch (name) {
      case "ceil" -> Math.ceil(x[0]);
      case "floor" -> Math.floor(x[0]);
      case "fabs" -> Math.abs(x[0]);
      case "round" -> Math.copySign(Math.floor(Math.abs(x[0]) + 0.5), x[0]);
      case "trunc" -> Math.copySign(Math.floor(Math.abs(x[0])), x[0]);
      case "fmod" -> x[0] % x[1];
      case "fma" -> x[0] * x[1] + x[2];
      case "fmin" -> DoubleStream.of(x).filter(v -> !Double.isNaN(v)).min().orElse(Double.NaN);
      default -> DoubleStream.of(x).filter(v -> !Double.isNaN(v)).max().orElse(Double.NaN);
    };
  }

  static Node read(String tensor, TensorType type, List<Node> subscripts) {
    String list = subscripts.stream().map(Node::text).collect(joining(", ", "(", ")"));
    return new Node(
        tensor + (subscripts.isEmpty() ? "" : list),
        type.element(),
        row -> {
          long position = 0;
          boolean inside = true;
          for (int axis = 0; axis < subscripts.size(); axis++) {
            long at = subscripts.get(axis).value().apply(row).longValue();
            inside &= at >= 0 && at < type.shape().dim(axis);
            position = position * type.shape().dim(axis) + at;
          }
          return inside
              ? Objects.requireNonNull(row.tensors.get(tensor))[(int) position]
              : row.convert(row.fault(ErrorCode.OUT_OF_RANGE), type.element());
        });
  }

  Number fold(String symbol, ElementType type, List<Number> terms) {
    double identity =
        switch (symbol) {
          case "+" -> 0;
          case "*" -> 1;
          case "min" -> Double.POSITIVE_INFINITY;
          default -> type == ElementType.BOOL ? 0 : Double.NEGATIVE_INFINITY;
        };
    if (type.isFloat() && !symbol.startsWith("m")) {
      // These bound every partial result, in any order.
      double[] sizes =
          terms.stream()
              .mapToDouble(x -> Math.abs(x.doubleValue()))
              .filter(x -> x > 0 && Double.isFinite(x))
              .toArray();
      for (DoublePredicate kept : List.<DoublePredicate>of(x -> x < 1, x -> x >= 1)) {
        DoubleStream some = DoubleStream.of(sizes).filter(kept);
        exact &=
            isSmall(
                symbol.equals("+") ? 2 * some.sum() : Math.pow(some.reduce(1, (x, y) -> x * y), 2));
      }
    }
    return terms.stream().reduce(convert(identity, type), (x, y) -> apply(symbol, type, x, y));
  }

  Number apply(String symbol, ElementType type, Number a, Number b) {
    boolean floats = type.isFloat();
    double x = a.doubleValue();
    double y = b.doubleValue();
    long m = a.longValue();
    long n = b.longValue();
    if (symbol.matches("[<>=!]+")) {
      boolean less = floats ? x < y : m < n;
      boolean equal = floats ? x == y : m == n;
      boolean greater = floats ? x > y : m > n;
      return flag(
          symbol.equals("!=")
              ? !equal
              : (less && symbol.contains("<"))
                  || (equal && symbol.contains("="))
                  || (greater && symbol.contains(">")));
    } else if (floats) {
      // The sign of a zero is not promised.
      exact &= !symbol.equals("/") || y != 0;
      return convert(
          switch (symbol) {
            case "+" -> x + y;
            case "-" -> x - y;
            case "*" -> x * y;
            case "/" -> x / y;
            case "min" -> Math.min(x, y);
            default -> Math.max(x, y);
          },
          type);
    }
    return convert(
        switch (symbol) {
          case "+" -> m + n;
          case "-" -> m - n;
          case "*" -> m * n;
          case "/" -> n == 0 ? fault(ErrorCode.DIVISION_BY_ZERO) : Math.floorDiv(m, n);
          case "%" -> n == 0 ? fault(ErrorCode.DIVISION_BY_ZERO) : Math.floorMod(m, n);
          case "min" -> Math.min(m, n);
          default -> Math.max(m, n);
        },
        type);
  }

  Number convert(Number value, ElementType type) {
    if (type.isFloat()) {
      double number = value.doubleValue();
      exact &= !Double.isFinite(number) || isSmall(number);
      return number;
    }
    return type == ElementType.BOOL
        ? flag(value.doubleValue() != 0)
        : type == ElementType.INT32 ? value.intValue() : value.longValue();
  }

  private static boolean isSmall(double number) {
    return Math.abs(number) < 1 << 15 && number * 256 == Math.rint(number * 256);
  }

  private long fault(ErrorCode code) {
    faults.add(code);
    return 0;
  }

  private static long flag(boolean holds) {
    return holds ? 1 : 0;
  }
}
