package dev.rowmajor.kernels.cuda;

import dev.rowmajor.kernels.loop.Rendered;
import java.util.Arrays;

/** Launches the CUDA C that was generated from an operator's definition. */
final class GeneratedKernel implements Launcher {
  private final LeaseCache<KernelModule.Source, KernelModule>.Lease module;
  private final Schedule schedule;
  private final int[] sizes;

  GeneratedKernel(Job job, Gpu gpu) {
    CudaRenderer renderer = new CudaRenderer(job);
    Rendered rendered = renderer.render();
    schedule = renderer.schedule;
    sizes = rendered.sizes();
    module = gpu.module(rendered.source(), CudaRenderer.ENTRY);
  }

  @Override
  public void launch(Lane lane, long[] addresses, int rows) {
    int points = Math.multiplyExact(schedule.pointsPerRow(), rows);
    long[] arguments = Arrays.copyOf(addresses, addresses.length + 1 + sizes.length);
    arguments[addresses.length] = points;
    for (int index = 0; index < sizes.length; index++) {
      arguments[addresses.length + 1 + index] = sizes[index];
    }
    module
        .value()
        .launch(lane.stream(), schedule.blocks(points), schedule.blockThreads(), arguments);
  }

  @Override
  public void close() {
    module.close();
  }
}
