package dev.rowmajor.kernels.loop;

/** A way to fold the values along an axis into one. */
public enum Reducer {
  SUM(Primitive.ADD, 0),
  PRODUCT(Primitive.MULTIPLY, 1),
  MAX(Primitive.MAX, Double.NEGATIVE_INFINITY),
  MIN(Primitive.MIN, Double.POSITIVE_INFINITY);

  private final Primitive step;
  private final double identity;

  Reducer(Primitive step, double identity) {
    this.step = step;
    this.identity = identity;
  }

  public Primitive step() {
    return step;
  }

  /** The result over no values. An integer type takes its extreme for an infinity. */
  public double identity() {
    return identity;
  }
}
