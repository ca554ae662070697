package dev.rowmajor.kernels.registry;

import static java.util.stream.Collectors.joining;

import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Layout;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a kernel accepts for one input or output. Whatever it does not restrict is a wildcard.
 *
 * @param lengths the ranges that some axes' lengths must lie in
 */
public record Port(Set<ElementType> types, Set<Layout> layouts, List<Length> lengths) {
  /** Any type and any size, laid out as graphs lay them out. */
  public static final Port ANY =
      new Port(EnumSet.allOf(ElementType.class), Set.of(Layout.ROW_MAJOR), List.of());

  /** From {@code min} to {@code max} values along an axis; negative axes count from the end. */
  public record Length(int axis, int min, int max) {
    boolean holds(Shape shape) {
      return axis >= -shape.rank()
          && axis < shape.rank()
          && shape.dim(axis) >= min
          && shape.dim(axis) <= max;
    }

    @Override
    public String toString() {
      String range = max == Integer.MAX_VALUE ? min + " or more" : min + " to " + max;
      return (min == max ? min : range) + " along axis " + axis;
    }
  }

  public Port {
    types = Collections.unmodifiableSet(EnumSet.copyOf(types));
    layouts = Collections.unmodifiableSet(EnumSet.copyOf(layouts));
    lengths = List.copyOf(lengths);
  }

  /** Row-major tensors of any size that have one of these types. */
  public static Port of(ElementType type, ElementType... others) {
    return new Port(EnumSet.of(type, others), ANY.layouts, List.of());
  }

  /** The same in these layouts. With both, the kernel does not care, and gets row-major. */
  public Port in(Layout layout, Layout... others) {
    return new Port(types, EnumSet.of(layout, others), lengths);
  }

  public Port length(int axis, int min, int max) {
    return new Port(
        types,
        layouts,
        Stream.concat(lengths.stream(), Stream.of(new Length(axis, min, max))).toList());
  }

  /** How much it rules out. Of two kernels that are otherwise equal, the more specific one runs. */
  int specificity() {
    return ANY.types.size() - types.size() + lengths.size();
  }

  String typeNames() {
    return types.stream().map(ElementType::toString).collect(joining(" or "));
  }

  @Override
  public String toString() {
    List<String> parts = new ArrayList<>();
    if (!types.equals(ANY.types)) {
      parts.add(typeNames());
    }
    parts.add(layouts.stream().map(Layout::toString).collect(joining(" or ")));
    lengths.forEach(length -> parts.add(length.toString()));
    return String.join(", ", parts);
  }
}
