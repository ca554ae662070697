package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.TinyModel.assertClose;
import static dev.rowmajor.kernels.format.TinyModel.attribute;
import static dev.rowmajor.kernels.format.TinyModel.tensor;
import static dev.rowmajor.kernels.format.TinyModel.withInput;
import static org.assertj.core.api.Assertions.assertThat;

import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Expected values are worked out by hand, or with NumPy from the formulas of ONNX's manual. */
final class OnnxOperatorsTest {
  @ParameterizedTest
  @CsvSource({
    "Relu, 0, 2",
    "LeakyRelu, -0.01, 2",
    "Elu, -0.632121, 2",
    "Sigmoid, 0.268941, 0.880797",
    "Tanh, -0.761594, 0.964028",
    "Erf, -0.842701, 0.995322",
    "Gelu, -0.158655, 1.954500",
    "Softmax, 0.047426, 0.952574",
    "LogSoftmax, -3.048587, -0.048587",
    "Identity, -1, 2",
    "Dropout, -1, 2",
    "Flatten, -1, 2",
    "ai.onnx.Relu, 0, 2"
  })
  void unaryOperatorsHaveOnnxDefaults(String operator, double first, double second) {
    assertClose(withInput("N", 2).node("y = " + operator + "(x)").score(-1, 2), first, second);
  }

  @Test
  void activationsFollowTheirAttributes() {
    assertClose(withInput("N").node("y = LeakyRelu(x)", attribute("alpha", 0.5f)).score(-1), -0.5);
    assertClose(withInput("N").node("y = Elu(x)", attribute("alpha", 2f)).score(-1), -1.264241);
    assertClose(
        withInput("N").node("y = Gelu(x)", attribute("approximate", "tanh")).score(-1), -0.158808);
  }

  @ParameterizedTest
  @CsvSource({"Add, 5, 10", "Sub, -3, -6", "Mul, 4, 16", "Div, 0.25, 0.25"})
  void arithmeticKeepsItsOperandsOrder(String operator, double first, double second) {
    TinyModel model = withInput("N", 2).counting("c", 2).node("y = " + operator + "(c, x)");
    assertClose(model.score(4, 8), first, second);
  }

  @Test
  void aGemmWithABiasPerOutputIsOneDenseCallOnTheStoredWeights() {
    for (long[] bias : new long[][] {{3}, {1, 3}}) {
      TinyModel plain =
          withInput("N", 2).counting("w", 2, 3).counting("c", bias).node("y = Gemm(x, w, c)");
      TinyModel transposed =
          withInput("N", 2)
              .counting("w", 3, 2)
              .counting("c", bias)
              .node("y = Gemm(x, w, c)", attribute("transB", 1));
      assertClose(plain.score(1, 10), 42, 54, 66);
      assertClose(transposed.score(1, 10), 22, 45, 68);
      assertThat(plain.layers()).containsExactly("dense/3");
      assertThat(transposed.layers()).containsExactly("dense/3");
    }
  }

  @Test
  void gemmScalesTheProductAndAnyBroadcastAddend() {
    Function<long[], TinyModel> gemm =
        dims ->
            withInput("N", 2)
                .counting("w", 2, 2)
                .counting("c", dims)
                .node("y = Gemm(x, w, c)", attribute("alpha", 2f), attribute("beta", 0.5f));
    assertClose(gemm.apply(new long[] {2}).score(1, 10), 62.5, 85);
    for (long[] single : new long[][] {{}, {1}, {1, 1}}) {
      assertClose(gemm.apply(single).score(1, 10), 62.5, 84.5);
    }
  }

  @Test
  void gemmAddsAnOperandThatVariesByRow() {
    assertClose(
        withInput("N", 2).counting("w", 2, 2).node("y = Gemm(x, w, x)").score(1, 10), 32, 52);
  }

  @Test
  void gemmIgnoresAnAddendThatIsLeftOutOrScaledByZero() {
    Supplier<TinyModel> model =
        () ->
            withInput("N", 2)
                .counting("w", 2, 1)
                .initializer(tensor("c", DataType.FLOAT, 1).addFloatData(Float.NaN));
    assertClose(model.get().node("y = Gemm(x, w, )").score(1, 10), 21);
    assertClose(model.get().node("y = Gemm(x, w, c)", attribute("beta", 0f)).score(1, 10), 21);
  }

  @Test
  void gemmTransposesAConstantFirstOperand() {
    TinyModel model =
        withInput("N", 2)
            .counting("a", 2, 2)
            .node("w = Gemm(a, a)", attribute("transA", 1))
            .node("y = MatMul(x, w)");
    assertClose(model.score(1, 0), 10, 14);
  }

  @Test
  void matMulBroadcastsWithinARow() {
    assertClose(withInput("N", 2).counting("v", 2).node("y = MatMul(x, v)").score(1, 10), 21);
    assertClose(
        withInput("N", 2, 1).counting("w", 2, 2).node("y = MatMul(w, x)").score(1, 10), 21, 43);
    assertClose(withInput("N", 2, 2).node("y = MatMul(x, x)").score(1, 2, 3, 4), 7, 10, 15, 22);
  }

  @Test
  void softmaxSpansAllLaterAxesOnlyBeforeOpset13() {
    TinyModel model = withInput("N", 2, 2).node("y = Softmax(x)");
    assertClose(model.opset(12).score(1, 2, 3, 4), 0.032059, 0.087144, 0.236883, 0.643914);
    assertThat(model.read().outputs().get(0).value().type().shape()).isEqualTo(Shape.of(2, 2));
    assertClose(model.opset(13).score(1, 2, 3, 4), 0.268941, 0.731059, 0.268941, 0.731059);
  }

  @Test
  void layerNormWithAScalePerValueIsOneCall() {
    TinyModel model =
        withInput("N", 2, 2)
            .counting("s", 2, 2)
            .node(
                "y = LayerNormalization(x, s, s)", attribute("axis", 1), attribute("epsilon", 3f));
    assertClose(model.score(0, 0, 2, 2), 0.5, 1, 4.5, 6);
    assertThat(model.layers()).containsExactly("layer_norm/3");
  }

  @Test
  void layerNormBroadcastsAnyOtherScale() {
    TinyModel model =
        withInput("N", 2, 2)
            .counting("s", 2, 1)
            .node("y, mean = LayerNormalization(x, s, s)", attribute("epsilon", 3f));
    assertClose(model.score(0, 2, 7, 5), 0.5, 1.5, 3, 1);
  }

  @Test
  void constantNodesFeedOtherNodes() {
    TinyModel model =
        withInput("N", 2)
            .node("a = Constant()", attribute("value_float", 2f))
            .node("b = Constant()", attribute("value", tensor("", DataType.FLOAT).addFloatData(3)))
            .node("c = Constant()", attribute("value_int", 4))
            .node("d = Cast(c)", attribute("to", DataType.FLOAT_VALUE))
            .node("e = Mul(x, a)")
            .node("f = Add(e, b)")
            .node("y = Div(f, d)");
    assertClose(model.score(1, 10), 1.25, 5.75);
  }

  @ParameterizedTest
  @CsvSource({
    "FLOAT, DOUBLE, FLOAT64",
    "DOUBLE, FLOAT, FLOAT32",
    "FLOAT, FLOAT16, FLOAT32",
    "INT32, FLOAT, FLOAT32"
  })
  void castGivesTheNearestComputedType(DataType from, DataType to, ElementType element) {
    TinyModel model =
        new TinyModel().input("x", from, "N").node("y = Cast(x)", attribute("to", to.getNumber()));
    assertThat(model.read().outputs().get(0).value().type()).isEqualTo(TensorType.of(element));
  }

  @Test
  void dropoutRunsOnlyOutsideTraining() {
    Function<Integer, TinyModel> dropout =
        training ->
            withInput("N")
                .initializer(tensor("t", DataType.BOOL).addInt32Data(training))
                .node("y, mask = Dropout(x, , t)", attribute("seed", 1));
    assertClose(dropout.apply(0).score(3), 3);
    dropout.apply(1).assertUnsupported("training mode");
    assertThat(dropout.apply(0).output("mask").predictor().predict(Map.of("x", 3)))
        .isEqualTo(Map.of("y", 3f, "mask", true));
  }
}
