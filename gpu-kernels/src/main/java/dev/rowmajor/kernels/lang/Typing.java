package dev.rowmajor.kernels.lang;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.loop.Primitive;
import dev.rowmajor.kernels.tensor.ElementType;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The language's rules for the types of operators, functions and literals. */
final class Typing {
  private static final Map<String, Primitive> OPERATORS =
      Map.of(
          "+", Primitive.ADD,
          "-", Primitive.SUBTRACT,
          "*", Primitive.MULTIPLY,
          "/", Primitive.DIVIDE,
          "%", Primitive.REMAINDER,
          "<", Primitive.LESS,
          "<=", Primitive.LESS_EQUAL,
          "==", Primitive.EQUAL,
          "!=", Primitive.NOT_EQUAL);

  private Typing() {}

  /** A number as it is written, with the minus that may stand before it. */
  static Term numeral(Span digits, Span span, boolean negative) {
    double value = (negative ? -1 : 1) * Double.parseDouble(digits.text());
    return digits.text().matches("\\d+")
        ? new Term.Numeral(ElementType.INT32, span, whole(span, value))
        : new Term.Numeral(ElementType.FLOAT32, span, value);
  }

  private static int whole(Span span, double value) {
    if (value < Integer.MIN_VALUE || value > Integer.MAX_VALUE) {
      throw span.error(ErrorCode.LIMIT_EXCEEDED, "a whole number must fit in an int32");
    }
    return (int) value;
  }

  static Term operator(String symbol, Span span, List<Term> parts) {
    Term first = parts.get(0);
    Term last = parts.get(parts.size() - 1);
    return switch (symbol) {
      case "?" -> choice(span, first, parts.get(1), last);
      case "&&" ->
          choice(span, first, condition(last), new Term.Numeral(ElementType.BOOL, span, 0));
      case "||" ->
          choice(span, first, new Term.Numeral(ElementType.BOOL, span, 1), condition(last));
      case "!" ->
          new Term.Operation(ElementType.BOOL, span, Primitive.NOT, List.of(condition(first)));
      case ">" -> arithmetic(Primitive.LESS, span, List.of(last, first));
      case ">=" -> arithmetic(Primitive.LESS_EQUAL, span, List.of(last, first));
      default ->
          arithmetic(
              parts.size() == 1 ? Primitive.NEGATE : Objects.requireNonNull(OPERATORS.get(symbol)),
              span,
              parts);
    };
  }

  static Term arithmetic(Primitive primitive, Span span, List<Term> parts) {
    ElementType type = widest(parts, ElementType.INT32);
    if (primitive == Primitive.REMAINDER && type.isFloat()) {
      throw span.error(ErrorCode.TYPE_MISMATCH, "% takes only integers; use fmod for floats");
    }
    return new Term.Operation(
        primitive.compares() ? ElementType.BOOL : type, span, primitive, widen(parts, type));
  }

  static Term application(Builtin builtin, Span span, List<Term> parts) {
    ElementType type = widest(parts, ElementType.FLOAT32);
    return new Term.Application(type, span, builtin, widen(parts, type));
  }

  static Term integer(Term term, String role) {
    if (!term.type().isInteger()) {
      throw term.span()
          .error(
              ErrorCode.TYPE_MISMATCH,
              "%s must be an integer, but is %s".formatted(role, term.type()));
    }
    return term;
  }

  /** A term as a type that is no narrower than its own. */
  static Term widen(Term term, ElementType type) {
    if (term.type() == type) {
      return term;
    }
    return term instanceof Term.Numeral numeral
        ? new Term.Numeral(type, term.span(), numeral.value())
        : new Term.Conversion(type, term.span(), List.of(term));
  }

  private static List<Term> widen(List<Term> terms, ElementType type) {
    return terms.stream().map(term -> widen(term, type)).toList();
  }

  private static Term choice(Span span, Term condition, Term then, Term otherwise) {
    ElementType type = then.type().wider(otherwise.type());
    return new Term.Choice(
        type, span, List.of(condition(condition), widen(then, type), widen(otherwise, type)));
  }

  private static Term condition(Term term) {
    if (term.type() != ElementType.BOOL) {
      throw term.span()
          .error(
              ErrorCode.TYPE_MISMATCH,
              "a condition must be bool, but is %s; compare it with something"
                  .formatted(term.type()));
    }
    return term;
  }

  private static ElementType widest(List<Term> terms, ElementType atLeast) {
    return terms.stream().map(Term::type).reduce(atLeast, ElementType::wider);
  }
}
