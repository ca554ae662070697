package dev.rowmajor.kernels.cuda;

import dev.rowmajor.kernels.registry.Request;

/** One step of a GPU program. It is called by one thread at a time, with the context current. */
public interface CudaKernel {
  /** Makes a kernel for a request, each time that a program is loaded onto a GPU. */
  interface Factory {
    CudaKernel create(Request request, CudaSetup setup);
  }

  /** Queues the work for the context's rows on its stream. It need not wait for it. */
  void launch(CudaContext context);
}
