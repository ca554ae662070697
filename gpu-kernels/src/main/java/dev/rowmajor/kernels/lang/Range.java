package dev.rowmajor.kernels.lang;

/** The values from {@code from} up to {@code to}, of which there are none if that is no greater. */
record Range(Count from, Count to) {
  Count length() {
    return to.minus(from).max(Count.ZERO);
  }

  /** The greatest value. An empty range counts as its lower bound. */
  Count last() {
    return to.minus(Count.ONE).max(from);
  }

  Range intersect(Range other) {
    return new Range(from.max(other.from), to.min(other.to));
  }

  @Override
  public String toString() {
    return from + ":" + to;
  }
}
