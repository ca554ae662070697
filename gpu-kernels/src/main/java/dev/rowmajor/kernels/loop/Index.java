package dev.rowmajor.kernels.loop;

import dev.rowmajor.kernels.tensor.ElementType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A subscript or an address: an offset, plus each axis times its stride, plus int32 terms that are
 * not linear. The arithmetic wraps, which is harmless wherever the whole lies inside a tensor.
 */
public record Index(int offset, Map<Axis, Integer> strides, List<Expr> terms) {
  public static final Index ZERO = new Index(0, Map.of(), List.of());

  public Index {
    // The order decides that of the generated source, and so must not vary.
    strides = Collections.unmodifiableMap(new LinkedHashMap<>(strides));
    terms = List.copyOf(terms);
  }

  public static Index of(Axis axis) {
    return new Index(0, Map.of(axis, 1), List.of());
  }

  public static List<Index> of(List<Axis> axes) {
    return axes.stream().map(Index::of).toList();
  }

  /** An integer, moved to the nearest position in an axis of {@code length} if it is outside. */
  public static Index clamped(Expr integer, int length) {
    Expr last = new Expr.Size(length - 1).cast(integer.type());
    Expr inside = integer.apply(Primitive.MAX, integer.literal(0)).apply(Primitive.MIN, last);
    return new Index(0, Map.of(), List.of(inside.cast(ElementType.INT32)));
  }

  public int stride(Axis axis) {
    return strides.getOrDefault(axis, 0);
  }

  public Index plus(int distance) {
    return new Index(offset + distance, strides, terms);
  }

  public Index plus(Index other) {
    Map<Axis, Integer> sum = new LinkedHashMap<>(strides);
    other.strides.forEach((axis, stride) -> sum.merge(axis, stride, Integer::sum));
    return new Index(
        offset + other.offset, sum, Stream.concat(terms.stream(), other.terms.stream()).toList());
  }

  public Index times(int factor) {
    Map<Axis, Integer> scaled = new LinkedHashMap<>(strides);
    scaled.replaceAll((axis, stride) -> stride * factor);
    return new Index(
        offset * factor, scaled, terms.stream().map(term -> scale(term, factor)).toList());
  }

  /** This index with {@code axis} at this stride, and without the {@code replaced} axes. */
  Index with(Axis axis, int stride, Axis... replaced) {
    Map<Axis, Integer> changed = new LinkedHashMap<>(strides);
    List.of(replaced).forEach(changed::remove);
    changed.put(axis, stride);
    return new Index(offset, changed, terms);
  }

  /** The index as an int32. */
  public Expr value() {
    List<Expr> parts = new ArrayList<>(terms);
    strides.forEach((axis, stride) -> parts.add(scale(new Expr.Position(axis), stride)));
    if (offset != 0 || parts.isEmpty()) {
      parts.add(new Expr.Size(offset));
    }
    return parts.stream().reduce(Expr::plus).orElseThrow();
  }

  private static Expr scale(Expr term, int factor) {
    return factor == 1 ? term : term.times(new Expr.Size(factor));
  }
}
