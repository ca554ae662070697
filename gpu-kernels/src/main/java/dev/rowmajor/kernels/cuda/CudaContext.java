package dev.rowmajor.kernels.cuda;

import dev.rowmajor.kernels.runtime.KernelContext;
import dev.rowmajor.kernels.runtime.Plan;
import java.util.Arrays;

/** A GPU kernel's rows, as device addresses, and the stream on which their work is queued. */
public final class CudaContext extends KernelContext<Long> {
  final Lane lane;
  final long[] addresses;
  private final int rows;

  CudaContext(Plan.Step<?> step, Lane lane, long[] addresses, int rows) {
    super(step);
    this.lane = lane;
    this.addresses = addresses;
    this.rows = rows;
  }

  @Override
  public int rows() {
    return rows;
  }

  @Override
  protected Long memory(int slot, int valueCount, boolean writable) {
    return addresses[slot];
  }

  /** The {@code CUstream}, for libraries that queue work themselves. */
  public long stream() {
    return lane.stream().handle();
  }

  /**
   * Queues a function on the stream, and returns at once.
   *
   * @param arguments a {@link Long} for each pointer, and ints, longs, floats and doubles as the
   *     function's parameters have them
   */
  public void launch(CudaFunction function, int blocks, int blockThreads, Number... arguments) {
    function.module.launch(
        lane.stream(),
        blocks,
        blockThreads,
        Arrays.stream(arguments).mapToLong(CudaContext::bits).toArray());
  }

  /** Launches a function and waits for it. Meanwhile, no other task can queue work on this GPU. */
  public void run(CudaFunction function, int blocks, int blockThreads, Number... arguments) {
    launch(function, blocks, blockThreads, arguments);
    lane.stream().synchronize();
  }

  private static long bits(Number argument) {
    if (argument instanceof Float single) {
      return Float.floatToRawIntBits(single);
    }
    return argument instanceof Double wide
        ? Double.doubleToRawLongBits(wide)
        : argument.longValue();
  }
}
