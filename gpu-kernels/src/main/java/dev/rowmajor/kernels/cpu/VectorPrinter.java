package dev.rowmajor.kernels.cpu;

import static dev.rowmajor.kernels.cpu.JavaDialect.JAVA;

import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Listing;
import dev.rowmajor.kernels.loop.Primitive;
import dev.rowmajor.kernels.loop.ScalarPrinter;
import dev.rowmajor.kernels.tensor.ElementType;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;

/** Prints expressions as Vector API statements on the species {@code S}, within one block. */
final class VectorPrinter {
  private static final Set<Primitive> VECTOR_FORMS =
      EnumSet.of(
          Primitive.NEGATE,
          Primitive.ADD,
          Primitive.SUBTRACT,
          Primitive.MULTIPLY,
          Primitive.DIVIDE,
          Primitive.MAX,
          Primitive.MIN,
          Primitive.LESS,
          Primitive.LESS_EQUAL,
          Primitive.EQUAL,
          Primitive.NOT_EQUAL,
          Primitive.AND,
          Primitive.OR,
          Primitive.NOT,
          Primitive.ABS,
          Primitive.SQRT,
          Primitive.FMA,
          Primitive.POWER_OF_TWO);

  private final Listing listing;
  private final ScalarPrinter scalars;
  private final Predicate<Expr> differsByLane;
  private final int ahead;
  private final IdentityHashMap<Expr, String> names = new IdentityHashMap<>();

  /**
   * Whatever is the same in all lanes is left to {@code scalars}, and then broadcast.
   *
   * @param ahead how many values past their addresses the loads start
   */
  VectorPrinter(Listing listing, ScalarPrinter scalars, Predicate<Expr> differsByLane, int ahead) {
    this.ahead = ahead;
    this.listing = listing;
    this.scalars = scalars;
    this.differsByLane = differsByLane;
  }

  /** Whether an operation has a vector form, given that its children have. */
  static boolean canPrint(Expr node) {
    return node instanceof Expr.Select
        ? node.type().isFloat()
        : node instanceof Expr.Apply apply
            && VECTOR_FORMS.contains(apply.primitive())
            && !apply.arguments().get(0).type().isInteger();
  }

  static String vectorType(ElementType type) {
    return type == ElementType.FLOAT32 ? "FloatVector" : "DoubleVector";
  }

  /** The start of a class body that uses vectors. */
  static String preamble(VectorUnit unit, ElementType type) {
    return """
        import jdk.incubator.vector.*;
        static final VectorSpecies S = %s.SPECIES_%s;
        static final Class V = S.vectorType();
        """
        .formatted(vectorType(type), unit.bits());
  }

  /**
   * Declares a vector or a mask. A mask's cast is for Janino, which misses covariant return types.
   */
  static String declare(Listing listing, ElementType type, String value) {
    return type == ElementType.BOOL
        ? listing.declare("VectorMask", "(VectorMask) " + value)
        : listing.declare(vectorType(type), exact(type, value));
  }

  static String broadcast(ElementType type, String scalar) {
    return vectorType(type) + ".broadcast(S, " + scalar + ")";
  }

  static String load(ElementType type, String array, String position) {
    return vectorType(type) + ".fromArray(S, " + array + ", " + position + ")";
  }

  /**
   * Tells C2 a vector's own class, which Java code may not name. Otherwise it goes by the profiles
   * of the API's methods, and in a JVM where those came out thin it boxes vectors, at half the
   * speed.
   */
  static String exact(ElementType type, String vector) {
    return "(" + vectorType(type) + ") V.cast(" + vector + ")";
  }

  static String apply(Primitive primitive, List<String> arguments) {
    String first = arguments.get(0);
    String method =
        switch (primitive) {
          case NEGATE -> "neg";
          case SUBTRACT -> "sub";
          case MULTIPLY -> "mul";
          case DIVIDE -> "div";
          case LESS -> "lt";
          case EQUAL -> "eq";
          default -> primitive.name().toLowerCase(Locale.ROOT);
        };
    if (primitive == Primitive.LESS_EQUAL || primitive == Primitive.NOT_EQUAL) {
      return "%s.compare(VectorOperators.%s, %s)"
          .formatted(first, primitive == Primitive.LESS_EQUAL ? "LE" : "NE", arguments.get(1));
    }
    return first
        + "."
        + method
        + "("
        + String.join(", ", arguments.subList(1, arguments.size()))
        + ")";
  }

  void bind(Expr node, String variable) {
    names.put(node, variable);
  }

  /** Prints what it takes to compute {@code expr}, and gives the variable that holds it. */
  String value(Expr expr) {
    String name = names.get(expr);
    if (name == null) {
      name = declare(listing, expr.type(), formula(expr));
      names.put(expr, name);
    }
    return name;
  }

  private String formula(Expr expr) {
    if (!differsByLane.test(expr)) {
      String scalar = scalars.value(expr);
      return expr.type() == ElementType.BOOL
          ? "S.maskAll(" + scalar + ")"
          : broadcast(expr.type(), scalar);
    } else if (expr instanceof Expr.Load load) {
      int operand = load.operand();
      return load(
          load.type(),
          "a" + operand,
          "o" + operand + " + " + scalars.address(load) + (ahead == 0 ? "" : " + " + ahead));
    } else if (expr instanceof Expr.Select select) {
      return "%s.blend(%s, %s)"
          .formatted(value(select.otherwise()), value(select.then()), value(select.condition()));
    }
    Expr.Apply apply = (Expr.Apply) expr;
    List<String> arguments = apply.arguments().stream().map(this::value).toList();
    if (apply.primitive() == Primitive.MAX && apply.arguments().get(1) instanceof Expr.Literal) {
      // Two instructions, where a maximum that looks for NaN on both sides takes six on x86.
      return "%1$s.blend(%2$s, %1$s.compare(VectorOperators.LE, %2$s))"
          .formatted(arguments.get(0), arguments.get(1));
    }
    return apply.primitive() == Primitive.POWER_OF_TWO
        ? powerOfTwo(expr.type(), arguments.get(0))
        : apply(apply.primitive(), arguments);
  }

  /** The sum has the biased exponent in its low bits, and the shift moves them into place. */
  private static String powerOfTwo(ElementType type, String exponent) {
    boolean single = type == ElementType.FLOAT32;
    return "%s.add(%s).reinterpretAs%s().lanewise(VectorOperators.LSHL, %s).reinterpretAs%s()"
        .formatted(
            exponent,
            JAVA.literal(type, Polynomials.roundingShift(type) + (single ? 127 : 1023)),
            single ? "Ints" : "Longs",
            single ? "23" : "52L",
            single ? "Floats" : "Doubles");
  }
}
