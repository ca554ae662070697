package dev.rowmajor.kernels.loop;

/**
 * The scalar functions from which operators are built. Integers wrap, floats follow IEEE 754, and
 * functions named as in C mean what they mean there.
 */
public enum Primitive {
  NEGATE,
  ADD,
  SUBTRACT,
  MULTIPLY,
  /** Integers round down, and their divisor must not be 0. */
  DIVIDE,
  /** What is left of an integer after {@link #DIVIDE}. */
  REMAINDER,
  /** The larger argument, or NaN if either is. */
  MAX,
  /** The smaller argument, or NaN if either is. */
  MIN,
  LESS,
  LESS_EQUAL,
  EQUAL,
  NOT_EQUAL,
  AND,
  OR,
  NOT,
  // The rest take only floats.
  ABS,
  SQRT,
  EXP,
  EXPM1,
  LOG,
  LOG1P,
  SIN,
  COS,
  TANH,
  ERF,
  CEIL,
  FLOOR,
  ROUND,
  TRUNC,
  FMOD,
  POW,
  /** {@code a * b + c}, rounded once. */
  FMA,
  /** Two to the power of a whole float, where that is a normal number of its type. */
  POWER_OF_TWO;

  /** Whether it gives a bool for two numbers. All others keep their arguments' type. */
  public boolean compares() {
    return this == LESS || this == LESS_EQUAL || this == EQUAL || this == NOT_EQUAL;
  }
}
