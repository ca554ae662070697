package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.TinyModel.assertClose;
import static dev.rowmajor.kernels.format.TinyModel.withInput;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Operators whose form or meaning changed between opsets. */
final class OnnxOpsetsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          11 | ReduceSum<axes=[2], keepdims=0>(x)     | [[3.0, 7.0]]
          13 | ReduceSum<keepdims=0>(x, [2])          | [[3.0, 7.0]]
          13 | ReduceSum<noop_with_empty_axes=1>(x)   | [[[1.0, 2.0], [3.0, 4.0]]]
          17 | ReduceMean<axes=[1]>(x)                | [[[2.0, 3.0]]]
          18 | ReduceMean(x, [-2])                    | [[[2.0, 3.0]]]
          11 | Unsqueeze<axes=[-1]>(x)                | [[[[1.0], [2.0]], [[3.0], [4.0]]]]
          13 | Unsqueeze(x, [1])                      | [[[[1.0, 2.0], [3.0, 4.0]]]]
          11 | Clip(x, , 2.0)                         | [[[1.0, 2.0], [2.0, 2.0]]]
          13 | Clip(x, 3.0, 2.0)                      | [[[2.0, 2.0], [2.0, 2.0]]]
          11 | Pad(x, [0 0 1 0 -1 0], 9.0)            | [[[9.0, 1.0, 2.0]]]
          18 | Pad(x, [1 0], , [-1])                  | [[[0.0, 1.0, 2.0], [0.0, 3.0, 4.0]]]
          11 | Dropout<ratio=0.5>(x)                  | [[[1.0, 2.0], [3.0, 4.0]]]
          12 | Dropout(x, 0.5)                        | [[[1.0, 2.0], [3.0, 4.0]]]
          13 | Reshape(x, [0 -1])                     | [[1.0, 2.0, 3.0, 4.0]]
          6  | Relu(x)                                | [[[1.0, 2.0], [3.0, 4.0]]]
          """)
  void eachFormHasItsMeaning(int opset, String call, String batchOfOne) {
    TinyModel model = withInput("N", 2, 2).opset(opset).node("y = " + call);
    assertThat(List.of(model.predict(new int[][] {{1, 2}, {3, 4}}))).hasToString(batchOfOne);
  }

  @Test
  void squeezeAndSplitTookAttributesBeforeOpset13() {
    assertThat(
            withInput("N", 1, 1)
                .opset(11)
                .node("y = Squeeze<axes=[1]>(x)")
                .predict(new int[][] {{3}}))
        .isEqualTo(List.of(3f));
    assertThat(
            withInput("N", 1, 1).opset(13).node("y = Squeeze(x, [1 2])").predict(new int[][] {{3}}))
        .isEqualTo(3f);
    assertClose(
        withInput("N", 3).opset(11).node("a, y = Split<axis=1, split=[1 2]>(x)").score(1, 2, 3),
        2,
        3);
    assertClose(
        withInput("N", 3).opset(13).node("a, y = Split<axis=1>(x, [1 2])").score(1, 2, 3), 2, 3);
    assertClose(
        withInput("N", 3).opset(18).node("a, y = Split<axis=1, num_outputs=2>(x)").score(1, 2, 3),
        3);
  }

  @Test
  void logSoftmaxSpansAllLaterAxesOnlyBeforeOpset13() {
    TinyModel model = withInput("N", 2, 2).node("y = LogSoftmax<axis=1>(x)");
    assertClose(model.opset(11).score(1, 2, 3, 4), -3.440190, -2.440190, -1.440190, -0.440190);
    assertClose(model.opset(13).score(1, 2, 3, 4), -2.126928, -2.126928, -0.126928, -0.126928);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Clip<min=0.0>(x)",
        "Slice<starts=[0], ends=[1]>(x)",
        "Pad<pads=[0 1 0 1]>(x)",
        "TopK<k=1>(x)",
        "Add<broadcast=1>(x, x)"
      })
  void formsThatEndedBeforeOpset11AreRefused(String call) {
    withInput("N", 2).opset(6).node("y = " + call).assertUnsupported("the attribute");
  }
}
