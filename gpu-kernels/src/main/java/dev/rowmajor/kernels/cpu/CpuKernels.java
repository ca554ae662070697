package dev.rowmajor.kernels.cpu;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.loop.LoopNest;
import dev.rowmajor.kernels.op.ArrayOperators;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.registry.DeviceType;
import dev.rowmajor.kernels.registry.KernelBuilder;
import dev.rowmajor.kernels.registry.KernelSpec;
import dev.rowmajor.kernels.registry.Port;
import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.runtime.Gemm;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The CPU's type of device, and the kernels that its back end registers. */
public final class CpuKernels {
  public static final DeviceType<CpuKernel.Factory> CPU =
      new DeviceType<>("cpu", CpuKernel.Factory.class);

  /** With fewer rows on the left, packing a right side for one use costs more than it saves. */
  private static final int MIN_ROWS_TO_PACK = 4;

  /** From this depth on, a sum across lanes costs less than a panel that fills only one. */
  private static final int MIN_DOT_DEPTH = 64;

  /** Below this, gathering a vector's lanes into one value costs more than the vector saved. */
  private static final int MIN_LINE = 4;

  private CpuKernels() {}

  public static List<KernelSpec<CpuKernel.Factory>> specs(CpuDevice device) {
    JavaDialect scalars =
        device.vectorUnit().isPresent() ? JavaDialect.LIKE_VECTORS : JavaDialect.JAVA;
    List<KernelSpec<CpuKernel.Factory>> specs = new ArrayList<>();
    specs.add(
        kernel(KernelSpec.ANY, "plain-loop", 0)
            .build(
                shared(
                        r ->
                            new LoopKernel(
                                r, new JavaRenderer(r.loopNest(), r.elementTypes(), scalars)))
                    ::apply));
    specs.add(vectorLoop(vector(KernelSpec.ANY, "vector-loop", 10, device), device));
    for (String product : List.of(Operators.DENSE.name(), Operators.MATMUL.name())) {
      specs.add(product(kernel(product, "plain-product", 20), PlainMultiplier::new));
      specs.add(
          product(
              vector(product, "vector-product", 30, device),
              request -> VectorMultiplier.tiled(request, unit(device))));
      specs.add(
          product(
              vector(product, "vector-row", 40, device)
                  .maxRows(1)
                  .requires("one vector on the left", request -> Gemm.of(request).rows() == 1),
              request -> VectorMultiplier.oneRow(request, unit(device))));
    }
    // The dense operator's weight has one row, so that its result is one dot product.
    specs.add(
        vectorLoop(
            vector(Operators.DENSE.name(), "vector-dot", 50, device)
                .port("x", Port.ANY.length(-1, MIN_DOT_DEPTH, Integer.MAX_VALUE))
                .port("y", Port.ANY.length(-1, 1, 1))
                // It would be computed a row at a time, where a kernel of its own takes many.
                .requires("a short epilogue", Epilogue::fitsRegisters),
            device));
    specs.add(
        KernelSpec.of(Operators.TOP_K.name(), CPU, "heap")
            .priority(20)
            .build(request -> new TopKKernel(request, device.vectorUnit())));
    specs.add(
        KernelSpec.of(ArrayOperators.CONCAT.name(), CPU, "copy")
            .priority(20)
            .build(ConcatKernel::new));
    return specs;
  }

  private static KernelBuilder<CpuKernel.Factory> kernel(
      String operator, String engine, int priority) {
    return KernelSpec.of(operator, CPU, engine).priority(priority).fusing();
  }

  private static KernelBuilder<CpuKernel.Factory> vector(
      String operator, String engine, int priority, CpuDevice device) {
    return kernel(operator, engine, priority)
        .requires(
            "--add-modules=jdk.incubator.vector and a CPU with fused multiply-add",
            request -> device.vectorUnit().isPresent());
  }

  private static VectorUnit unit(CpuDevice device) {
    return device.vectorUnit().orElseThrow();
  }

  private static KernelSpec<CpuKernel.Factory> vectorLoop(
      KernelBuilder<CpuKernel.Factory> kernel, CpuDevice device) {
    return kernel
        .requires(
            "contiguous floats of one type, and functions that have a vector form",
            request -> VectorRenderer.canRender(request.loopNest()))
        .requires(
            "reductions along at least " + MIN_LINE + " neighbouring values, or none",
            request -> !hasShortLines(request.loopNest()))
        .build(
            shared(request -> new LoopKernel(request, new VectorRenderer(request, unit(device))))
                ::apply);
  }

  /** As in pooling. A row's only reduction is exempt, so that its length chooses no kernel. */
  private static boolean hasShortLines(LoopNest nest) {
    return nest.inner().isEmpty()
        && nest.axes().size() > 1
        && !nest.reducesColumns()
        && nest.reductions().stream().allMatch(fold -> fold.lastAxis().extent() < MIN_LINE);
  }

  /** Makes once for each step of a plan what is safe for all its programs to use. */
  private static <T> Function<Request, T> shared(Function<Request, T> maker) {
    LoadingCache<Request, T> made =
        Caffeine.newBuilder().weakKeys().softValues().build(maker::apply);
    return made::get;
  }

  private static KernelSpec<CpuKernel.Factory> product(
      KernelBuilder<CpuKernel.Factory> kernel, Function<Request, Multiplier> maker) {
    Function<Request, Multiplier> multiplier = shared(maker);
    return kernel
        .requires(
            "a constant right side or at least " + MIN_ROWS_TO_PACK + " rows on the left",
            request ->
                request.operands().get(Gemm.RIGHT) instanceof Constant
                    || Gemm.of(request).rows() >= MIN_ROWS_TO_PACK)
        .requires("an epilogue that fits in registers", Epilogue::fitsRegisters)
        .build(request -> new ProductKernel(request, multiplier.apply(request)));
  }
}
