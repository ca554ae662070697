package dev.rowmajor.kernels.cpu;

import dev.rowmajor.kernels.runtime.Batch;
import dev.rowmajor.kernels.runtime.Plan;
import dev.rowmajor.kernels.tensor.HostBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Takes a tile of rows through all kernels before the next, so intermediates stay in cache. */
final class CpuBatch implements Batch {
  private final String device;
  private final Plan<?> plan;
  private final List<HostBuffer> buffers;
  private final List<CpuKernel> kernels;
  private final List<CpuContext> contexts;
  private final long[] stepNanos;
  private final int capacityRows;
  private final int tileRows;
  private long computeNanos;

  CpuBatch(String device, Plan<?> plan, List<CpuKernel> kernels, int capacityRows, int tileRows) {
    this.device = device;
    this.plan = plan;
    this.capacityRows = capacityRows;
    this.tileRows = tileRows;
    this.buffers =
        plan.slots().stream()
            .map(
                slot ->
                    CpuMemory.allocate(
                        slot.element(), slot.valuesPerRow() * slot.rows(capacityRows, tileRows)))
            .toList();
    this.kernels = kernels;
    this.contexts = plan.steps().stream().map(step -> new CpuContext(plan, step, buffers)).toList();
    this.stepNanos = new long[kernels.size()];
  }

  @Override
  public int capacityRows() {
    return capacityRows;
  }

  @Override
  public HostBuffer input(int index) {
    return buffers.get(plan.inputs().get(index));
  }

  @Override
  public HostBuffer output(int index) {
    return buffers.get(plan.outputs().get(index));
  }

  @Override
  public void submit(int rowCount) {
    Objects.checkFromIndexSize(0, rowCount, capacityRows);
    Arrays.fill(stepNanos, 0);
    long start = System.nanoTime();
    for (int first = 0; first < rowCount; first += tileRows) {
      for (int step = 0; step < stepNanos.length; step++) {
        run(step, first, Math.min(tileRows, rowCount - first));
      }
    }
    computeNanos = System.nanoTime() - start;
  }

  @Override
  public Report await() {
    return new Report(
        device, /* onGpu= */ false, /* copyNanos= */ 0, computeNanos, plan.profile(stepNanos));
  }

  @Override
  public void close() {}

  private void run(int step, int firstRow, int rows) {
    CpuContext context = contexts.get(step);
    context.moveTo(firstRow, rows);
    long start = plan.profiled() ? System.nanoTime() : 0;
    try {
      kernels.get(step).run(context);
    } catch (RuntimeException | LinkageError | AssertionError failure) {
      throw plan.steps().get(step).failure(device, failure);
    }
    stepNanos[step] += plan.profiled() ? System.nanoTime() - start : 0;
  }
}
