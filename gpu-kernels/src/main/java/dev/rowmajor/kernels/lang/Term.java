package dev.rowmajor.kernels.lang;

import dev.rowmajor.kernels.loop.Primitive;
import dev.rowmajor.kernels.tensor.ElementType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * An expression with its names resolved, its type known and its conversions spelled out. Each use
 * of a binding is the same term.
 */
sealed interface Term {
  ElementType type();

  Span span();

  default List<Term> parts() {
    return List.of();
  }

  /** A float32 constant keeps all its digits, for the case that it meets a float64. */
  record Numeral(ElementType type, Span span, double value) implements Term {}

  /** An index or a size. */
  record Variable(Span span, boolean isIndex) implements Term {
    @Override
    public ElementType type() {
      return ElementType.INT32;
    }

    String name() {
      return span.text();
    }
  }

  /** An element of a tensor, whose parts are its subscripts. */
  record Read(ElementType type, Span span, String tensor, List<Term> parts) implements Term {}

  record Conversion(ElementType type, Span span, List<Term> parts) implements Term {}

  record Operation(ElementType type, Span span, Primitive primitive, List<Term> parts)
      implements Term {
    boolean dividesIntegers() {
      return type.isInteger()
          && (primitive == Primitive.DIVIDE || primitive == Primitive.REMAINDER);
    }
  }

  record Application(ElementType type, Span span, Builtin builtin, List<Term> parts)
      implements Term {}

  /** A condition and two branches, of which only one is needed. It stands for && and || too. */
  record Choice(ElementType type, Span span, List<Term> parts) implements Term {}

  /** This term and those under it, once for each use, without the branches of choices if asked. */
  default List<Term> all(boolean withBranches) {
    List<Term> found = new ArrayList<>(List.of(this));
    for (int next = 0; next < found.size(); next++) {
      List<Term> parts = found.get(next).parts();
      found.addAll(
          found.get(next) instanceof Choice && !withBranches ? parts.subList(0, 1) : parts);
    }
    return found;
  }

  default <T extends Term> List<T> all(Class<T> kind) {
    return all(/* withBranches= */ true).stream().filter(kind::isInstance).map(kind::cast).toList();
  }

  /** The indices that it uses, in the order they are written. */
  default List<String> indices() {
    return all(Variable.class).stream()
        .filter(Variable::isIndex)
        .sorted(Comparator.comparingInt(index -> index.span().start()))
        .map(Variable::name)
        .distinct()
        .toList();
  }

  /** The indices that are a read's subscripts, if each is nothing but an index. */
  static Optional<List<String>> plainSubscripts(Read read) {
    return read.parts().stream().allMatch(part -> part instanceof Variable index && index.isIndex())
        ? Optional.of(read.parts().stream().map(part -> part.span().text()).toList())
        : Optional.empty();
  }
}
