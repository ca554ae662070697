package dev.rowmajor.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.List;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

final class PredictTest extends LocalSparkTest {
  private static final Input A = new Input("a", TensorType.of(ElementType.FLOAT32, 2));
  private static final Input B = new Input("b", TensorType.of(ElementType.FLOAT32, 1));

  private void register(String name, Graph model) {
    Samples.register(spark, name, model);
  }

  /** {@code pair(a[2], b[1])} gives a + b and the index of a's largest value. */
  @BeforeEach
  void registerModels() {
    register(
        "pair",
        new Graph(
            List.of(A, B),
            List.of(
                new Graph.Output("sum", Call.of(Operators.ADD, A, B)),
                new Graph.Output("best", Call.of(Operators.ARGMAX, A)))));
    Input four = new Input("four", TensorType.of(ElementType.FLOAT32, 4));
    register("echo", Graph.of(List.of(four), Call.of(Operators.RELU, four)));
    Input id = new Input("id", TensorType.of(ElementType.INT64));
    register("same_id", Graph.of(List.of(id), id));
  }

  private void pairs() {
    table("SELECT IF(id = 1, NULL, array(id, 1)) AS a, 10.5 AS b FROM range(3)");
  }

  @ParameterizedTest
  @EnumSource(Route.class)
  void severalOutputsFormAStruct(Route route) {
    pairs();
    assertThat(run(route, "SELECT pair(a, b), pair(a, b).best FROM t").text())
        .containsExactly("{[10.5, 11.5], 1} | 1", "null | null", "{[12.5, 11.5], 0} | 0");
  }

  @Test
  void aStructFeedsInputsByName() {
    pairs();
    assertThat(run("SELECT pair(struct(b, a)).sum FROM t").text())
        .containsExactly("[10.5, 11.5]", "null", "[12.5, 11.5]");
  }

  @Test
  void anOptionChoosesOutputs() {
    pairs();
    String sql = "SELECT pair(a, b, map('outputs', '%s')) FROM t";
    assertThat(run(sql.formatted("best")).text()).containsExactly("1", "null", "0");
    assertThat(run(sql.formatted("best, sum")).text()).startsWith("{1, [10.5, 11.5]}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          pair(a)                              | takes the inputs [a, b], but got 1
          pair(b, a)                           | column b would feed the input 'a'
          pair(struct(a))                      | no field for the input 'b'
          pair(array(1, 2, 3), b)              | input 'a' expects float32[2], but got [3]
          pair(a, b, map('outputs', 'worst'))  | no output 'worst'
          pair(a, b, map('output', 'best'))    | no option 'output'
          echo(b, b, b)                        | expects float32[4], but got [3]
          echo(a, a)                           | at most one column may be of unknown width
          same_id(b)                           | cast it to integers
          """)
  void aWrongCallFailsAtAnalysis(String call, String message) {
    assertRefused("SELECT " + call + " FROM VALUES (array(1F, 2F), 1.5) AS v(a, b)", message);
  }

  @ParameterizedTest
  @EnumSource(Route.class)
  void columnsAreLaidEndToEnd(Route route) {
    spark.conf().set("spark.rowmajor.badRows", "null");
    table(
        """
        SELECT id, array_repeat(7F, IF(id = 4, 3, 2)) AS x, IF(id = 5, NULL, id / 2) AS y
        FROM range(7)""");
    assertThat(run(route, "SELECT echo(id, x, y) FROM t").text())
        .containsExactly(
            "[0.0, 7.0, 7.0, 0.0]",
            "[1.0, 7.0, 7.0, 0.5]",
            "[2.0, 7.0, 7.0, 1.0]",
            "[3.0, 7.0, 7.0, 1.5]",
            "null",
            "null",
            "[6.0, 7.0, 7.0, 3.0]");
  }

  @ParameterizedTest
  @EnumSource(Route.class)
  void neighbouringNumbersOfOneTypeKeepTheirPlaces(Route route) {
    table(
        "SELECT float(id) AS f, float(id + 1) AS g, id / 2 AS d, IF(id = 1, NULL, id / 4) AS e FROM range(3)");
    assertThat(run(route, "SELECT echo(g, f, e, d), echo(d, d, e, f) FROM t").text())
        .containsExactly(
            "[1.0, 0.0, 0.0, 0.0] | [0.0, 0.0, 0.0, 0.0]",
            "null | null",
            "[3.0, 2.0, 0.5, 1.0] | [1.0, 1.0, 0.5, 2.0]");
  }

  @Test
  void aVectorWhoseSizeMllibRecordedIsOfKnownWidth() {
    Dataset<Row> numbers = spark.sql("SELECT 1D AS p, 2D AS q, array(3, 4) AS x");
    table(
        new VectorAssembler()
            .setInputCols(new String[] {"p", "q"})
            .setOutputCol("v")
            .transform(numbers));
    assertThat(run(Route.COLUMNS, "SELECT echo(v, x) FROM t").text())
        .containsExactly("[1.0, 2.0, 3.0, 4.0]");
  }

  @Test
  void anIdNeverPassesThroughAFloat() {
    column("9007199254740993L", "9007199254740995L");
    assertThat(run(Route.COLUMNS, "SELECT same_id(x) FROM t").text())
        .containsExactly("9007199254740993", "9007199254740995");
  }

  @Test
  void aModelFusedWithItsArgumentStillChecksTheLength() {
    spark.conf().set("spark.rowmajor.badRows", "null");
    column("array(1D, -2D, 3D, 4D)", "array(1D)");
    Outcome outcome = run("SELECT echo(relu(x)), echo(NULL) FROM t");
    assertThat(outcome.text()).containsExactly("[1.0, 0.0, 3.0, 4.0] | null", "null | null");
    assertThat(outcome.batches()).hasSize(1);
  }
}
