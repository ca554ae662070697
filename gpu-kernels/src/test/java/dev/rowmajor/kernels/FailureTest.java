package dev.rowmajor.kernels;

import static dev.rowmajor.kernels.Fakes.SCALE;
import static dev.rowmajor.kernels.Fakes.SCALING;
import static dev.rowmajor.kernels.Fakes.assertFails;
import static dev.rowmajor.kernels.Fakes.dispatcher;
import static dev.rowmajor.kernels.Fakes.graph;
import static dev.rowmajor.kernels.Fakes.open;
import static dev.rowmajor.kernels.Fakes.row;
import static dev.rowmajor.kernels.Fakes.scale;
import static dev.rowmajor.kernels.tensor.ElementType.FLOAT64;
import static dev.rowmajor.kernels.tensor.ElementType.INT32;

import dev.rowmajor.kernels.cpu.CpuKernel;
import dev.rowmajor.kernels.cuda.CudaKernels;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.registry.KernelSpec;
import dev.rowmajor.kernels.registry.Port;
import dev.rowmajor.kernels.runtime.Program;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** What errors say when no kernel runs, or one breaks. */
class FailureTest {
  private static final Graph GRAPH = graph(SCALE, FLOAT64, 3);

  private static void oops() {
    throw new IllegalStateException("oops");
  }

  @Test
  void withNoKernelEveryCandidateIsListedWithItsReason() {
    Dispatcher dispatcher =
        dispatcher(
            scale("a").port("x", Port.of(INT32)).build(SCALING),
            scale("b").port("x", Port.ANY.length(0, 8, 16)).build(SCALING),
            scale("c").maxRows(1).build(SCALING),
            scale("d").requires("luck", request -> false).build(SCALING),
            KernelSpec.of("scale", CudaKernels.CUDA, "e").build((request, setup) -> context -> {}));
    assertFails(ErrorCode.NO_KERNEL, () -> open(dispatcher, GRAPH))
        .hasMessageContainingAll(
            "no cpu kernel takes scale{factor=2.0}(float64[3])",
            "a needs x as int32, and no cast from float64 keeps the meaning",
            "needs x with 8 to 16 along axis 0, not [3]",
            "needs a batch size of at most 1",
            "d needs luck",
            "e is for cuda");
  }

  @Test
  void anOperatorWithoutKernelsSaysSo() {
    assertFails(ErrorCode.NO_KERNEL, () -> open(dispatcher(), GRAPH))
        .hasMessageEndingWith("none is registered for it");
  }

  @Test
  void aFailureInAKernelOrItsFactoryNamesTheCallAndTheDevice() {
    for (CpuKernel.Factory factory :
        List.<CpuKernel.Factory>of(
            request -> {
              oops();
              return context -> {};
            },
            request -> context -> oops())) {
      assertFails(
              ErrorCode.KERNEL_FAILED,
              () -> row(open(dispatcher(scale("k").build(factory)), GRAPH), 1, 2, 3))
          .hasMessageContainingAll("scale{factor=2.0}(float64[3]) failed in k on cpu (", "oops")
          .hasCauseInstanceOf(IllegalStateException.class);
    }
  }

  @Test
  void aKernelThatThrowsWhileDecliningIsNamed() {
    Dispatcher dispatcher =
        dispatcher(
            scale("k")
                .declines(
                    request -> {
                      oops();
                      return Optional.empty();
                    })
                .build(SCALING));
    assertFails(ErrorCode.KERNEL_FAILED, () -> open(dispatcher, GRAPH))
        .hasMessageContainingAll("scale/cpu/k", "scale{factor=2.0}(float64[3])", "oops")
        .hasCauseInstanceOf(IllegalStateException.class);
  }

  @Test
  void aKernelsOwnCodeIsKept() {
    CpuKernel refusing =
        context -> {
          throw new KernelException(ErrorCode.LIMIT_EXCEEDED, "too long");
        };
    Program program = open(dispatcher(scale("k").build(request -> refusing)), GRAPH);
    assertFails(ErrorCode.LIMIT_EXCEEDED, () -> row(program, 1, 2, 3))
        .hasMessageContainingAll("failed in k on cpu", "too long");
  }

  @Test
  void anUnknownTypeOfDeviceIsRefused() {
    assertFails(
            ErrorCode.NO_DEVICE,
            () -> open(dispatcher(), GRAPH, RunOptions.on(new DeviceChoice("tpu"))))
        .hasMessageContaining("no type of device 'tpu'");
  }
}
