package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.TinyModel.numbers;
import static dev.rowmajor.kernels.format.TinyModel.withInput;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.DeviceChoice;
import dev.rowmajor.kernels.Dispatcher;
import dev.rowmajor.kernels.Predictor;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Constants;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.graph.Values;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import dev.rowmajor.kernels.testing.Case;
import dev.rowmajor.kernels.testing.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Models that were exported for a fixed number of rows. */
final class FixedBatchTest {
  private static final int BATCH = 3;

  /** Scores more rows than the export had, against the whole graph and against single rows. */
  private static void assertBatchedRightly(TinyModel model, Tensor batch) {
    Graph whole = WholeModels.read(model.file(), Map.of());
    Number[] expected =
        Reference.exactly(whole, List.<Number[]>of(Constants.numbers(batch))).get(0);
    int width = expected.length / BATCH;
    List<Map<String, Tensor>> rows = new ArrayList<>();
    for (int row = 0; row < 2 * BATCH + 1; row++) {
      Value one = Values.gather(new Constant(batch), Values.reshape(Values.longs(row % BATCH)), 0);
      rows.add(Map.of("x", Constants.of(one).orElseThrow()));
    }
    Predictor predictor = model.predictor();
    List<Map<String, Object>> results = predictor.predict(rows);
    for (int row = 0; row < rows.size(); row++) {
      List<Number> own = List.of(expected).subList(row % BATCH * width, (row % BATCH + 1) * width);
      TinyModel.assertClose(numbers(results.get(row).get("y")), numbers(own));
      assertThat(predictor.predict(rows.get(row))).isEqualTo(results.get(row));
    }
  }

  private static Tensor floats(int... dims) {
    return Case.random(TensorType.of(ElementType.FLOAT32, dims), new Random(Case.SEED));
  }

  private static TinyModel steps(Object batch, String steps) {
    return withInput(batch, 2, 3).random("w", 3, 3).nodes(steps.replace("; ", "\n"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a = Reshape(x, [6 3]); b = Gemm(a, w); y = Reshape(b, [3 6])",
        "a = Transpose<perm=[1 0 2]>(x); b = Reshape(a, [6 3]); c = Softmax(b); d = Reshape(c, [2 3 3]); y = Transpose<perm=[1 0 2]>(d)",
        "a = Transpose<perm=[1 2 0]>(x); b = MatMul(w, a); y = Transpose<perm=[2 0 1]>(b)",
        "token = Expand([1.0 2.0 3.0], [3 1 3]); y = Concat<axis=1>(token, x)",
        "n = Neg(x); both = Concat<axis=0>(x, n); r = Relu(both); a, b = Split(r); y = Sub(a, b)",
        "a = Reshape(x, [6 3]); y = Gather(a, [1 3 5])",
        "v, at = TopK(x, [2]); y = GatherElements<axis=2>(x, at)",
        "a = ReduceSum<keepdims=0>(x, [2]); y = CumSum(a, 1)"
      })
  void independentRowsAreBatched(String steps) {
    assertBatchedRightly(steps(BATCH, steps), floats(BATCH, 2, 3));
  }

  @Test
  void wholeModelsAreBatched() {
    assertBatchedRightly(SampleModels.encoder(BATCH, 5), floats(BATCH, 5, 4));
    assertBatchedRightly(
        SampleModels.recommender(BATCH),
        Tensor.of(new long[] {0, 1, 2, 4, 4, 3, 2, 0, 1}).reshape(Shape.of(BATCH, 3)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "mean = ReduceMean(x, [0]); y = Sub(x, mean)",
        "top = ReduceMax(x); y = Div(x, top)",
        "y = CumSum(x, 0)",
        "y = Slice(x, [-1], [-9], [0], [-1])",
        "first = Slice(x, [0], [1]); y = Sub(x, first)",
        "y = Gather(x, [1 0 1])",
        "at = Reshape([1], [1 1 1]); first = GatherElements<axis=2>(x, at); y = Sub(x, first)",
        "y = Pad(x, [1 0 0 -1 0 0])",
        "a = Reshape(x, [-1 3]); b = Softmax<axis=0>(a); y = Reshape(b, [-1 6])",
        "a = Transpose<perm=[1 0 2]>(x); b = Reshape(a, [-1 2 3]); y = Add(x, b)",
        "y = Einsum<equation='aij,bij->ab'>(x, x)",
        "y, at = TopK<axis=0>(x, [2])",
        "y = ArgMax<axis=0>(x)",
        "y = LpNormalization<axis=0>(x)"
      })
  void rowsThatMixAreRefusedWhetherTheBatchIsFixedOrFree(String steps) {
    steps(BATCH, steps).assertUnsupported("rows cannot be");
    steps("N", steps).assertUnsupported("rows cannot be");
  }

  @Test
  void theTopKOfAWideLayerKeepsNoRowOfAllScores() {
    int items = 5000;
    for (Object batch : List.of(BATCH, "N")) {
      TinyModel model =
          withInput(batch, 2).random("w", 2, items).nodes("s = Gemm(x, w)\ny, at = TopK(s, [2])");
      try (Program program =
          Dispatcher.shared().open(model.read(), List.of(Shape.of(2)), DeviceChoice.CPU)) {
        assertThat(program.plan().slots()).allMatch(slot -> slot.valuesPerRow() < items);
      }
      if (batch.equals(BATCH)) {
        assertBatchedRightly(model, floats(BATCH, 2));
      }
    }
  }

  @Test
  void aFixedBatchThatCannotBeFollowedIsRefusedWithTheRemedy() {
    steps(BATCH, "a = Reshape(x, [2 9]); b = Relu(a); y = Reshape(b, [3 6])")
        .assertUnsupported("cannot be shown to be independent", "free batch axis");
  }
}
