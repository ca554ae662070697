package dev.rowmajor.kernels;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.graph.Values;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.runtime.Programs;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import dev.rowmajor.kernels.testing.Case;
import dev.rowmajor.kernels.testing.Reference;
import dev.rowmajor.kernels.testing.TestGpu;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Small whole numbers make every score exact, on both devices, and many of them equal. */
@Tag("gpu")
class RunningTopKTest {
  private static final int DEPTH = 4;
  private static final int K = 7;

  private final Random random = new Random(Case.SEED);
  private final Input query = new Input("query", TensorType.of(ElementType.FLOAT32, DEPTH));

  @BeforeAll
  static void startGpu() {
    TestGpu.start();
  }

  @AfterAll
  static void releaseGpu() {
    Dispatcher.releaseIdle();
  }

  @ParameterizedTest
  @CsvSource({"cpu, 4096", "cpu, 4097", "cpu, 6147", "gpu, 6147", "gpu, 1000000"})
  void theBestOfAllPartsWinAndTheLowestIndexWinsATie(DeviceChoice device, int items) {
    check(device, Call.of(Operators.DENSE, query, whole(items, DEPTH), whole(items)));
  }

  @Test
  void theItemsMayBeTheColumnsOfAMatrix() {
    check(DeviceChoice.CPU, Call.of(Operators.MATMUL, query, whole(DEPTH, 4500)));
  }

  @ParameterizedTest
  @CsvSource({"cpu", "gpu"})
  void nanIsLargestInAnyPart(DeviceChoice device) {
    float[] bias = new float[6147];
    bias[5] = bias[4000] = bias[6146] = Float.NaN;
    bias[2048] = Float.POSITIVE_INFINITY;
    check(
        device,
        Call.of(Operators.DENSE, query, whole(bias.length, DEPTH), new Constant(Tensor.of(bias))));
  }

  private Constant whole(int... shape) {
    return new Constant(
        Tensor.fill(
            TensorType.of(ElementType.FLOAT32, shape),
            values ->
                IntStream.range(0, values.size())
                    .forEach(index -> values.set(index, random.nextInt(13) - 6))));
  }

  private void check(DeviceChoice device, Call layer) {
    Tensor row = Tensor.of(new float[] {1, -2, 0, 1});
    double[] scores =
        Reference.evaluate(Graph.of(List.of(query), layer), List.of(row.toDoubles())).get(0);
    int[] best =
        IntStream.range(0, scores.length)
            .boxed()
            .sorted(Comparator.comparingDouble((Integer item) -> scores[item]).reversed())
            .limit(K)
            .mapToInt(item -> item)
            .toArray();
    List<Value> ranked = Call.of(Operators.TOP_K, layer, Values.reshape(Values.longs(K))).results();
    Graph graph =
        new Graph(
            List.of(query),
            List.of(
                new Graph.Output("values", ranked.get(0)),
                new Graph.Output("indices", ranked.get(1))));
    try (Program program = Dispatcher.with(List.of()).open(graph, List.of(row.shape()), device)) {
      assertThat(program.plan().slots())
          .as("no buffer holds all of a row's scores")
          .allMatch(slot -> slot.bytesPerRow() < (long) scores.length * Float.BYTES);
      List<Tensor> results = Programs.runRow(program, List.of(row));
      assertThat(results.get(1).toDoubles())
          .isEqualTo(IntStream.of(best).asDoubleStream().toArray());
      assertThat(results.get(0).toDoubles())
          .isEqualTo(IntStream.of(best).mapToDouble(item -> scores[item]).toArray());
    }
  }
}
