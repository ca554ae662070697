package dev.rowmajor.kernels.lang;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.Composite;
import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.loop.Operand;
import dev.rowmajor.kernels.loop.Primitive;
import dev.rowmajor.kernels.tensor.ElementType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongFunction;

/**
 * Writes a statement's terms as index expressions, which cannot fail: a subscript that may stray is
 * clamped, and a zero divisor becomes 1. {@link #hazards} tells where that happened.
 */
final class Translator {
  /**
   * Something that can go wrong.
   *
   * @param offender as a {@link Composite.Check} wants it, but for one point of the statement
   */
  record Hazard(Expr offender, LongFunction<KernelException> complaint) {}

  private static final Expr TRUE = new Expr.Literal(ElementType.BOOL, 1);
  private static final Expr PASSED = new Expr.Literal(ElementType.INT64, Double.POSITIVE_INFINITY);

  private final Loops loops;
  private final Map<String, Index> indices;
  private final Function<String, Operand> tensors;
  private final IdentityHashMap<Term, Expr> known = new IdentityHashMap<>();

  Translator(Loops loops, Map<String, Index> indices, Function<String, Operand> tensors) {
    this.loops = loops;
    this.indices = indices;
    this.tensors = tensors;
  }

  /** Takes a term's value from elsewhere. */
  void bind(Term term, Expr value) {
    known.put(term, value);
  }

  Expr value(Term term) {
    Expr value = known.get(term);
    if (value == null) {
      value = translate(term);
      known.put(term, value);
    }
    return value;
  }

  /** All that can go wrong in a term, in the order of evaluation. */
  List<Hazard> hazards(Term term) {
    List<Hazard> found = new ArrayList<>();
    collect(term, TRUE, Collections.newSetFromMap(new IdentityHashMap<>()), found);
    return found;
  }

  private Expr translate(Term term) {
    if (term instanceof Term.Numeral numeral) {
      double value = numeral.value();
      return new Expr.Literal(
          term.type(), term.type() == ElementType.FLOAT32 ? (float) value : value);
    } else if (term instanceof Term.Variable name) {
      return name.isIndex()
          ? index(name.name()).value()
          : new Expr.Size(loops.sizes().size(name).wrapped());
    } else if (term instanceof Term.Read read) {
      return read(read);
    }
    List<Expr> parts = new ArrayList<>();
    for (Term part : term.parts()) {
      parts.add(value(part));
    }
    Expr first = parts.get(0);
    if (term instanceof Term.Application application) {
      return application.builtin().formula().apply(parts);
    } else if (term instanceof Term.Operation operation) {
      if (mayDivideByZero(term)) {
        parts.set(1, parts.get(1).ifEqual(first.literal(0), first.literal(1), parts.get(1)));
      }
      return first.apply(
          operation.primitive(), parts.subList(1, parts.size()).toArray(Expr[]::new));
    }
    return term instanceof Term.Choice
        ? choose(first, parts.get(1), parts.get(2))
        : first.cast(term.type());
  }

  /** Vectors of bools have logic, but no selection. */
  private static Expr choose(Expr condition, Expr then, Expr otherwise) {
    if (then.type() != ElementType.BOOL) {
      return condition.select(then, otherwise);
    } else if (then.equals(TRUE)) {
      return condition.apply(Primitive.OR, otherwise);
    }
    Expr first = condition.apply(Primitive.AND, then);
    return otherwise instanceof Expr.Literal literal && literal.value() == 0
        ? first
        : first.apply(Primitive.OR, condition.apply(Primitive.NOT).apply(Primitive.AND, otherwise));
  }

  private Expr read(Term.Read read) {
    Operand tensor = tensors.apply(read.tensor());
    if (tensor.shape().size() == 0) {
      return new Expr.Literal(read.type(), 0);
    }
    List<Index> at = new ArrayList<>();
    for (Term subscript : read.parts()) {
      int length = tensor.shape().dim(at.size());
      at.add(
          safe(subscript, length)
              .map(this::index)
              .orElseGet(() -> Index.clamped(value(subscript), length)));
    }
    return tensor.at(at);
  }

  private Optional<Linear> safe(Term subscript, int length) {
    return loops
        .sizes()
        .linear(subscript)
        .filter(form -> !form.leaves(Count.of(length), loops.ranges()));
  }

  private Index index(Linear linear) {
    Index sum = Index.ZERO.plus(linear.constant().wrapped());
    for (Map.Entry<String, Count> term : linear.coefficients().entrySet()) {
      sum = sum.plus(index(term.getKey()).times(term.getValue().wrapped()));
    }
    return sum;
  }

  private Index index(String name) {
    return Objects.requireNonNull(indices.get(name));
  }

  private boolean mayDivideByZero(Term term) {
    return term instanceof Term.Operation operation
        && operation.dividesIntegers()
        && loops
            .sizes()
            .linear(term.parts().get(1))
            .filter(
                divisor ->
                    divisor.coefficients().isEmpty() && !divisor.constant().equals(Count.ZERO))
            .isEmpty();
  }

  /** Finds the hazards of a term that is needed where {@code guard} holds. */
  private void collect(Term term, Expr guard, Set<Term> seen, List<Hazard> found) {
    if (!seen.add(term)) {
      return;
    }
    List<Term> parts = term.parts();
    for (int position = 0; position < parts.size(); position++) {
      if (term instanceof Term.Choice && position > 0) {
        Expr condition = value(parts.get(0));
        Set<Term> seenInBranch = Collections.newSetFromMap(new IdentityHashMap<>());
        seenInBranch.addAll(seen);
        Expr taken = position == 1 ? condition : condition.apply(Primitive.NOT);
        collect(parts.get(position), guard.apply(Primitive.AND, taken), seenInBranch, found);
      } else {
        collect(parts.get(position), guard, seen, found);
      }
    }
    if (mayDivideByZero(term)) {
      Expr divisor = value(parts.get(1));
      found.add(
          new Hazard(
              guard
                  .apply(Primitive.AND, divisor.apply(Primitive.EQUAL, divisor.literal(0)))
                  .select(PASSED.literal(0), PASSED),
              zero ->
                  term.span().error(ErrorCode.DIVISION_BY_ZERO, "an integer is divided by zero")));
    }
    for (int axis = 0; term instanceof Term.Read read && axis < parts.size(); axis++) {
      int length = tensors.apply(read.tensor()).shape().dim(axis);
      if (safe(parts.get(axis), length).isEmpty()) {
        found.add(strays(read.tensor(), parts.get(axis), length, guard));
      }
    }
  }

  private Hazard strays(String tensor, Term subscript, int length, Expr guard) {
    Expr at = value(subscript).cast(ElementType.INT64);
    Expr outside =
        at.apply(Primitive.LESS, at.literal(0))
            .apply(
                Primitive.OR,
                new Expr.Size(length).cast(ElementType.INT64).apply(Primitive.LESS_EQUAL, at));
    // The greatest int64 means that all is well, so it is reported as its neighbour, "or more".
    Expr offender = at.apply(Primitive.MIN, PASSED.plus(-1));
    return new Hazard(
        guard.apply(Primitive.AND, outside).select(offender, PASSED),
        value ->
            subscript
                .span()
                .error(
                    ErrorCode.OUT_OF_RANGE,
                    "this subscript is %s, but that axis of %s has %s values"
                        .formatted(Composite.Check.show(value), tensor, length)));
  }
}
