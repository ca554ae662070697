package dev.rowmajor.spark.parquet;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Walks Parquet's hybrid of repeated and bit-packed values, a run at a time. */
final class Runs {
  /** An array must have this many bytes after the runs, since values are read a word at a time. */
  static final int SLACK_BYTES = Long.BYTES;

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final byte[] bytes;
  private final int end;
  private final int bitWidth;
  private final long mask;
  private int position;
  private int valuesLeft;
  private int start;

  /** Whether the current run repeats one value. */
  boolean repeats;

  /** The values in the current run, without those that only pad the last. */
  int count;

  Runs(byte[] bytes, int from, int end, int bitWidth, int valueCount) {
    Page.require(bitWidth >= 0 && bitWidth <= Integer.SIZE, "its values have an impossible width");
    this.bytes = bytes;
    this.position = from;
    this.end = end;
    this.bitWidth = bitWidth;
    this.mask = (1L << bitWidth) - 1;
    this.valuesLeft = valueCount;
  }

  /** Moves to the next run, unless all values have been seen. */
  boolean next() {
    if (valuesLeft == 0) {
      return false;
    }
    long header = 0;
    for (int shift = 0, part = -1; part < 0; shift += 7) {
      Page.require(position < end && shift < Integer.SIZE, "its runs end early");
      part = bytes[position++];
      header |= (long) (part & 0x7f) << shift;
    }
    repeats = (header & 1) == 0;
    count = (int) Math.min(valuesLeft, (header >> 1) * (repeats ? 1 : Byte.SIZE));
    long length = ((repeats ? 1L : count) * bitWidth + 7) >> 3;
    Page.require(length <= end - position, "its runs end early");
    start = position;
    position += (int) length;
    valuesLeft -= count;
    return true;
  }

  /** The value that the run repeats. */
  int value() {
    return (int) ((long) WORDS.get(bytes, start) & ((1L << ((position - start) * Byte.SIZE)) - 1));
  }

  /** One of a packed run's values. */
  int get(int index) {
    long bit = (long) index * bitWidth;
    return (int) ((long) WORDS.get(bytes, start + (int) (bit >> 3)) >>> (bit & 7) & mask);
  }

  /** Up to 64 of a packed run's values of one bit, from a multiple of 64 on, and then ones. */
  long bits(int from) {
    long word = (long) WORDS.get(bytes, start + (from >> 3));
    return count - from >= Long.SIZE ? word : word | -1L << (count - from);
  }
}
