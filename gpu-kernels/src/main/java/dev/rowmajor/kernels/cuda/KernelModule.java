package dev.rowmajor.kernels.cuda;

import static dev.rowmajor.kernels.cuda.Driver.check;

import jcuda.Pointer;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;

/** A compiled kernel, loaded into the current context. */
final class KernelModule implements Resource {
  /** CUDA C, and the function in it. */
  record Source(String text, String entry) {}

  private final CUmodule module = new CUmodule();
  private final CUfunction function = new CUfunction();
  private final Cleanup cleanup = new Cleanup();

  KernelModule(byte[] cubin, String entry) {
    check(JCudaDriver.cuModuleLoadData(module, cubin), "cuModuleLoadData");
    cleanup.add(() -> check(JCudaDriver.cuModuleUnload(module), "cuModuleUnload"));
    cleanup.unlessFailing(
        () ->
            check(JCudaDriver.cuModuleGetFunction(function, module, entry), "cuModuleGetFunction"));
  }

  /** CUDA hosts are little-endian, so a long serves for a 32-bit parameter too. */
  void launch(Stream stream, int blocks, int blockThreads, long[] arguments) {
    Pointer[] parameters = new Pointer[arguments.length];
    for (int index = 0; index < arguments.length; index++) {
      parameters[index] = Pointer.to(new long[] {arguments[index]});
    }
    check(
        JCudaDriver.cuLaunchKernel(
            function, blocks, 1, 1, blockThreads, 1, 1, 0, stream, Pointer.to(parameters), null),
        "cuLaunchKernel");
  }

  @Override
  public void close() {
    cleanup.close();
  }
}
