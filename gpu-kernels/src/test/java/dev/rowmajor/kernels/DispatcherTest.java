package dev.rowmajor.kernels;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.testing.Case;
import dev.rowmajor.kernels.testing.Cases;
import dev.rowmajor.kernels.testing.ChildJvm;
import dev.rowmajor.kernels.testing.Simulator;
import dev.rowmajor.kernels.testing.TestGpu;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a JVM does with the devices and modules that it finds. */
class DispatcherTest {
  private static final String VECTOR_FLAG = "--add-modules=jdk.incubator.vector";

  /** Scores a model once for each device choice in its arguments, and prints what happened. */
  static final class Scorer {
    public static void main(String[] choices) {
      Case sample =
          Boolean.getBoolean("light")
              ? Cases.perceptron(Case.SEED, 8, 2)
              : Cases.perceptron(Case.SEED, 8, 64, 32, 2);
      for (String choice : choices) {
        try (Program program =
            Dispatcher.shared()
                .open(
                    sample.graph(),
                    List.of(Shape.of(8)),
                    new DeviceChoice(choice.toLowerCase(Locale.ROOT)))) {
          sample.check(program, 9);
          System.out.println(choice + " ran on " + program.device() + " " + program.kernels());
        } catch (KernelException e) {
          System.out.println(choice + " failed: " + e.getMessage());
        }
      }
    }
  }

  @Test
  void withoutAGpuAutoSaysWhyOnceAndGpuFailsWithTheReason() throws Exception {
    Map<String, String> noGpu =
        Map.of("LD_LIBRARY_PATH", Simulator.directory().toString(), "ROWMAJOR_SIM_DEVICES", "0");
    assertThat(ChildJvm.start(Scorer.class, noGpu, VECTOR_FLAG, "AUTO", "AUTO", "GPU").output())
        .containsOnlyOnce("Scoring on the CPU: no usable GPU: cuInit returned CUDA_ERROR_NO_DEVICE")
        .contains("AUTO ran on cpu")
        .contains("GPU failed: [NO_DEVICE] no usable GPU: cuInit returned CUDA_ERROR_NO_DEVICE");
  }

  @Test
  void gpuIsFoundOnTheLibraryPathUnlessTheCpuIsChosen() throws Exception {
    Map<String, String> gpu = TestGpu.environment();
    assertThat(ChildJvm.start(Scorer.class, gpu, VECTOR_FLAG, "CPU", "GPU").output())
        .contains("CPU ran on cpu", "GPU ran on gpu 0", "dense+relu: cublaslt");
  }

  @Test
  void autoKeepsALightProgramOnTheCpuAndSaysSo() throws Exception {
    assertThat(
            ChildJvm.start(
                    Scorer.class, TestGpu.environment(), "-Dlight=true", "AUTO", "AUTO", "GPU")
                .output())
        .containsOnlyOnce("Scoring on the CPU: a trip to a GPU pays from")
        .contains("AUTO ran on cpu", "GPU ran on gpu 0")
        .doesNotContain("AUTO ran on gpu");
  }

  @Test
  void onAFullCardAutoFallsBackAndGpuFailsWithTheSizes() throws Exception {
    Map<String, String> full =
        Map.of(
            "LD_LIBRARY_PATH",
            Simulator.directory().toString(),
            "ROWMAJOR_SIM_MEMORY_BYTES",
            "100000");
    assertThat(ChildJvm.start(Scorer.class, full, "AUTO", "GPU").output())
        .contains("AUTO ran on cpu")
        .containsPattern("GPU failed: .OUT_OF_DEVICE_MEMORY.* no room for [0-9]+ bytes");
  }

  @Test
  void withoutCublasProductsRunOnAGeneratedKernelWithTheirActivations() throws Exception {
    Map<String, String> bare =
        Map.of("LD_LIBRARY_PATH", Simulator.directoryWithoutCublas().toString());
    assertThat(ChildJvm.start(Scorer.class, bare, "AUTO", "GPU").output())
        .containsOnlyOnce("libcublasLt.so.13")
        .contains(
            "AUTO ran on gpu 0",
            "GPU ran on gpu 0",
            "[dense+relu: nvrtc, dense+relu: nvrtc, dense: nvrtc");
  }

  @Test
  void withoutTheVectorModulePlainKernelsRunAndOneLineNamesTheFlag() throws Exception {
    assertThat(ChildJvm.start(Scorer.class, Map.of(), "CPU", "CPU").output())
        .containsOnlyOnce(VECTOR_FLAG)
        .contains("cpu (plain Java) [dense+relu: plain-product");
  }
}
