package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.TinyModel.assertClose;
import static dev.rowmajor.kernels.format.TinyModel.numbers;
import static dev.rowmajor.kernels.format.TinyModel.withInput;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Expected values are worked out by hand. */
final class OnnxAttentionTest {
  private static final int[][] SERIES = {{0}, {1}, {2}};

  @Test
  void weightsAreTheSoftmaxOfScaledProducts() {
    TinyModel model =
        withInput("N", "length", 1)
            .node("y = Attention<q_num_heads=1, kv_num_heads=1, scale=0.6931472>(x, x, x)");
    assertClose(numbers(model.predict(SERIES)), 1, 10.0 / 7, 36.0 / 21);
  }

  @Test
  void causalHeadsShareTheirKeysAndValues() {
    TinyModel model =
        withInput("N", 3, 1)
            .nodes(
                "q = Mul(x, [0.0 0.0])\ny = Attention<q_num_heads=2, kv_num_heads=1, is_causal=1>(q, x, x)");
    assertClose(numbers(model.predict(SERIES)), 0, 0, 0.5, 0.5, 1, 1);
  }

  @ParameterizedTest
  @CsvSource({"[0 1 1], 1.5", "[0 0 0], 0"})
  void aMaskHidesPositions(String mask, double mean) {
    TinyModel model =
        withInput(4, 3, 1)
            .nodes(
                "q = Mul(x, 0.0)\nm = Cast<to=9>("
                    + mask
                    + ")\ny = Attention<q_num_heads=1, kv_num_heads=1>(q, x, x, m)");
    assertClose(numbers(model.predict(SERIES)), mean, mean, mean);
  }

  @ParameterizedTest
  @CsvSource({"0, -3, -4, 1, 2", "1, -2, 1, -4, 3"})
  void aQuarterTurnSwapsEachPair(int interleaved, double a, double b, double c, double d) {
    TinyModel model =
        withInput("N", 1, 6)
            .nodes(
                """
                cos = Reshape([0.0 0.0], [1 1 2])
                sin = Add(cos, 1.0)
                y = RotaryEmbedding<num_heads=1, rotary_embedding_dim=4, interleaved=%s>(x, cos, sin)"""
                    .formatted(interleaved));
    assertClose(numbers(model.predict(new int[][] {{1, 2, 3, 4, 5, 6}})), a, b, c, d, 5, 6);
  }
}
