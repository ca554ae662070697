package dev.rowmajor.kernels.lang;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.runtime.Programs;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the range of each index of a statement, and checks its reads against them. */
final class RangeInference {
  /** A subscript that is linear in the indices, and the length of the axis that it reads. */
  private record Subscript(Linear linear, Count length) {}

  private static final Range INT32 =
      new Range(Count.of(Integer.MIN_VALUE), Count.of(Integer.MAX_VALUE));

  private final Statement statement;
  private final Sizes sizes;
  private final Map<String, Shape> shapes;
  private final Map<String, Range> ranges = new HashMap<>();

  private RangeInference(Statement statement, Sizes sizes, Map<String, Shape> shapes) {
    this.statement = statement;
    this.sizes = sizes;
    this.shapes = shapes;
  }

  /**
   * Gives each index its range.
   *
   * @param shapes those of the tensors that have values
   * @param target the target's shape, if a type or an earlier statement has fixed it
   */
  static Loops infer(
      Statement statement, Sizes sizes, Map<String, Shape> shapes, Optional<Shape> target) {
    RangeInference inference = new RangeInference(statement, sizes, shapes);
    statement.value().all(Term.Variable.class).stream()
        .filter(name -> !name.isIndex())
        .forEach(sizes::size);
    inference.resolve(target);
    Loops loops = new Loops(statement, sizes, inference.ranges);
    inference.checkRanges(loops);
    if (!loops.volume(statement.looped()).equals(Count.ZERO)) {
      inference.checkReads();
    }
    return loops;
  }

  private void resolve(Optional<Shape> target) {
    statement
        .bounds()
        .forEach(
            (index, given) -> ranges.put(index, new Range(bound(given.from()), bound(given.to()))));
    List<Subscript> subscripts =
        Stream.concat(Stream.of(statement.value()), statement.witnesses().stream())
            .flatMap(term -> term.all(Term.Read.class).stream())
            .flatMap(read -> linearSubscripts(read).stream())
            .toList();
    while (ranges.size() < statement.indices().size()) {
      Map<String, Range> offers = new HashMap<>();
      for (Subscript subscript : subscripts) {
        List<String> open = unresolved(subscript.linear().coefficients().keySet());
        if (open.size() == 1) {
          offers.merge(
              open.get(0),
              subscript.linear().offer(open.get(0), subscript.length(), ranges),
              Range::intersect);
        }
      }
      if (offers.isEmpty() && target.isPresent()) {
        // Only as a last resort, or a longer operand would be cut short without an error.
        for (String index : unresolved(statement.left())) {
          int length = target.get().dim(statement.left().indexOf(index));
          offers.put(index, new Range(Count.ZERO, Count.ofLength(length)));
        }
      }
      if (offers.isEmpty()) {
        String index = unresolved(statement.indices().keySet()).get(0);
        throw statement
            .place(index)
            .error(
                ErrorCode.UNRESOLVED_INDEX,
                "%1$s is not declared, so it is an index, but no subscript gives it a range; declare it as an input, or add 'where %1$s in 0:N'"
                    .formatted(index));
      }
      ranges.putAll(offers);
    }
  }

  private List<String> unresolved(Collection<String> indices) {
    return indices.stream().filter(index -> !ranges.containsKey(index)).toList();
  }

  private Count bound(Term bound) {
    for (Term.Read scalar : bound.all(Term.Read.class)) {
      if (sizes.linear(scalar).isEmpty()) {
        throw scalar
            .span()
            .error(
                ErrorCode.INVALID_RANGE,
                scalar.tensor() + " sets a range, so it must be a constant and not a column");
      }
    }
    return sizes
        .linear(bound)
        .orElseThrow(
            () -> bound.span().error(ErrorCode.DIVISION_BY_ZERO, "this bound divides by zero"))
        .constant();
  }

  private List<Subscript> linearSubscripts(Term.Read read) {
    Shape shape = Objects.requireNonNull(shapes.get(read.tensor()));
    List<Subscript> linear = new ArrayList<>();
    for (int axis = 0; axis < shape.rank(); axis++) {
      Count length = Count.ofLength(shape.dim(axis));
      sizes
          .linear(read.parts().get(axis))
          .ifPresent(form -> linear.add(new Subscript(form, length)));
    }
    return linear;
  }

  private void checkRanges(Loops loops) {
    for (String index : statement.looped()) {
      Range range = loops.range(index);
      if (statement.left().contains(index)
          && range.from().isKnown()
          && !range.from().equals(Count.ZERO)) {
        throw statement
            .place(index)
            .error(
                ErrorCode.INVALID_RANGE,
                "a left-hand range must start at 0, but that of %s starts at %s"
                    .formatted(index, range.from()));
      }
      boolean outside = range.from().isBelow(INT32.from()) || INT32.to().isBelow(range.to());
      if ((outside && !range.length().equals(Count.ZERO))
          || Count.of(Shape.MAX_SIZE).isBelow(range.length())) {
        throw statement
            .place(index)
            .error(
                ErrorCode.LIMIT_EXCEEDED,
                "%s has the range %s, but an index is an int32 with at most %s values"
                    .formatted(index, range, Shape.MAX_SIZE));
      }
    }
    long values = Programs.MAX_BUFFER_BYTES / statement.type().bytes();
    limit(loops, statement.left(), values, "may hold %s values, but would have %s");
    limit(
        loops,
        statement.reduced(),
        Shape.MAX_SIZE,
        "may fold %s terms into a value, but would fold %s");
    limit(loops, statement.looped(), Limits.STEPS, "may take %s steps a row, but would take %s");
  }

  private void limit(Loops loops, List<String> indices, long limit, String problem) {
    // An empty or unknown range does not excuse the others.
    Count volume =
        indices.stream()
            .map(index -> loops.range(index).length())
            .filter(Count.ONE::isBelow)
            .reduce(Count.ONE, Count::times);
    if (Count.of(limit).isBelow(volume)) {
      throw statement
          .target()
          .error(
              ErrorCode.LIMIT_EXCEEDED,
              statement.target() + " " + problem.formatted(limit, volume));
    }
  }

  private void checkReads() {
    for (Term term : statement.value().all(/* withBranches= */ false)) {
      List<Subscript> subscripts =
          term instanceof Term.Read read ? linearSubscripts(read) : List.of();
      for (int axis = 0;
          subscripts.size() == term.parts().size() && axis < subscripts.size();
          axis++) {
        Subscript subscript = subscripts.get(axis);
        if (subscript.linear().leaves(subscript.length(), ranges)) {
          Range reach = subscript.linear().reach(ranges);
          throw term.parts()
              .get(axis)
              .span()
              .error(
                  ErrorCode.OUT_OF_RANGE,
                  "this subscript runs from %s to %s, but the axis has %s values"
                      .formatted(reach.from(), reach.last(), subscript.length()));
        }
      }
    }
  }
}
