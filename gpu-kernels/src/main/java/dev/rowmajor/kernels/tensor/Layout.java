package dev.rowmajor.kernels.tensor;

import java.util.Locale;

/** The order in which one row's tensor lies in memory. Graphs are row-major throughout. */
public enum Layout {
  /** The last axis is contiguous. */
  ROW_MAJOR,
  /** The first axis is contiguous. */
  COLUMN_MAJOR;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
