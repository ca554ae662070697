package dev.rowmajor.kernels.lang;

import dev.rowmajor.kernels.loop.Reducer;
import dev.rowmajor.kernels.tensor.ElementType;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A statement that has passed all checks that need no sizes.
 *
 * @param type the target's element type
 * @param reducer absent for {@code =}
 * @param keeps whether it folds into what the target holds
 * @param indices every index, with the place where it first appears
 * @param witnesses what {@code exists} lends to range inference
 */
record Statement(
    Span target,
    ElementType type,
    List<String> left,
    Optional<Reducer> reducer,
    boolean keeps,
    Term value,
    Map<String, Span> indices,
    Map<String, Bounds> bounds,
    List<Term> witnesses) {
  /** What an {@code in} clause gives an index. */
  record Bounds(Term from, Term to) {}

  /** The indices that the value is folded over. */
  List<String> reduced() {
    return value.indices().stream().filter(index -> !left.contains(index)).toList();
  }

  /** The left-hand indices and the reduced ones. */
  List<String> looped() {
    return Stream.concat(left.stream(), reduced().stream()).toList();
  }

  Span place(String index) {
    return Objects.requireNonNull(indices.get(index));
  }
}
