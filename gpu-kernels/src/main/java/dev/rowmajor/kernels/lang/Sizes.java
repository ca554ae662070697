package dev.rowmajor.kernels.lang;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.loop.ReferenceEvaluator;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The values of a call's size names and fixed scalars, and of the expressions made of them. */
final class Sizes {
  private final Map<String, Count> lengths = new HashMap<>();
  private final Map<String, Count> scalars = new HashMap<>();

  void fixScalar(String input, long value) {
    scalars.put(input, Count.of(value));
  }

  /** What a dim is known to be so far. A size that only outputs have is absent at first. */
  Optional<Count> length(Span dim) {
    return Character.isDigit(dim.text().charAt(0))
        ? Optional.of(Count.of((long) Double.parseDouble(dim.text())))
        : Optional.ofNullable(lengths.get(dim.text()));
  }

  /** Matches a shape with a declaration's dims, and learns the sizes that it settles. */
  void unify(Syntax.Declaration declared, Shape shape, Function<Span, Span> place) {
    for (int axis = 0; axis < shape.rank(); axis++) {
      Span dim = declared.dims().get(axis);
      Count given = Count.ofLength(shape.dim(axis));
      Count known = length(dim).orElse(Count.UNKNOWN);
      if (!known.isKnown()) {
        lengths.put(dim.text(), given);
      } else if (given.isKnown() && !given.equals(known)) {
        String wanted = dim.text().equals(known.toString()) ? "" + dim : dim + " = " + known;
        throw place
            .apply(dim)
            .error(
                ErrorCode.SHAPE_MISMATCH,
                "%s is %s, but its axis %s must have the length %s"
                    .formatted(declared.name(), shape, axis, wanted));
      }
    }
  }

  /** The shape that a declaration has, as far as its sizes are known. */
  Shape shape(Syntax.Declaration declared) {
    return new Shape(
        declared.dims().stream()
            .map(dim -> length(dim).filter(Count::isKnown).map(Count::wrapped).orElse(Shape.FREE))
            .toList());
  }

  Count size(Term.Variable name) {
    return length(name.span())
        .orElseThrow(
            () ->
                name.span()
                    .error(
                        ErrorCode.INVALID_RANGE,
                        "no input and no earlier statement gives the size " + name.name()));
  }

  /** An integer term as a linear function of the indices, if it is one. */
  Optional<Linear> linear(Term term) {
    if (!term.type().isInteger()) {
      return Optional.empty();
    } else if (term instanceof Term.Numeral numeral) {
      return Optional.of(Linear.of(Count.of((long) numeral.value())));
    } else if (term instanceof Term.Variable name) {
      return Optional.of(
          name.isIndex()
              ? new Linear(Count.ZERO, Map.of(name.name(), Count.ONE))
              : Linear.of(size(name)));
    } else if (term instanceof Term.Read read) {
      return Optional.ofNullable(scalars.get(read.tensor())).map(Linear::of);
    }
    List<Linear> parts = new ArrayList<>();
    for (Term part : term.parts()) {
      Optional<Linear> linear = linear(part);
      if (linear.isEmpty()) {
        return linear;
      }
      parts.add(linear.get());
    }
    return parts.stream().allMatch(part -> part.coefficients().isEmpty())
        ? evaluate(term, parts.stream().map(Linear::constant).toList()).map(Linear::of)
        : combine(term, parts.get(0), parts.get(parts.size() - 1));
  }

  /** Computes as a kernel would, so that integers wrap. A zero divisor gives nothing. */
  private static Optional<Count> evaluate(Term term, List<Count> parts) {
    if (!parts.stream().allMatch(Count::isKnown)) {
      return Optional.of(Count.UNKNOWN);
    }
    Long[] values =
        parts.stream().map(part -> part.value().orElseThrow().longValue()).toArray(Long[]::new);
    if (!(term instanceof Term.Operation operation)) {
      return Optional.of(
          Count.of(term.type() == ElementType.INT32 ? values[0].intValue() : values[0]));
    }
    return operation.dividesIntegers() && values[1] == 0
        ? Optional.empty()
        : Optional.of(
            Count.of(
                ReferenceEvaluator.apply(operation.primitive(), term.type(), values).longValue()));
  }

  private static Optional<Linear> combine(Term term, Linear left, Linear right) {
    if (!(term instanceof Term.Operation operation)) {
      return Optional.of(left);
    }
    return switch (operation.primitive()) {
      case NEGATE -> Optional.of(left.times(Count.of(-1)));
      case ADD -> Optional.of(left.plus(right));
      case SUBTRACT -> Optional.of(left.plus(right.times(Count.of(-1))));
      case MULTIPLY ->
          left.coefficients().isEmpty()
              ? Optional.of(right.times(left.constant()))
              : Optional.of(left.times(right.constant()))
                  .filter(product -> right.coefficients().isEmpty());
      default -> Optional.empty();
    };
  }
}
