package dev.rowmajor.kernels.cpu;

import dev.rowmajor.kernels.registry.Request;

/** One step of a CPU program. It belongs to one thread at a time, so it may keep state. */
public interface CpuKernel {
  /** Makes a kernel for a request, each time that a program is opened. */
  interface Factory {
    CpuKernel create(Request request);
  }

  /** Computes the context's rows on the calling thread. */
  void run(CpuContext context);
}
