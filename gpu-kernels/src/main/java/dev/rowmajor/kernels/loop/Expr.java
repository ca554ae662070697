package dev.rowmajor.kernels.loop;

import dev.rowmajor.kernels.tensor.ElementType;
import java.util.List;
import java.util.stream.Stream;

/**
 * The value of one output element, as a function of loop axes. It has no effects and cannot fail,
 * so any part of it may be computed early, or for nothing.
 *
 * <p>An expression is a DAG, and a shared node is computed once. Walk it with {@link Exprs}, which
 * goes by identity: the records' own equality would visit a shared node once for each path to it.
 */
public sealed interface Expr {
  ElementType type();

  /** A number. An integer type takes its extreme for an infinity. */
  record Literal(ElementType type, double value) implements Expr {}

  /** The current position on an axis. */
  record Position(Axis axis) implements Expr {
    @Override
    public ElementType type() {
      return ElementType.INT32;
    }
  }

  /** A number that follows from shapes. Unlike a literal, it stays a run-time argument. */
  record Size(int value) implements Expr {
    @Override
    public ElementType type() {
      return ElementType.INT32;
    }
  }

  /** The value of an operand at an address that lies inside it. */
  record Load(ElementType type, int operand, Index address) implements Expr {
    public int stride(Axis axis) {
      return address.stride(axis);
    }
  }

  /** A primitive applied to arguments of one type. */
  record Apply(ElementType type, Primitive primitive, List<Expr> arguments) implements Expr {}

  /** A conversion as Java's casts make it. A bool is 0 or 1, and any other number is true. */
  record Cast(ElementType type, Expr value) implements Expr {}

  /** {@code condition ? then : otherwise}. */
  record Select(ElementType type, Expr condition, Expr then, Expr otherwise) implements Expr {}

  /** The fold of {@code body} over one or more axes of its own. */
  record Reduce(ElementType type, Reducer reducer, List<Axis> axes, Expr body) implements Expr {
    public Axis lastAxis() {
      return axes.get(axes.size() - 1);
    }
  }

  /** A literal of this expression's type. */
  default Expr literal(double value) {
    return new Literal(type(), value);
  }

  default Expr cast(ElementType target) {
    return target == type() ? this : new Cast(target, this);
  }

  default Expr apply(Primitive primitive, Expr... others) {
    List<Expr> arguments = Stream.concat(Stream.of(this), Stream.of(others)).toList();
    return new Apply(primitive.compares() ? ElementType.BOOL : type(), primitive, arguments);
  }

  default Expr plus(Expr other) {
    return apply(Primitive.ADD, other);
  }

  default Expr plus(double other) {
    return plus(literal(other));
  }

  default Expr minus(Expr other) {
    return apply(Primitive.SUBTRACT, other);
  }

  default Expr times(Expr other) {
    return apply(Primitive.MULTIPLY, other);
  }

  default Expr times(double other) {
    return times(literal(other));
  }

  default Expr over(Expr other) {
    return apply(Primitive.DIVIDE, other);
  }

  /** One of two values, by this bool. */
  default Expr select(Expr then, Expr otherwise) {
    return new Select(then.type(), this, then, otherwise);
  }

  default Expr ifBelow(double bound, Expr then, Expr otherwise) {
    return apply(Primitive.LESS, literal(bound)).select(then, otherwise);
  }

  default Expr ifEqual(Expr other, Expr then, Expr otherwise) {
    return apply(Primitive.EQUAL, other).select(then, otherwise);
  }

  /** The fold over some axes, which without any is this value itself. */
  default Expr reduce(Reducer reducer, List<Axis> axes) {
    return axes.isEmpty() ? this : new Reduce(type(), reducer, List.copyOf(axes), this);
  }
}
