package dev.rowmajor.kernels.lang;

import dev.rowmajor.kernels.loop.Axis;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** A statement with the range of each of its indices. */
record Loops(Statement statement, Sizes sizes, Map<String, Range> ranges) {
  Range range(String index) {
    return Objects.requireNonNull(ranges.get(index));
  }

  Count volume(List<String> indices) {
    return indices.stream().map(index -> range(index).length()).reduce(Count.ONE, Count::times);
  }

  /** The lengths of some indices' ranges, which are free where they are not known. */
  Shape shape(List<String> indices) {
    return new Shape(indices.stream().map(this::length).toList());
  }

  /** One new axis for each index. */
  List<Axis> axes(List<String> indices) {
    return indices.stream().map(index -> new Axis(length(index))).toList();
  }

  /** Each index's value, given its position in its range. */
  Map<String, Index> values(List<String> indices, List<Index> positions) {
    Map<String, Index> values = new HashMap<>();
    for (String index : indices) {
      values.put(index, positions.get(values.size()).plus(range(index).from().wrapped()));
    }
    return values;
  }

  /** The indices of a read that takes each of its tensor's values once, if it does. */
  Optional<List<String>> wholeRead(Term.Read read, Shape shape) {
    return Term.plainSubscripts(read)
        .filter(indices -> Set.copyOf(indices).size() == indices.size())
        .filter(
            indices -> indices.stream().allMatch(index -> range(index).from().equals(Count.ZERO)))
        .filter(indices -> shape(indices).equals(shape));
  }

  /** About how many operations it takes, with 1 for each unknown length. */
  double operations() {
    long arithmetic =
        statement.value().all(/* withBranches= */ true).stream()
            .filter(term -> term instanceof Term.Operation || term instanceof Term.Application)
            .count();
    return statement.looped().stream()
        .mapToDouble(index -> Math.abs(length(index)))
        .reduce(1.0 + (double) arithmetic, (left, right) -> left * right);
  }

  private int length(String index) {
    Count length = range(index).length();
    return length.isKnown() ? length.wrapped() : Shape.FREE;
  }
}
