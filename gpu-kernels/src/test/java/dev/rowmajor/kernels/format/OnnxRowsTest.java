package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.TinyModel.attribute;
import static dev.rowmajor.kernels.format.TinyModel.withInput;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import dev.rowmajor.kernels.Predictor;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.testing.Reference;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

final class OnnxRowsTest {
  @Test
  void inputsAndOutputsLoseTheirFirstAxisWhateverItsLength() {
    for (Object batch : List.of("N", "", 1, 32, -1)) {
      Graph graph = withInput(batch, 2, 3).node("y = Flatten(x)").output("x").read();
      assertThat(graph.inputs().get(0).type().shape()).isEqualTo(Shape.of(2, 3));
      assertThat(graph.outputs())
          .extracting(output -> output.name() + output.value().type().shape())
          .containsExactly("y[6]", "x[2, 3]");
    }
  }

  @Test
  void anOutputLosesItsBatchAxisWhereverThatIs() {
    Predictor model =
        withInput("N", "length", 2).node("y = Transpose<perm=[1 0 2]>(x)").predictor();
    assertThat(model.predict(Map.of("x", new int[][] {{1, 2}})))
        .containsEntry("y", List.of(List.of(1f, 2f)));
    assertThat(model.predict(Map.of("x", new int[][] {{1, 2}, {3, 4}})))
        .containsEntry("y", List.of(List.of(1f, 2f), List.of(3f, 4f)));
  }

  @Test
  void aFreeLengthIsBoundLater() {
    Graph graph = withInput("N", "length", 2).counting("v", 2).node("y = MatMul(x, v)").read();
    assertThat(graph.inputs().get(0).type().shape()).isEqualTo(Shape.of(Shape.FREE, 2));
    Graph bound = graph.bind(List.of(Shape.of(3, 2)));
    assertThat(Reference.evaluate(bound, List.of(new double[] {1, 0, 0, 1, 1, 1})).get(0))
        .containsExactly(1, 2, 3);
  }

  @Test
  void severalLengthsMayBeFree() {
    assertThat(withInput("N", "height", "width").node("y = Relu(x)").predict(new int[][] {{-1, 2}}))
        .isEqualTo(List.of(List.of(0f, 2f)));
    TinyModel outer =
        withInput("N", "height", 1)
            .input("z", DataType.FLOAT, "N", 1, "width")
            .node("y = Mul(x, z)");
    assertThat(outer.read().outputs().get(0).value().shape())
        .isEqualTo(Shape.of(Shape.FREE, Shape.FREE));
    assertThat(
            outer
                .predictor()
                .predict(Map.of("x", new int[][] {{1}, {2}}, "z", new int[][] {{3, 4, 5}})))
        .containsEntry("y", List.of(List.of(3f, 4f, 5f), List.of(6f, 8f, 10f)));
  }

  @Test
  void shapeArithmeticFollowsEachRowsLength() {
    Predictor model =
        withInput("N", "length")
            .nodes(
                """
                shape = Shape(x)
                length = Gather(shape, 1)
                positions = Range(0, length, 1)
                offsets = Cast<to=1>(positions)
                y = Add(x, offsets)
                """)
            .predictor();
    List<Map<String, List<Integer>>> rows =
        Stream.of(List.of(5, 5, 5), List.of(7), List.<Integer>of(), List.of(1, 1, 1))
            .map(row -> Map.of("x", row))
            .toList();
    assertThat(model.predict(rows))
        .extracting(row -> row.get("y"))
        .containsExactly(List.of(5f, 6f, 7f), List.of(7f), List.of(), List.of(1f, 2f, 3f));
  }

  @Test
  void aRowLongerThanTheModelsPositionsIsRefused() {
    TinyModel model =
        withInput("N", "length")
            .counting("table", 3)
            .nodes(
                """
                length = Shape<start=1>(x)
                positions = Slice(table, [0], length)
                y = Add(x, positions)
                """);
    assertThat(model.predict(List.of(10, 20))).isEqualTo(List.of(11f, 22f));
    assertThatThrownBy(() -> model.predict(List.of(1, 2, 3, 4)))
        .hasMessageContainingAll("SHAPE_MISMATCH", "Add node 'y'");
  }

  @Test
  void aModelForAnyBatchSeesABatchOfOne() {
    TinyModel model =
        withInput("N", 1)
            .nodes(
                """
                rows = Shape<end=1>(x)
                count = Cast<to=1>(rows)
                y = Mul(x, count)
                """);
    assertThat(model.predictor().predict(List.of(Map.of("x", 3), Map.of("x", 4))))
        .extracting(row -> row.get("y"))
        .containsExactly(List.of(3f), List.of(4f));
  }

  @Test
  void aModelForOneRowMayDoAnythingWithItsBatchAxis() {
    assertThat(withInput(1, 2).counting("w", 1, 2).node("y = Gemm<transA=1>(x, w)").score(1, 10))
        .containsExactly(1, 2, 10, 20);
    assertThat(withInput(1, 2).counting("w", 2, 1).node("y = MatMul(w, x)").score(1, 10))
        .containsExactly(1, 10, 2, 20);
    assertThat(withInput(1, 2).counting("y", 1, 2).score(7, 7)).containsExactly(1, 2);
  }

  @Test
  void theBatchMayMoveOrMergeWithAnotherAxis() {
    assertThat(withInput("N", 2).node("y = Flatten<axis=0>(x)").score(1, 10))
        .containsExactly(1, 10);
    assertThat(withInput("N", 2, 2).node("y = Flatten<axis=2>(x)").score(1, 2, 3, 4))
        .containsExactly(1, 2, 3, 4);
    assertThat(withInput("N", 2).counting("w", 1, 2, 2).node("y = MatMul(x, w)").score(1, 10))
        .containsExactly(31, 42);
    assertThat(withInput("N", 2).counting("c", 1, 1, 2).node("y = Add(x, c)").score(1, 10))
        .containsExactly(2, 12);
  }

  static Stream<Arguments> modelsThatMixRows() {
    return Stream.of(
        argumentSet("softmax down a column", withInput("N", 2).node("y = Softmax(x)", axis(0))),
        argumentSet("softmax of one value a row", withInput("N").node("y = LogSoftmax(x)")),
        argumentSet(
            "old softmax of all", withInput("N", 2).opset(11).node("y = Softmax(x)", axis(-2))),
        argumentSet(
            "layer norm of all",
            withInput("N", 2).counting("s", 2).node("y = LayerNormalization(x, s)", axis(0))),
        argumentSet(
            "transA on data",
            withInput(3, 2).counting("w", 3, 2).node("y = Gemm(x, w)", attribute("transA", 1))),
        argumentSet(
            "rows times rows", withInput("N", 2).node("y = Gemm(x, x)", attribute("transB", 1))),
        argumentSet(
            "data on the right", withInput(3, 2).counting("w", 2, 3).node("y = MatMul(w, x)")),
        argumentSet("a sum of rows", withInput(2).counting("w", 2, 2).node("y = MatMul(x, w)")),
        argumentSet(
            "weights per row", withInput(3, 1, 2).counting("w", 3, 2, 2).node("y = MatMul(x, w)")),
        argumentSet(
            "a constant per row", withInput(3, 2).counting("c", 3, 2).node("y = Add(x, c)")),
        argumentSet(
            "a bias per row",
            withInput(2, 2).counting("w", 2, 2).counting("c", 2, 1).node("y = Gemm(x, w, c)")),
        argumentSet(
            "a column against a vector",
            withInput("N", 1).input("z", DataType.FLOAT, "N").node("y = Sub(x, z)")),
        argumentSet("a square of rows", withInput("N", "N").node("y = Softmax(x)")));
  }

  private static AttributeProto axis(int axis) {
    return attribute("axis", axis);
  }

  @ParameterizedTest
  @MethodSource("modelsThatMixRows")
  void refusesAModelWhoseRowsAffectEachOther(TinyModel model) {
    model.assertUnsupported("batch", "rows cannot be scored one by one");
  }

  @Test
  void refusesInputsAndOutputsWithoutABatchAxis() {
    withInput().node("y = Relu(x)").assertUnsupported("input 'x': no declared batch axis");
    withInput("N", 2).counting("y", 1, 2).assertUnsupported("output 'y' has no batch axis");
  }
}
