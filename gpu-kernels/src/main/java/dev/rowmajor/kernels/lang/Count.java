package dev.rowmajor.kernels.lang;

import dev.rowmajor.kernels.tensor.Shape;
import java.math.BigInteger;
import java.util.Optional;
import java.util.function.BinaryOperator;

/** A whole number of any size, or one that only the rows can tell. What depends on that is too. */
record Count(Optional<BigInteger> value) {
  static final Count UNKNOWN = new Count(Optional.empty());
  static final Count ZERO = of(0);
  static final Count ONE = of(1);

  static Count of(long value) {
    return new Count(Optional.of(BigInteger.valueOf(value)));
  }

  static Count ofLength(int length) {
    return length == Shape.FREE ? UNKNOWN : of(length);
  }

  boolean isKnown() {
    return value.isPresent();
  }

  /** Whether it is known to be below the other. */
  boolean isBelow(Count other) {
    return minus(other).value.filter(difference -> difference.signum() < 0).isPresent();
  }

  /** The low 32 bits of a known value. */
  int wrapped() {
    return value.orElseThrow().intValue();
  }

  Count plus(Count other) {
    return with(other, BigInteger::add);
  }

  Count minus(Count other) {
    return with(other, BigInteger::subtract);
  }

  Count times(Count other) {
    return equals(ZERO) || other.equals(ZERO) ? ZERO : with(other, BigInteger::multiply);
  }

  Count negate() {
    return ZERO.minus(this);
  }

  /** The quotient by a positive number, rounded down. */
  Count over(Count positive) {
    return with(positive, (x, y) -> x.subtract(x.mod(y)).divide(y));
  }

  Count min(Count other) {
    return with(other, BigInteger::min);
  }

  Count max(Count other) {
    return with(other, BigInteger::max);
  }

  private Count with(Count other, BinaryOperator<BigInteger> operation) {
    return new Count(value.flatMap(x -> other.value.map(y -> operation.apply(x, y))));
  }

  @Override
  public String toString() {
    return value.map(BigInteger::toString).orElse("?");
  }
}
