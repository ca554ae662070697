package dev.rowmajor.kernels.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.jna.Native;
import dev.rowmajor.kernels.lang.Arithmetic;
import dev.rowmajor.kernels.lang.Models;
import dev.rowmajor.kernels.op.DefinedOperator;
import dev.rowmajor.kernels.op.MatrixProduct;
import dev.rowmajor.kernels.registry.KernelRegistry;
import dev.rowmajor.kernels.runtime.Planner;
import dev.rowmajor.kernels.runtime.Precision;
import dev.rowmajor.kernels.testing.Case;
import dev.rowmajor.kernels.testing.Cases;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks generated kernels and descriptors against NVIDIA's own libraries, which need no GPU. */
@EnabledIfEnvironmentVariable(
    named = RealToolkitTest.TOOLKITS,
    matches = ".+",
    disabledReason = "set " + RealToolkitTest.TOOLKITS + " to paths of libnvrtc.so.N, with colons")
class RealToolkitTest {
  static final String TOOLKITS = "ROWMAJOR_TEST_NVRTC";

  private static final int HOPPER = 90;

  static Stream<Path> compilers() {
    return Stream.of(System.getenv(TOOLKITS).split(File.pathSeparator)).map(Path::of);
  }

  /** Every job of the shared cases at every precision, fused as when only generated kernels run. */
  private static List<Job> jobs() {
    KernelRegistry generated = new KernelRegistry(CudaKernels.specs(() -> false));
    List<Job> jobs = new ArrayList<>();
    for (Precision precision : Precision.values()) {
      for (Case sample : Cases.all()) {
        Narrowing narrowing = new Narrowing(sample.graph(), precision);
        Planner.of(generated)
            .plan(narrowing.graph(), CudaKernels.CUDA)
            .steps()
            .forEach(step -> jobs.add(narrowing.job(step.request())));
      }
    }
    return jobs;
  }

  private static String source(Job job) {
    // Only top_k has no definition to render.
    return job.request().head().operator() instanceof DefinedOperator
        ? new CudaRenderer(job).render().source()
        : TopKKernel.source(job.request().result().element());
  }

  @ParameterizedTest
  @MethodSource("compilers")
  void nvrtcCompilesEveryGeneratedKernel(Path library) {
    Nvrtc nvrtc = new Nvrtc(Native.load(library.toString(), Nvrtc.Api.class));
    assertThat(jobs().stream().map(RealToolkitTest::source).distinct())
        .anyMatch(source -> source.contains("void top_k("))
        .allSatisfy(
            source -> assertThat(nvrtc.compile(source, HOPPER)).startsWith(0x7f, 'E', 'L', 'F'));
    assertThatThrownBy(() -> nvrtc.compile("no such code", HOPPER)).hasMessageContaining("error");
  }

  @ParameterizedTest
  @MethodSource("compilers")
  void nvrtcCompilesEveryComprehension(Path library) {
    Nvrtc nvrtc = new Nvrtc(Native.load(library.toString(), Nvrtc.Api.class));
    assertThat(
            Stream.of(Arithmetic.all(), Models.all(), Models.withOptions())
                .flatMap(List::stream)
                .flatMap(sample -> CompiledCudaTest.sources(sample.graph()).stream()))
        .isNotEmpty()
        .allSatisfy(
            source -> assertThat(nvrtc.compile(source, HOPPER)).startsWith(0x7f, 'E', 'L', 'F'));
  }

  @ParameterizedTest
  @MethodSource("compilers")
  void cublasLtAcceptsEveryDescriptor(Path compiler) {
    String name = compiler.getFileName().toString().replace("nvrtc", "cublasLt");
    CublasLt blas = Native.load(compiler.resolveSibling(name).toString(), CublasLt.class);
    assertThat(jobs())
        .filteredOn(job -> job.request().head().operator() instanceof MatrixProduct)
        .filteredOn(job -> BlasProduct.canFuse(job.request()))
        .isNotEmpty()
        .allSatisfy(
            job -> {
              try (LtMatmul matmul =
                  new LtMatmul(
                      blas, BlasProduct.problem(job, 3, !job.request().epilogue().isEmpty()))) {
                matmul.pointAt(DeviceMemory.ALIGNMENT_BYTES);
              }
            });

    long[] preference = new long[1];
    assertThat(blas.cublasLtMatmulPreferenceCreate(preference)).isZero();
    assertThat(
            blas.cublasLtMatmulPreferenceSetAttribute(
                preference[0], CublasLt.PREF_MAX_WORKSPACE_BYTES, new long[1], Integer.BYTES))
        .as("an attribute of the wrong size")
        .isNotZero();
    assertThat(blas.cublasLtMatmulPreferenceDestroy(preference[0])).isZero();
  }
}
