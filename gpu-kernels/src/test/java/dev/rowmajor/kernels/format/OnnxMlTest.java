package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.TinyModel.assertClose;
import static dev.rowmajor.kernels.format.TinyModel.numbers;
import static dev.rowmajor.kernels.format.TinyModel.withInput;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import dev.rowmajor.kernels.Predictor;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The operators of {@code ai.onnx.ml}, with expected values from the formulas of ONNX's manual. */
final class OnnxMlTest {
  private static TinyModel of(DataType type, int width, String call) {
    return new TinyModel().input("x", type, "N", width).node("y = ai.onnx.ml." + call + "(x)");
  }

  private static double[] score(String call, double... row) {
    return numbers(of(DataType.FLOAT, row.length, call).predict(row));
  }

  private static Map<String, Object> classify(String attributes, double... row) {
    return withInput("N", row.length)
        .node("y, scores = ai.onnx.ml.LinearClassifier<" + attributes + ">(x)")
        .output("scores")
        .predictor()
        .predict(Map.of("x", row));
  }

  @ParameterizedTest
  @CsvSource({
    "NONE, 1, 2, 0",
    "LOGISTIC, 0.731059, 0.880797, 0.5",
    "SOFTMAX, 0.244728, 0.665241, 0.090031"
  })
  void aClassifierGivesItsBestLabelAndTransformedScores(
      String transform, double a, double b, double c) {
    String model =
        "coefficients=[1.0 0.0 0.0 1.0 1.0 1.0], intercepts=[0.0 0.0 -3.0], post_transform='%s', "
            .formatted(transform);
    Map<String, Object> result = classify(model + "classlabels_strings=['a' 'b' 'c']", 1, 2);
    assertThat(result).containsEntry("y", "b");
    assertClose(numbers(result.get("scores")), a, b, c);
    assertThat(classify(model + "classlabels_ints=[7 -9007199254740993 5]", 1, 2))
        .containsEntry("y", -9007199254740993L);
  }

  @Test
  void oneRowOfCoefficientsDecidesBetweenTwoLabels() {
    String model = "coefficients=[1.0 -1.0], classlabels_ints=[3 8]";
    assertThat(classify(model, 5, 3)).isEqualTo(Map.of("y", 8L, "scores", List.of(-2f, 2f)));
    assertThat(classify(model, 3, 5)).containsEntry("y", 3L);
    assertThat(classify(model, 4, 4)).containsEntry("y", 3L);
  }

  @Test
  void aRegressorHasARowOfCoefficientsForEachTarget() {
    assertClose(score("LinearRegressor<coefficients=[1.0 2.0]>", 1, 10), 21);
    assertClose(
        score(
            "LinearRegressor<coefficients=[1.0 2.0 3.0 4.0], intercepts=[0.5 -1.0], targets=2>",
            1,
            10),
        21.5,
        42);
    of(DataType.FLOAT, 1, "LinearRegressor<coefficients=[1.0], post_transform='PROBIT'>")
        .assertUnsupported("post_transform = 'PROBIT'");
  }

  @Test
  void aScalerSubtractsAndThenMultiplies() {
    assertClose(score("Scaler<offset=[1.0 2.0], scale=[2.0 3.0]>", 5, 7), 8, 15);
    assertThat(of(DataType.INT64, 2, "Scaler<offset=[1.0], scale=[0.5]>").predict(List.of(2, 5)))
        .isEqualTo(List.of(0.5f, 2f));
    of(DataType.FLOAT, 3, "Scaler<offset=[1.0 2.0]>").assertMalformed("has 2 values");
  }

  @ParameterizedTest
  @CsvSource({"MAX, 0.75, -1", "L1, 0.428571, -0.571429", "L2, 0.6, -0.8"})
  void aNormalizerDividesByTheNormUnlessThatIsZero(String norm, double first, double second) {
    assertClose(score("Normalizer<norm='" + norm + "'>", 3, -4), first, second);
    assertClose(score("Normalizer<norm='" + norm + "'>", 0, 0), 0, 0);
  }

  @Test
  void anImputerReplacesOnlyItsMarker() {
    assertClose(
        score("Imputer<imputed_value_floats=[7.0 8.0], replaced_value_float=NaN>", 0, Double.NaN),
        0,
        8);
    assertThat(score("Imputer<imputed_value_floats=[7.0]>", 0, 1, Double.NaN))
        .containsExactly(7, 1, Double.NaN);
    assertThat(
            of(DataType.INT64, 2, "Imputer<imputed_value_int64s=[7 8], replaced_value_int64=-1>")
                .predict(List.of(-1, 0)))
        .isEqualTo(List.of(7L, 0L));
  }

  @Test
  void aBinarizerMarksWhatExceedsItsThreshold() {
    assertClose(score("Binarizer<threshold=1.0>", 0.5, 1, 1.5), 0, 0, 1);
    assertThat(of(DataType.INT64, 2, "Binarizer<threshold=-0.5>").predict(List.of(-1, 0)))
        .isEqualTo(List.of(0L, 1L));
  }

  @Test
  void aOneHotEncoderGivesZerosForAnUnknownCategory() {
    assertThat(
            of(DataType.STRING, 2, "OneHotEncoder<cats_strings=['b' 'é']>")
                .predict(List.of("é", "z")))
        .isEqualTo(List.of(List.of(0f, 1f), List.of(0f, 0f)));
    assertClose(
        numbers(of(DataType.INT64, 2, "OneHotEncoder<cats_int64s=[5 -1]>").predict(List.of(-1, 0))),
        0,
        1,
        0,
        0);
    assertClose(score("OneHotEncoder<cats_int64s=[1 2]>", 2.7), 0, 1);
  }

  @Test
  void aOneHotEncoderWithoutZerosRefusesAnUnknownCategory() {
    TinyModel model = of(DataType.STRING, 1, "OneHotEncoder<cats_strings=['b' 'a'], zeros=0>");
    assertClose(numbers(model.predict("a")), 0, 1);
    assertThatThrownBy(() -> model.predict("z"))
        .hasMessageContaining("'x' has a category that the model was not trained with");
  }

  @Test
  void aLabelEncoderMapsBetweenAnyTypes() {
    assertThat(
            of(DataType.STRING, 3, "LabelEncoder<keys_strings=['b' 'a'], values_int64s=[5 6]>")
                .predict(List.of("a", "z", "b")))
        .isEqualTo(List.of(6L, -1L, 5L));
    assertThat(
            of(DataType.INT64, 2, "LabelEncoder<keys_int64s=[9 2], values_strings=['p' 'q']>")
                .predict(List.of(2, 3)))
        .isEqualTo(List.of("q", "_Unused"));
    assertThat(
            of(
                    DataType.STRING,
                    2,
                    "LabelEncoder<keys_strings=['a'], values_strings=['b'], default_string='c'>")
                .predict(List.of("a", "b")))
        .isEqualTo(List.of("b", "c"));
    assertClose(
        score(
            "LabelEncoder<keys_floats=[NaN 1.5 0.0 1.5], values_floats=[1.0 2.0 3.0 4.0], default_float=9.0>",
            Double.NaN,
            1.5,
            -0.0,
            2),
        1,
        4,
        3,
        9);
  }

  @Test
  void theFirstLabelEncoderMapsClassesToPositionsOrBack() {
    String call = "LabelEncoder<classes_strings=['a' 'b'], default_int64=7, default_string='none'>";
    assertThat(of(DataType.STRING, 2, call).predict(List.of("b", "z"))).isEqualTo(List.of(1L, 7L));
    assertThat(of(DataType.INT64, 2, call).predict(List.of(0, 2))).isEqualTo(List.of("a", "none"));
  }

  @Test
  void aFeatureVectorizerPadsOrCutsEachInputToItsWidth() {
    Predictor model =
        withInput("N", 2)
            .input("id", DataType.INT64, "N")
            .node("y = ai.onnx.ml.FeatureVectorizer<inputdimensions=[3 1 1]>(x, id, x)")
            .predictor();
    assertThat(model.predict(Map.of("x", List.of(1, 2), "id", 7)))
        .containsEntry("y", List.of(1f, 2f, 0f, 7f, 1f));
  }

  @Test
  void aFeatureExtractorPicksColumnsOrLabels() {
    assertThat(
            withInput("N", 3)
                .node("y = ai.onnx.ml.ArrayFeatureExtractor(x, [2 0])")
                .predict(List.of(1, 2, 3)))
        .isEqualTo(List.of(3f, 1f));
    Function<String, Object> best =
        labels ->
            withInput("N", 2)
                .node("at = ArgMax<axis=1>(x)")
                .node("label = ai.onnx.ml.ArrayFeatureExtractor(" + labels + ", at)")
                .node("y = Reshape(label, [-1])")
                .predict(List.of(1, 2));
    assertThat(best.apply("['no' 'yes']")).isEqualTo("yes");
    assertThat(best.apply("[10 20]")).isEqualTo(20L);
  }

  @Test
  void aZipMapPairsLabelsWithValues() {
    assertThat(
            of(DataType.FLOAT, 2, "ZipMap<classlabels_strings=['b' 'a']>").predict(List.of(1, 2)))
        .isEqualTo(Map.of("b", 1f, "a", 2f));
    assertThat(of(DataType.FLOAT, 2, "ZipMap<classlabels_int64s=[4 3]>").predict(List.of(1, 2)))
        .isEqualTo(Map.of(4L, 1f, 3L, 2f));
    of(DataType.FLOAT, 2, "ZipMap<classlabels_int64s=[4 4]>")
        .assertMalformed("one different label");
  }

  @Test
  void stringsAreNeverTakenForNumbers() {
    Supplier<TinyModel> text = () -> new TinyModel().input("x", DataType.STRING, "N", 1);
    assertThat(text.get().node("y = Equal(x, 'a')").predict("a")).isEqualTo(List.of(true));
    text.get().node("y = Add(x, 1)").assertUnsupported("strings as an input");
    text.get().node("y = Equal(x, 0)").assertUnsupported("strings together with numbers");
    withInput("N", 1)
        .node("id = Cast<to=7>(x)")
        .node("word = ai.onnx.ml.LabelEncoder<keys_int64s=[1], values_strings=['a']>(id)")
        .node("y = Concat<axis=1>(word, id)")
        .assertUnsupported("strings together with numbers");
    withInput("N", 1)
        .node("y = Gather([5 6], 'a')")
        .assertUnsupported("strings as any input but the first");
    text.get().node("y = Gather([5 6], x)").assertUnsupported("strings as any input but the first");
  }
}
