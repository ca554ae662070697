package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.TinyModel.withInput;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.model.Network;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class MissingValuesTest {
  private static String impute(String marker, String input) {
    return "ai.onnx.ml.Imputer<imputed_value_floats=[7.0], replaced_value_float=%s>(%s)"
        .formatted(marker, input);
  }

  private static Map<Integer, Double> markers(String... nodes) {
    return withInput("N", 3).nodes(String.join("\n", nodes)).network().missingValues(0);
  }

  @Test
  void anImputedInputHasItsImputersMarker() {
    Network pipeline = SampleModels.pipeline().network();
    assertThat(pipeline.missingValues(0)).isEqualTo(Map.of(0, Double.NaN, 1, Double.NaN));
    assertThat(pipeline.missingValues(1)).isEmpty();
    assertThat(markers("y = Relu(x)")).isEmpty();
  }

  @Test
  void positionsAreFollowedThroughMoves() {
    assertThat(
            markers(
                "a = ai.onnx.ml.ArrayFeatureExtractor(x, [2 0])",
                "b = " + impute("-1.0", "a"),
                "c = Slice(x, [1], [2], [1])",
                "y = Concat<axis=1>(c, b)"))
        .isEqualTo(Map.of(0, -1.0, 2, -1.0));
  }

  @Test
  void aValueThatIsAlsoReadRawHasNoMarker() {
    assertThat(markers("a = " + impute("NaN", "x"), "b = Slice(x, [0], [1], [1])", "y = Add(a, b)"))
        .containsOnlyKeys(1, 2);
    assertThat(markers("a = Relu(x)", "y = " + impute("NaN", "a"))).isEmpty();
    assertThat(markers("a = " + impute("NaN", "x"), "b = " + impute("0.0", "x"), "y = Add(a, b)"))
        .isEmpty();
  }

  @Test
  void anIndicatorOfMissingValuesIsNoRawRead() {
    assertThat(
            markers(
                "a = " + impute("NaN", "x"), "b = IsNaN(x)", "c = Cast<to=1>(b)", "y = Add(a, c)"))
        .containsOnlyKeys(0, 1, 2);
  }
}
