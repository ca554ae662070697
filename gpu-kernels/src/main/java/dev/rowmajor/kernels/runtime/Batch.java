package dev.rowmajor.kernels.runtime;

import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.tensor.HostBuffer;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.Supplier;

/**
 * Rows on their way through a program: fill the inputs, {@link #submit}, {@link #await}, read the
 * outputs. Rows lie end to end, so row {@code r} of a tensor of {@code n} values starts at {@code r
 * * n}. Between submit and await, and after close, the buffers must not be touched.
 */
public interface Batch extends AutoCloseable {
  /**
   * Where a batch ran, and how long the device spent on it.
   *
   * @param kernelNanos the time of each kernel, if the program is profiled
   * @param faults the rows that failed a check, with the errors. Their outputs mean nothing.
   */
  record Report(
      String device,
      boolean onGpu,
      long copyNanos,
      long computeNanos,
      Map<String, Long> kernelNanos,
      SortedMap<Integer, Supplier<KernelException>> faults) {
    /** A device's own report, in which no row has a fault. */
    public Report(
        String device,
        boolean onGpu,
        long copyNanos,
        long computeNanos,
        Map<String, Long> kernelNanos) {
      this(device, onGpu, copyNanos, computeNanos, kernelNanos, Collections.emptySortedMap());
    }

    /** Throws the error of the first row that has a fault. */
    public void requireNoFault() {
      if (!faults.isEmpty()) {
        throw faults.values().iterator().next().get();
      }
    }
  }

  int capacityRows();

  HostBuffer input(int index);

  HostBuffer output(int index);

  /** Starts on the first {@code rowCount} rows, and may return before they are done. */
  void submit(int rowCount);

  /** Waits until the outputs of the submitted rows are there: all of them, or it throws. */
  Report await();

  /** Waits for any work in flight, then releases the buffers. */
  @Override
  void close();
}
