package dev.rowmajor.kernels.cpu;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Working memory in arrays that are constants to the JIT compiler. It then knows their lengths, and
 * drops the bounds checks that would halve the speed of a loop whose addresses come from data. They
 * are large enough for G1 to give them a fixed alignment. Threads borrow parts of them.
 *
 * <p>It is public only for the sake of generated classes' loaders.
 */
public final class Workbench {
  static final int PART_BYTES = 192 << 10;

  /** There is room for any address that a signed byte can give, either side of a part. */
  static final int MARGIN_BYTES = 64 << 10;

  private static final int PARTS = Math.max(4, Runtime.getRuntime().availableProcessors());

  /** G1 makes regions of about a 2048th of the heap, and an array of half a region starts one. */
  private static final int BYTES =
      (int)
          Math.max(
              2L * MARGIN_BYTES + (long) PARTS * PART_BYTES,
              Math.min(16 << 20, Runtime.getRuntime().maxMemory() / 2048));

  /** The array of float32 values, which exists only once it is used. */
  public static final class Floats {
    @SuppressWarnings("MutablePublicArray") // It is there to be written.
    public static final float[] VALUES = new float[BYTES / Float.BYTES];

    private Floats() {}
  }

  /** The array of float64 values. */
  public static final class Doubles {
    @SuppressWarnings("MutablePublicArray") // It is there to be written.
    public static final double[] VALUES = new double[BYTES / Double.BYTES];

    private Doubles() {}
  }

  private static final Deque<Integer> FREE =
      IntStream.range(0, PARTS)
          .map(part -> MARGIN_BYTES + PanelLayout.LEAD_BYTES + part * PART_BYTES)
          .boxed()
          .collect(Collectors.toCollection(ConcurrentLinkedDeque::new));

  private Workbench() {}

  /** The byte at which a part of either array starts, unless more threads than cores want one. */
  static @Nullable Integer borrow() {
    return FREE.poll();
  }

  static void giveBack(Integer part) {
    FREE.push(part);
  }

  /** Where the last part starts. */
  static int lastPart() {
    return MARGIN_BYTES + PanelLayout.LEAD_BYTES + (PARTS - 1) * PART_BYTES;
  }
}
