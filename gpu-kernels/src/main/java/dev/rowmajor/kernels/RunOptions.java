package dev.rowmajor.kernels;

import dev.rowmajor.kernels.registry.Wishes;
import dev.rowmajor.kernels.runtime.GpuOptions;

/**
 * How a program is to run.
 *
 * @param profiled whether each batch reports the time of each kernel
 */
public record RunOptions(DeviceChoice device, GpuOptions gpu, Wishes wishes, boolean profiled) {
  /** At full precision, with every visible GPU to choose from. */
  public static RunOptions on(DeviceChoice device) {
    return new RunOptions(device, GpuOptions.DEFAULT, Wishes.NONE, false);
  }

  public RunOptions with(GpuOptions other) {
    return new RunOptions(device, other, wishes, profiled);
  }

  public RunOptions with(Wishes other) {
    return new RunOptions(device, gpu, other, profiled);
  }

  public RunOptions withProfile() {
    return new RunOptions(device, gpu, wishes, true);
  }
}
