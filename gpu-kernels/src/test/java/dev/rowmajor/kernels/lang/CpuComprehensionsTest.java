package dev.rowmajor.kernels.lang;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CpuComprehensionsTest {
  static Stream<Sample> samples() {
    return Stream.of(
            Arithmetic.all(),
            Arithmetic.singleFunctions().toList(),
            Models.all(),
            Models.withOptions())
        .flatMap(List::stream);
  }

  @ParameterizedTest
  @MethodSource("samples")
  void givesTheKnownAnswers(Sample sample) {
    Engine.CPU.forEach(sample::check);
  }

  @Test
  void productsGoToTheTunedKernels() {
    assertThat(Models.matmul().kernels(Engine.VECTOR)).containsExactly("matmul: vector-product");
    assertThat(Models.matmul().kernels(Engine.PLAIN)).containsExactly("matmul: plain-product");
    assertThat(Models.batchedMatmul().kernels(Engine.VECTOR))
        .containsExactly("matmul: vector-product");
    assertThat(Models.convolution().kernels(Engine.VECTOR)).contains("dense: vector-product");
  }

  @Test
  void layersTakeTheirBiasAndReluHoweverTheyAreWritten() {
    assertThat(Models.perceptron().kernels(Engine.VECTOR))
        .hasSize(3)
        .containsOnly("dense+relu: vector-product");
  }

  @Test
  void withoutTheLibraryProductsAreGenerated() {
    assertThat(Models.perceptron().with("library", false).kernels(Engine.VECTOR))
        .hasSize(3)
        .allMatch(kernel -> kernel.endsWith(": vector-loop"));
  }

  @Test
  void foldsTakeTheirProducersAndConsumers() {
    Engine.CPU.forEach(Models.norm()::check);
    assertThat(Models.norm().kernels(Engine.VECTOR))
        .containsExactly("norm.Gap+norm.total+norm.y: vector-loop");
  }

  @Test
  void withoutFusionEachStatementIsAKernel() {
    assertThat(Models.norm().with("fuse", false).kernels(Engine.VECTOR)).hasSize(3);
    assertThat(Models.perceptron().with("fuse", false).kernels(Engine.VECTOR))
        .hasSizeGreaterThan(6)
        .noneMatch(kernel -> kernel.contains("+"));
  }

  @Test
  void readsThatShapesAloneProveSafeAreNotCheckedForEachRow() {
    assertThat(Models.paddedConvolution().kernels(Engine.VECTOR))
        .noneMatch(kernel -> kernel.contains("check"));
    assertThat(Models.embeddingBag().kernels(Engine.VECTOR))
        .anyMatch(kernel -> kernel.contains("check"));
  }
}
