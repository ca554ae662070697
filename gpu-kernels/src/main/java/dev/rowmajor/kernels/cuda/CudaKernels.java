package dev.rowmajor.kernels.cuda;

import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.registry.DeviceType;
import dev.rowmajor.kernels.registry.KernelSpec;
import dev.rowmajor.kernels.runtime.Gemm;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** The GPUs' type of device, and the kernels that their back end registers. */
public final class CudaKernels {
  public static final DeviceType<CudaKernel.Factory> CUDA =
      new DeviceType<>("cuda", CudaKernel.Factory.class);

  /** cuBLASLt has one batch axis, which the rows take, so each matrix of a row is a launch. */
  private static final int MAX_MATRICES_PER_ROW = 64;

  private CudaKernels() {}

  static List<KernelSpec<?>> specs(BooleanSupplier hasBlas) {
    List<KernelSpec<?>> specs = new ArrayList<>();
    specs.add(
        KernelSpec.of(KernelSpec.ANY, CUDA, "nvrtc")
            .priority(0)
            .fusing()
            .build((request, setup) -> setup.adopt(GeneratedKernel::new)));
    specs.add(
        KernelSpec.of(Operators.TOP_K.name(), CUDA, "passes").priority(20).build(TopKKernel::load));
    for (Operator product : List.of(Operators.DENSE, Operators.MATMUL)) {
      specs.add(
          KernelSpec.of(product.name(), CUDA, "cublaslt")
              .priority(10)
              .fusing()
              .requires("cuBLASLt on the library path", request -> hasBlas.getAsBoolean())
              .requires("no activation but ReLU after a float32 layer", BlasProduct::canFuse)
              .requires("an inner axis that is not empty", r -> Gemm.of(r).depth() > 0)
              .requires(
                  "a constant bias or none",
                  r -> !Gemm.of(r).hasBias() || r.operands().get(Gemm.BIAS) instanceof Constant)
              .requires(
                  "at most " + MAX_MATRICES_PER_ROW + " matrices a row",
                  request -> Gemm.of(request).matrices() <= MAX_MATRICES_PER_ROW)
              .build((request, setup) -> setup.adopt(BlasProduct::new)));
    }
    return specs;
  }
}
