package dev.rowmajor.kernels.cpu;

import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps each line's best values in a heap, past whose worst most values go in one comparison. */
final class TopKKernel implements CpuKernel {
  private static final String SEARCH =
      """
    public int skipUpTo(Object values, int from, int end, double bound) {
      %1$s[] x = (%1$s[]) values;
      %2$s bounds = %2$s.broadcast(S, (%1$s) bound);
      int step = 4 * S.length();
      for (; from <= end - step; from += step) {
        VectorMask first = %3$s.and(%4$s);
        if (!first.and(%5$s).and(%6$s).allTrue()) break;
      }
      %1$s worst = (%1$s) bound;
      while (from < end && x[from] <= worst) from++;
      return from;
    }
    """;

  private final Generated.@Nullable Search search;
  private final Object[] constants;
  private final ElementType element;
  private final int length;
  private final int lines;
  private final int rowStride;

  /** A heap with the worst entry first. */
  private final long[] keys;

  private final int[] positions;

  TopKKernel(Request request, Optional<VectorUnit> unit) {
    Shape x = request.operands().get(0).shape();
    element = request.result().element();
    length = x.dim(-1);
    rowStride = request.rowStride(0);
    lines = x.dropLast(1).size();
    keys = new long[request.result().shape().dim(-1)];
    positions = new int[keys.length];
    constants = CpuMemory.constants(request);
    search =
        unit.filter(present -> element.isFloat())
            .map(present -> compile(present, element))
            .orElse(null);
  }

  private static Generated.Search compile(VectorUnit unit, ElementType type) {
    Stream<String> tests =
        IntStream.range(0, 4)
            .mapToObj(
                ahead ->
                    "("
                        + VectorPrinter.exact(
                            type,
                            VectorPrinter.load(type, "x", "from + " + ahead * unit.lanes(type)))
                        + ").compare(VectorOperators.LE, bounds)");
    Object[] parts =
        Stream.concat(Stream.of(JavaDialect.JAVA.type(type), VectorPrinter.vectorType(type)), tests)
            .toArray();
    return JavaCompiler.instantiate(
        Generated.Search.class, VectorPrinter.preamble(unit, type) + SEARCH.formatted(parts));
  }

  @Override
  public void run(CpuContext context) {
    Object x = constants[0] != null ? constants[0] : context.arrays[0];
    // The results follow the two operands.
    Object values = context.arrays[2];
    long[] indices = (long[]) context.arrays[3];
    int to = 0;
    for (int row = 0; row < context.rows(); row++) {
      for (int line = 0; line < lines; line++, to += keys.length) {
        int from = context.offsets[0] + row * rowStride + line * length;
        select(x, from);
        for (int last = keys.length - 1; last >= 0; last--) {
          copy(x, from + positions[0], values, context.offsets[2] + to + last);
          indices[context.offsets[3] + to + last] = positions[0];
          sink(keys[last], positions[last], 0, last);
        }
      }
    }
  }

  private static void copy(Object source, int from, Object target, int to) {
    if (source instanceof float[] floats) {
      ((float[]) target)[to] = floats[from];
    } else {
      System.arraycopy(source, from, target, to, 1);
    }
  }

  private void select(Object x, int from) {
    int k = keys.length;
    for (int position = k - 1; position >= 0; position--) {
      sink(key(x, from + position), position, position, k);
    }
    for (int position = k; position < length; position++) {
      if (search != null) {
        position =
            search.skipUpTo(x, from + position, from + length, number(x, from + positions[0]))
                - from;
      }
      long key = position < length ? key(x, from + position) : Long.MIN_VALUE;
      if (key > keys[0]) {
        sink(key, position, 0, k);
      }
    }
  }

  /** An integer that is ordered as the values are. Both zeros have one, and so have all NaNs. */
  private long key(Object x, int index) {
    if (!element.isFloat()) {
      return x instanceof long[] longs ? longs[index] : ((int[]) x)[index];
    }
    long bits = Double.doubleToLongBits(number(x, index) + 0.0);
    return bits ^ (bits >> 63 >>> 1);
  }

  private static double number(Object x, int index) {
    return x instanceof float[] floats ? floats[index] : ((double[]) x)[index];
  }

  /** Puts an entry at or below {@code start}, in a heap of {@code size} entries. */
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
