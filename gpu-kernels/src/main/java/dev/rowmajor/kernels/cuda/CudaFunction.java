package dev.rowmajor.kernels.cuda;

/** A compiled function on one GPU, for {@link CudaContext#launch}. */
public final class CudaFunction {
  final KernelModule module;

  CudaFunction(KernelModule module) {
    this.module = module;
  }
}
