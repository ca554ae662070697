package dev.rowmajor.kernels.cuda;

import java.util.function.BiFunction;

/** What a kernel's factory can get from a GPU. All of it is released with the program. */
public final class CudaSetup {
  private final Gpu gpu;
  private final Job job;
  private final Cleanup cleanup;

  CudaSetup(Gpu gpu, Job job, Cleanup cleanup) {
    this.gpu = gpu;
    this.job = job;
    this.cleanup = cleanup;
  }

  /**
   * Compiles CUDA C with NVRTC, which has no headers, unless this JVM has done so before.
   *
   * @param entry the name of an {@code extern "C" __global__} function in it
   */
  public CudaFunction compile(String source, String entry) {
    LeaseCache<KernelModule.Source, KernelModule>.Lease module = gpu.module(source, entry);
    cleanup.add(module::close);
    return new CudaFunction(module.value());
  }

  /** Runs an action when the program is closed, with the context current. */
  public void onClose(Runnable action) {
    cleanup.add(action);
  }

  CudaKernel adopt(BiFunction<Job, Gpu, Launcher> maker) {
    Launcher launcher = maker.apply(job, gpu);
    cleanup.add(launcher::close);
    return context -> launcher.launch(context.lane, context.addresses, context.rows());
  }
}
