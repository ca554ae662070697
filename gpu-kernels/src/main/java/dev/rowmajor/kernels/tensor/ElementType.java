package dev.rowmajor.kernels.tensor;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The type of a tensor's values, from the narrowest to the widest. */
public enum ElementType {
  /** Stored as an int32 that is 0 or 1. */
  BOOL(Integer.BYTES),
  INT32(Integer.BYTES),
  INT64(Long.BYTES),
  FLOAT32(Float.BYTES),
  FLOAT64(Double.BYTES);

  private final int bytes;

  ElementType(int bytes) {
    this.bytes = bytes;
  }

  /** The type that prints as {@code name}. */
  public static Optional<ElementType> named(String name) {
    return Stream.of(values()).filter(type -> type.toString().equals(name)).findFirst();
  }

  public int bytes() {
    return bytes;
  }

  public boolean isFloat() {
    return this == FLOAT32 || this == FLOAT64;
  }

  public boolean isInteger() {
    return this == INT32 || this == INT64;
  }

  /** The later of the two. */
  public ElementType wider(ElementType other) {
    return compareTo(other) < 0 ? other : this;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
