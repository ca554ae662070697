package dev.rowmajor.kernels.runtime;

/**
 * The lowest precision in which a GPU may multiply float32 matrices. Sums stay in float32. Below
 * {@link #FULL}, a float64 call that has only a float32 kernel is cast down too, on any device.
 */
public enum Precision {
  FULL,
  /** Operands keep 10 bits of their fraction, and all of their range. */
  TF32,
  /** Operands keep 7 bits of their fraction, and all of their range. */
  BF16,
  /** Operands keep 10 bits of their fraction, and overflow past 65,504. */
  FP16
}
