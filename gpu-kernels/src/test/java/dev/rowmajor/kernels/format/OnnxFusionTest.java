package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.TinyModel.assertClose;
import static dev.rowmajor.kernels.format.TinyModel.numbers;
import static dev.rowmajor.kernels.format.TinyModel.withInput;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@link Idioms} and the folding of scales and shifts make of a model. */
final class OnnxFusionTest {
  private static final String ERF_GELU =
      """
      a = Div(x, 1.4142135)
      b = Erf(a)
      c = Add(b, 1.0)
      d = Mul(x, c)
      y = Mul(d, 0.5)
      """;

  private static final String TANH_GELU =
      """
      half = Mul(0.5, x)
      a = Pow(x, 3.0)
      b = Mul(a, 0.044715)
      c = Add(x, b)
      d = Mul(c, 0.7978846)
      e = Tanh(d)
      f = Add(1.0, e)
      y = Mul(half, f)
      """;

  private static final String LAYER_NORM =
      """
      mean = ReduceMean(x, [-1])
      centred = Sub(x, mean)
      square = Pow(centred, 2.0)
      variance = ReduceMean(square, [-1])
      sum = Add(variance, 3.0)
      deviation = Sqrt(sum)
      normal = Div(centred, deviation)
      scaled = Mul(normal, [2.0 4.0])
      y = Add(scaled, [10.0 20.0])
      """;

  @Test
  void aProductReadsItsRightSideTransposedWithoutACopy() {
    TinyModel model =
        withInput("N", 2, 2).nodes("r = Relu(x)\nt = Transpose<perm=[0 2 1]>(r)\ny = MatMul(x, t)");
    assertThat(model.layers()).containsExactly("relu/1", "matmul/2");
    assertClose(TinyModel.numbers(model.predict(new int[][] {{1, -2}, {3, 4}})), 1, -5, 3, 25);
  }

  @Test
  void bothFormsOfGeluBecomeOneCall() {
    for (Object batch : List.of("N", 1, 4)) {
      TinyModel exact = withInput(batch, 2).nodes(ERF_GELU);
      assertThat(exact.layers()).containsExactly("gelu/1");
      assertClose(exact.score(-1, 2), -0.158655, 1.954500);
      TinyModel approximate = withInput(batch, 2).nodes(TANH_GELU);
      assertThat(approximate.layers()).containsExactly("gelu/1");
      assertClose(approximate.score(-1, 2), -0.158808, 1.954598);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "1.4142135, 1.414",
    "0.5, 0.501",
    "1.0, 1.001",
    "Erf, Tanh",
    "0.044715, 0.0447",
    "0.7978846, 0.8",
    "3.0, 2.0",
    "0.5, [0.5 0.6]"
  })
  void whatIsNearlyGeluStaysAsItIs(String right, String wrong) {
    String formula = ERF_GELU.contains(right) ? ERF_GELU : TANH_GELU;
    assertThat(withInput("N", 2).nodes(formula.replace(right, wrong)).layers())
        .doesNotContain("gelu/1");
  }

  @Test
  void aSpelledOutLayerNormBecomesOneCall() {
    for (Object batch : List.of("N", 1, 4)) {
      TinyModel model = withInput(batch, 2, 2).nodes(LAYER_NORM);
      assertThat(model.layers()).containsExactly("layer_norm/3");
      assertClose(model.score(0, 2, 7, 5), 9, 22, 11, 18);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "[-1] | [1]",
        "(square, [-1]) | (square, [1])",
        "Pow(centred, 2.0) | Pow(x, 2.0)",
        "Pow(centred, 2.0) | Pow(centred, 4.0)",
        "Div(centred | Div(x",
        "Sub(x, mean) | Sub(mean, x)",
        "ReduceMean(square | ReduceSum(square",
        "3.0 | [3.0 4.0]",
        "ReduceMean(x | ReduceMean<keepdims=0>(x"
      })
  void whatIsNearlyALayerNormStaysAsItIs(String right, String wrong) {
    assertThat(withInput(1, 2, 2).nodes(LAYER_NORM.replace(right, wrong)).layers())
        .noneMatch(layer -> layer.startsWith("layer_norm"));
  }

  @Test
  void anAddAndABatchNormFoldIntoTheProductBeforeThem() {
    TinyModel model =
        withInput("N", 2)
            .counting("w", 2, 2)
            .nodes(
                """
                a = MatMul(x, w)
                b = Add([1.0 2.0], a)
                y = BatchNormalization<epsilon=1.0>(b, [2.0 6.0], [0.5 0.0], [2.0 4.0], [3.0 8.0])
                """);
    assertThat(model.layers()).containsExactly("matmul/3");
    assertClose(numbers(model.predict(List.of(1, 10))), 30.5, 80);
  }

  private static TinyModel scaled(String offset, String scale) {
    return withInput("N", 2)
        .node("a = ai.onnx.ml.Scaler<offset=[%s 1.0], scale=[%s 0.5]>(x)".formatted(offset, scale))
        .node("y = ai.onnx.ml.LinearRegressor<coefficients=[0.3 2.0], intercepts=[1.0]>(a)");
  }

  @Test
  void aModerateScalerFoldsIntoTheProductAfterIt() {
    assertThat(scaled("3.0", "0.1").layers()).containsExactly("dense/3");
    assertClose(numbers(scaled("3.0", "0.1").predict(List.of(13, 2))), 2.3);
  }

  @Test
  void aMeanFarAboveItsDeviationIsSubtractedFirst() {
    TinyModel model = scaled("1.0e9", "0.1");
    assertThat(model.layers()).containsExactly("subtract/2", "dense/3");
    // These are neighbours in float32.
    assertClose(numbers(model.predict(List.of(1e9, 2))), 2);
    assertClose(numbers(model.predict(List.of(1e9 + 64, 2))), 3.92);
  }

  @Test
  void aFactorThatCouldOverflowSixteenBitsIsNotFolded() {
    assertThat(scaled("0.0", "1.0e-6").layers()).contains("multiply/2");
  }

  @Test
  void aProductThatIsAlsoUsedUnscaledIsComputedOnce() {
    TinyModel model =
        withInput("N", 2)
            .counting("w", 2, 2)
            .node("a = MatMul(x, w)")
            .node("y = Mul(a, 2.0)")
            .output("a");
    assertThat(model.layers()).containsExactly("matmul/2", "multiply/2");
  }
}
