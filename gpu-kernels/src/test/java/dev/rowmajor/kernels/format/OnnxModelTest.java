package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.TinyModel.tensor;
import static dev.rowmajor.kernels.format.TinyModel.withInput;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import dev.rowmajor.kernels.model.Network;
import dev.rowmajor.kernels.testing.Case;
import dev.rowmajor.kernels.testing.Reference;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class OnnxModelTest {
  private static MemoryFile written(DataFile file) throws IOException {
    ByteArrayOutputStream model = new ByteArrayOutputStream();
    ByteArrayOutputStream side = new ByteArrayOutputStream();
    OnnxFiles.read(file).write(model, "weights", side);
    return MemoryFile.of("copy.onnx", model.toByteArray()).beside("weights", side.toByteArray());
  }

  private static List<double[]> score(Network network) {
    return Reference.evaluate(network.sample(), new Case("", network.sample(), 0).row(0));
  }

  @Test
  void aWrittenModelReadsBackTheSame() throws IOException {
    // These are large enough for the side file, and one spans several of the writer's chunks.
    int width = 600;
    TinyModel mixed =
        withInput("N", width)
            .random("w", width, 120)
            .initializer(
                tensor("keep", DataType.BOOL, width)
                    .addAllInt32Data(IntStream.range(0, width).map(at -> at % 2).boxed().toList()))
            .initializer(
                tensor("half", DataType.FLOAT16, width)
                    .addAllInt32Data(Collections.nCopies(width, 0xc100)))
            .initializer(
                tensor("order", DataType.INT32, width)
                    .addAllInt32Data(
                        IntStream.range(0, width).map(at -> 7 * at % width).boxed().toList()))
            .nodes(
                """
                fill = Cast<to=1>(half)
                a = Where(keep, x, fill)
                b = Gather<axis=1>(a, order)
                y = MatMul(b, w)
                """);
    for (TinyModel model :
        List.of(mixed, SampleModels.pipeline(), SampleModels.encoder("N", "length"))) {
      Network original = model.network();
      Network copy = OnnxFiles.read(written(written(model.file()))).network();
      assertThat(copy.describe()).isEqualTo(original.describe());
      assertThat(copy.vocabulary()).isEqualTo(original.vocabulary());
      assertThat(score(copy)).containsExactlyElementsOf(score(original));
    }
  }

  @Test
  void refusesAnOutputWhoseNameANotebookWouldObey() {
    TinyModel model = withInput("N", 2).nodes("y = Relu(x)\n%html = Neg(x)").output("%html");
    assertThatThrownBy(model::predictor).hasMessageContainingAll("'%html'", "rename it");
  }

  @Test
  void largeWholePowersAreExact() {
    TinyModel model =
        new TinyModel().input("x", DataType.INT64, "N", 2).node("y = Pow(x, [51 16])");
    assertThat(model.predict(List.of(-2, 10)))
        .isEqualTo(List.of(-(1L << 51), 10_000_000_000_000_000L));
  }

  @ParameterizedTest
  @CsvSource({"Relu, Infinity", "Tanh, -Infinity"})
  void aZeroGetsItsSign(String operator, float expected) {
    TinyModel model = withInput("N", 64).nodes("a = %s(x)\ny = Reciprocal(a)".formatted(operator));
    assertThat(model.predict(Collections.nCopies(64, -0f)))
        .isEqualTo(Collections.nCopies(64, expected));
  }

  @Test
  void anEmptySequenceNeedNotShowItsWidth() {
    TinyModel model = withInput("N", "length", 2).node("y = ReduceSum<keepdims=0>(x, [1])");
    assertThat(model.predict(List.of())).isEqualTo(List.of(0f, 0f));
  }

  @Test
  void freeAxesThatMustDifferAreRefusedWithTheRemedy() {
    withInput("N", "a")
        .input("z", DataType.FLOAT, "N", "b")
        .random("v", 30, 2)
        .random("w", 40, 2)
        .nodes("p = MatMul(x, v)\nq = MatMul(z, w)\ny = Add(p, q)")
        .assertUnsupported("with its widths fixed");
  }

  @Test
  void describesInputsOutputsLayersAndCosts() {
    TinyModel model =
        withInput("N", 30)
            .random("w", 30, 40)
            .random("b", 40)
            .node("a = Gemm(x, w, b)")
            .node("y = Relu(a)");
    assertThat(model.predictor().describe())
        .isEqualTo(
            """
            Inputs
              x: float32[30]
            Outputs
              y: float32[40]
            Layers
              dense([30], [30, 40], [40]) -> float32[40]
              relu([40]) -> float32[40]
            Parameters: 1,240
            Operations for each row: 2,440\
            """);
    assertThat(SampleModels.pipeline().network().describe())
        .contains("plan: string[1]", "y: string\n", "odds: map of 2 string keys to float32");
    assertThat(SampleModels.encoder("N", "length").network().describe())
        .contains("Layers, for rows of [8, 4]", "Parameters: 20");
  }
}
