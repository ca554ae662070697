package dev.rowmajor.kernels.tensor;

import static java.util.stream.Collectors.joining;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** The lengths of a row-major tensor's axes. A length that only the data gives is {@link #FREE}. */
public record Shape(List<Integer> dims) implements Serializable {
  public static final int FREE = -1;
  public static final int MAX_RANK = 16;

  /** The most values in a tensor: what a Java array holds, less room for kernels' padding. */
  public static final int MAX_SIZE = Integer.MAX_VALUE - 1023;

  public Shape {
    dims = List.copyOf(dims);
    if (dims.size() > MAX_RANK) {
      throw new KernelException(
          ErrorCode.LIMIT_EXCEEDED,
          "a tensor may have %d axes, but one has %d".formatted(MAX_RANK, dims.size()));
    }
    long size = 1;
    for (int dim : dims) {
      if (dim < FREE) {
        throw new KernelException(ErrorCode.INVALID_ARGUMENT, "negative length in shape " + dims);
      }
      size *= Math.max(dim, 1);
      if (size > MAX_SIZE) {
        throw new KernelException(
            ErrorCode.LIMIT_EXCEEDED,
            "a tensor may hold %d values, but one has shape %s".formatted(MAX_SIZE, dims));
      }
    }
  }

  public static Shape of(int... dims) {
    return new Shape(Arrays.stream(dims).boxed().toList());
  }

  /** Whether two lengths can be equal once both are known. */
  public static boolean agree(int left, int right) {
    return left == right || left == FREE || right == FREE;
  }

  public int rank() {
    return dims.size();
  }

  /** The length of an axis; negative axes count from the end. */
  public int dim(int axis) {
    return dims.get(axis < 0 ? axis + rank() : axis);
  }

  public boolean isFixed() {
    return !dims.contains(FREE);
  }

  /** The number of values in a fixed shape. */
  public int size() {
    if (!isFixed()) {
      throw new IllegalStateException("shape " + this + " has no size yet");
    }
    return dims.stream().reduce(1, Math::multiplyExact);
  }

  /** The number of values that the fixed axes from {@code from} up to {@code to} span. */
  public int size(int from, int to) {
    return new Shape(dims.subList(from, to)).size();
  }

  /** The numbers of the axes, in order. */
  public List<Integer> axes() {
    return IntStream.range(0, rank()).boxed().toList();
  }

  /** This shape with another length on one axis. */
  public Shape with(int axis, int length) {
    List<Integer> changed = new ArrayList<>(dims);
    changed.set(axis, length);
    return new Shape(changed);
  }

  /** This shape without some of its axes. */
  public Shape without(Collection<Integer> dropped) {
    return new Shape(
        axes().stream().filter(axis -> !dropped.contains(axis)).map(dims::get).toList());
  }

  /** The number of values if each free length were 1. */
  public int knownSize() {
    return dims.stream().map(Math::abs).reduce(1, Math::multiplyExact);
  }

  /** This shape with every length free after the first that is 0, since no value shows those. */
  public Shape freeAfterEmpty() {
    int empty = dims.indexOf(0);
    if (empty < 0) {
      return this;
    }
    List<Integer> result = new ArrayList<>(dims);
    Collections.fill(result.subList(empty + 1, rank()), FREE);
    return new Shape(result);
  }

  /** This shape with each free length replaced by what {@code length} gives for its axis. */
  public Shape fill(IntUnaryOperator length) {
    return Shape.of(
        IntStream.range(0, rank())
            .map(axis -> dim(axis) == FREE ? length.applyAsInt(axis) : dim(axis))
            .toArray());
  }

  public Shape reversed() {
    List<Integer> reversed = new ArrayList<>(dims);
    Collections.reverse(reversed);
    return new Shape(reversed);
  }

  /** Whether this and the other shape can be equal once all their lengths are known. */
  public boolean agreesWith(Shape other) {
    boolean agrees = rank() == other.rank();
    for (int axis = 0; agrees && axis < rank(); axis++) {
      agrees = agree(dim(axis), other.dim(axis));
    }
    return agrees;
  }

  /** This shape without its last {@code count} axes, or the scalar shape if it has fewer. */
  public Shape dropLast(int count) {
    return new Shape(dims.subList(0, Math.max(0, rank() - count)));
  }

  public Shape append(int dim) {
    List<Integer> longer = new ArrayList<>(dims);
    longer.add(dim);
    return new Shape(longer);
  }

  /** The shape that NumPy's broadcasting gives, if the two are compatible. */
  public Optional<Shape> broadcast(Shape other) {
    List<Integer> result = new ArrayList<>();
    for (int axis = -Math.max(rank(), other.rank()); axis < 0; axis++) {
      int left = -axis <= rank() ? dim(axis) : 1;
      int right = -axis <= other.rank() ? other.dim(axis) : 1;
      if (left == 1 || right == 1) {
        result.add(left == 1 ? right : left);
      } else if (agree(left, right)) {
        result.add(Math.max(left, right));
      } else {
        return Optional.empty();
      }
    }
    return Optional.of(new Shape(result));
  }

  @Override
  public String toString() {
    return dims.stream()
        .map(dim -> dim == FREE ? "?" : dim.toString())
        .collect(joining(", ", "[", "]"));
  }
}
