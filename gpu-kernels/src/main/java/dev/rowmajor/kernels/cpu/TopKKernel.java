package dev.rowmajor.kernels.cpu;

import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.HostBuffer;
import dev.rowmajor.kernels.tensor.Shape;

/** Keeps each line's best values in a heap, past whose worst most values go in one comparison. */
final class TopKKernel implements CpuKernel {
  private final ElementType element;
  private final int length;
  private final int lines;

  /** A heap with the worst entry first. */
  private final long[] keys;

  private final int[] positions;

  TopKKernel(Request request) {
    Shape x = request.operands().get(0).shape();
    element = request.result().element();
    length = x.dim(-1);
    lines = x.dropLast(1).size();
    keys = new long[request.result().shape().dim(-1)];
    positions = new int[keys.length];
  }

  @Override
  public void run(CpuContext context) {
    HostBuffer x = context.input(0);
    HostBuffer values = context.output(0);
    HostBuffer indices = context.output(1);
    int to = 0;
    for (int row = 0; row < context.rows(); row++) {
      for (int line = 0; line < lines; line++, to += keys.length) {
        int from = row * context.rowStride(0) + line * length;
        select(x, from);
        for (int last = keys.length - 1; last >= 0; last--) {
          x.copyTo(from + positions[0], values, to + last, 1);
          indices.setLong(to + last, positions[0]);
          sink(keys[last], positions[last], 0, last);
        }
      }
    }
  }

  private void select(HostBuffer x, int from) {
    int k = keys.length;
    for (int position = k - 1; position >= 0; position--) {
      sink(key(x, from + position), position, position, k);
    }
    for (int position = k; position < length; position++) {
      long key = key(x, from + position);
      if (key > keys[0]) {
        sink(key, position, 0, k);
      }
    }
  }

  /** An integer that is ordered as the values are. Both zeros have one, and so have all NaNs. */
  private long key(HostBuffer x, int index) {
    if (!element.isFloat()) {
      return x.getLong(index);
    }
    long bits = Double.doubleToLongBits(x.get(index) + 0.0);
    return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
  }

  /** Puts an entry at or below {@code hole}, in a heap of {@code size} entries. */
  private void sink(long key, int position, int start, int size) {
    int hole = start;
    while (hole < size / 2) {
      int child = 2 * hole + 1;
      if (child + 1 < size && isWorse(child + 1, keys[child], positions[child])) {
        child++;
      }
      if (!isWorse(child, key, position)) {
        break;
      }
      keys[hole] = keys[child];
      positions[hole] = positions[child];
      hole = child;
    }
    keys[hole] = key;
    positions[hole] = position;
  }

  private boolean isWorse(int entry, long key, int position) {
    return keys[entry] < key || (keys[entry] == key && positions[entry] > position);
  }
}
