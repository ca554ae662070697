package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.TinyModel.assertClose;
import static dev.rowmajor.kernels.format.TinyModel.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowmajor.kernels.Predictor;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class PredictorTest {
  private final Predictor churn = SampleModels.pipeline().predictor();

  @Test
  void takesTensorsArraysAndLists() {
    for (Object x :
        List.of(
            new float[] {3, 6},
            new long[] {3, 6},
            List.of(3, 6.0),
            Tensor.of(new double[] {3, 6}))) {
      Map<String, Object> result = churn.predict(Map.of("x", x, "plan", "free"));
      assertThat(result).containsOnlyKeys("y", "odds").containsEntry("y", "leave");
      assertClose(numbers(result.get("odds")), 0.017986, 0.982014);
    }
  }

  @Test
  void keepsTheOrderOfMoreRowsThanFitInABatch() {
    List<Map<String, Object>> rows =
        IntStream.range(0, 20_000)
            .mapToObj(
                row ->
                    Map.<String, Object>of(
                        "x", List.of(Double.NaN, 2), "plan", row % 7 == 0 ? "pro" : "new"))
            .toList();
    assertThat(churn.predict(rows).stream().map(result -> result.get("y")).toList())
        .isEqualTo(
            IntStream.range(0, rows.size())
                .mapToObj(row -> row % 7 == 0 ? "stay" : "leave")
                .toList());
    assertThat(churn.predict(List.<Map<String, Object>>of())).isEmpty();
  }

  @Test
  void namesTheInputThatIsWrong() {
    assertThatThrownBy(() -> churn.predict(Map.of("x", List.of(1, 2))))
        .hasMessageContainingAll("INVALID_ARGUMENT", "input 'plan'", "has no value");
    assertThatThrownBy(() -> churn.predict(Map.of("x", List.of(1, 2), "plan", 3)))
        .hasMessageContainingAll("TYPE_MISMATCH", "input 'plan'", "expects strings");
    assertThatThrownBy(() -> churn.predict(Map.of("x", Arrays.asList(1, null), "plan", "pro")))
        .hasMessageContainingAll("TYPE_MISMATCH", "input 'x'", "null");
    assertThatThrownBy(() -> churn.predict(Map.of("x", List.of(1, 2, 3), "plan", "pro")))
        .hasMessageContainingAll("SHAPE_MISMATCH", "input 'x'");
    assertThatThrownBy(() -> churn.predict(Map.of("x", new int[][] {{1}, {}}, "plan", "pro")))
        .hasMessageContaining("differ in length");
    assertThatThrownBy(() -> SampleModels.recommender("N").predict(List.of(1, 2, 2.5)))
        .hasMessageContaining("expects int64, but got 2.5");
  }
}
