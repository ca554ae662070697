package dev.rowmajor.kernels.lang;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.testing.Simulator;
import dev.rowmajor.kernels.testing.TestGpu;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("gpu")
class GpuComprehensionsTest {
  private static final Optional<Simulator> SIMULATOR = TestGpu.start();

  /** The simulator takes most of a second to compile a kernel. */
  private static final int DEFINITIONS =
      Integer.getInteger("rowmajor.test.definitions", TestGpu.isReal() ? 100 : 4);

  static Stream<Sample> samples() {
    return Stream.of(Arithmetic.all(), Models.all(), Models.withOptions()).flatMap(List::stream);
  }

  @AfterEach
  void nothingWasMisused() {
    SIMULATOR.ifPresent(machine -> assertThat(machine.takeViolations()).isEmpty());
  }

  @ParameterizedTest
  @MethodSource("samples")
  void givesTheKnownAnswers(Sample sample) {
    sample.check(Engine.GPU);
  }

  @Test
  void randomDefinitionsGiveTheAnswersOfTheReference() {
    RandomDefinition.check(DEFINITIONS, List.of(Engine.GPU));
  }

  @Test
  void productsGoToCublasWithTheirBiasAndRelu() {
    assertThat(Models.matmul().kernels(Engine.GPU)).containsExactly("matmul: cublaslt");
    assertThat(Models.batchedMatmul().kernels(Engine.GPU)).containsExactly("matmul: cublaslt");
    assertThat(Models.convolution().kernels(Engine.GPU)).contains("dense: cublaslt");
    assertThat(Models.perceptron().kernels(Engine.GPU))
        .hasSize(3)
        .containsOnly("dense+relu: cublaslt");
  }

  @Test
  void withoutTheLibraryProductsAreGenerated() {
    assertThat(Models.perceptron().with("library", false).kernels(Engine.GPU))
        .hasSize(3)
        .allMatch(kernel -> kernel.endsWith(": nvrtc"));
  }

  @Test
  void withoutFusionEachStatementIsAKernel() {
    assertThat(Models.perceptron().with("fuse", false).kernels(Engine.GPU))
        .hasSizeGreaterThan(6)
        .noneMatch(kernel -> kernel.contains("+"));
  }

  @Test
  void foldsTakeTheirProducersAndConsumers() {
    Models.norm().check(Engine.GPU);
    assertThat(Models.norm().kernels(Engine.GPU))
        .containsExactly("norm.Gap+norm.total+norm.y: nvrtc");
  }

  @Test
  void outputsMayBeEmptyConstantOrCopies() {
    Sample.of(
            """
            def edges(float(N) X, float(E) None) -> (Copy, Again, Empty, total) {
              Copy(i) = X(i)  Again(i) = Copy(i)  Empty(e) = None(e) + 1  total +=! None(e)
            }
            """)
        .row("float32 1 2; float32", "float32 1 2; float32 1 2; float32; float32[] 0")
        .row("float32 3 4; float32", "float32 3 4; float32 3 4; float32; float32[] 0")
        .check(Engine.GPU);
  }
}
