package dev.rowmajor.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.spark.execution.TensorBatchExec;
import dev.rowmajor.spark.shim.Scala;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class PlanTest extends LocalSparkTest {
  /** Rows for which the first value of F is id + 12. */
  private Dataset<Row> numbers() {
    return table("SELECT id, array(float(id), 1F) AS x, string(id) AS unused FROM range(1000)");
  }

  private static FileSourceScanExec scan(Outcome outcome) {
    return outcome.operators(FileSourceScanExec.class).get(0);
  }

  @Test
  void aTreeOfCallsIsOneGraph() {
    Dataset<Row> query =
        column("array(1F, 1F)")
            .withColumn("w", functions.tensor(Tensor.of(new double[][] {{1, -1}, {1, 1}})))
            .withColumn("hidden", expr("relu(" + F + ")"))
            .selectExpr("relu(dense(hidden, w))");

    Outcome outcome = Outcome.of(query);

    assertThat(outcome.text()).containsExactly("[0.0, 40.0]");
    assertThat(outcome.batches()).singleElement().matches(TensorBatchExec::supportsColumnar);
    assertThat(outcome.report().rowsScored()).isEqualTo(1);
  }

  @Test
  void aResultWithTwoUsesIsComputedOnce() {
    column("array(1F, 1F)", "array(0F, 1F)");
    Outcome outcome = run("SELECT %s FROM t WHERE argmax(%s) = 1".formatted(F, F));
    assertThat(outcome.text()).containsExactly("[13.0, 27.0]", "[12.0, 24.0]");
    assertThat(outcome.batches())
        .extracting(batch -> batch.counters().kernels().map(k -> k.replaceAll(":.*", "")).toList())
        .containsExactly(List.of("dense"), List.of("argmax"));
  }

  @Test
  void aRowThatIsFilteredOnItsScoreAndSelectedIsScoredOnce() {
    Dataset<Row> query =
        numbers().withColumn("s", expr(F)).where("s[0] > 1009").selectExpr("id", "s[0]", "s[1]");

    Outcome outcome = Outcome.of(query);

    assertThat(outcome.text()).containsExactly("998 | 1010.0 | 3018.0", "999 | 1011.0 | 3021.0");
    assertThat(outcome.report().rowsScored()).isEqualTo(1000);
    assertThat(Scala.list(outcome.batches().get(0).output()))
        .extracting(Attribute::name)
        .containsExactly("id", "scored");
  }

  @Test
  void filtersAndColumnPruningReachTheScan() {
    numbers();
    Outcome outcome = run("SELECT id FROM t WHERE %s[0] > 1009 AND id >= 990".formatted(F));
    assertThat(outcome.text()).containsExactly("998", "999");
    assertThat(outcome.report().rowsScored()).isEqualTo(10);
    assertThat(scan(outcome).metadata().apply("PushedFilters"))
        .contains("GreaterThanOrEqual(id,990)");
    assertThat(scan(outcome).requiredSchema().fieldNames()).containsExactly("id", "x");
  }

  @Test
  void aScoreGuardsTheTermsAfterIt() {
    numbers();
    spark.conf().set("spark.sql.ansi.enabled", true);
    assertThat(run("SELECT id FROM t WHERE relu(id) > 0 AND 10 / id > 4").text())
        .containsExactly("1", "2");
  }

  @Test
  void anyTermOnPartitionColumnsStillPrunes() {
    numbers().withColumn("part", expr("id % 4")).write().partitionBy("part").parquet(path("parts"));
    read("parts");
    Outcome outcome = run("SELECT id FROM parts WHERE relu(id) > 990 AND part * 2 = 6");
    assertThat(outcome.text()).containsExactly("991", "995", "999");
    assertThat(scan(outcome).metadata().apply("PartitionFilters")).contains("* 2");
  }

  @Test
  void anUnusedCallScoresNothing() {
    Outcome outcome = Outcome.of(numbers().withColumn("s", expr(F)).select("id"));
    assertThat(outcome.rows()).hasSize(1000);
    assertThat(outcome.batches()).isEmpty();
  }

  @Test
  void callsUnderAggregatesAndInGroupingKeysAreBatched() {
    numbers();
    Outcome outcome =
        run("SELECT argmax(x) AS k, sum(%s[0]) FROM t GROUP BY k ORDER BY k".formatted(F));
    assertThat(outcome.text()).containsExactly("0 | 511488.0", "1 | 12.0");
    assertThat(outcome.report().rowsScored()).isEqualTo(2000);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT CASE WHEN size(x) = 2 THEN $[0] END FROM t         | 13.0;null
          SELECT IF(size(x) = 1, 0, $[0]) FROM t                    | 13.0;0.0
          SELECT size(x) = 2 AND $[0] > 0 FROM t                    | true;false
          SELECT size(x) FROM t WHERE size(x) = 1 OR $[0] > 0       | 2;1
          SELECT size(x) FROM t WHERE size(x) = 2 AND $[0] > 0      | 2
          SELECT size(x) FROM t WHERE matmul(x, x) = 2 AND $[0] > 0 | 2
          SELECT coalesce(IF(size(x) = 1, 0, NULL), $[0]) FROM t    | 13.0;0.0
          SELECT sum($[0]) FILTER (WHERE size(x) = 2) FROM t        | 13.0
          SELECT transform(x, v -> relu(-v)) FROM t                 | [0.0, 0.0];[0.0]
          SELECT relu(max(x)) FROM t                                | [1.0, 1.0]
          SELECT explode($) FROM t WHERE size(x) = 2                | 13.0;27.0
          SELECT size(x) FROM t ORDER BY matmul(x, x)               | 1;2
          SELECT sum(matmul(x, x)) OVER () FROM t                   | 3.0;3.0
          SELECT count(*) FROM t a JOIN t b ON relu(a.x) = b.x      | 2
          SELECT (SELECT max(matmul(x, x)) FROM t)                  | 2.0
          SELECT x FROM t WHERE size(x) + 1 IN (SELECT matmul(x, x) FROM t) | [1.0]
          SELECT x FROM t a WHERE EXISTS (SELECT 1 FROM t WHERE matmul(x, x) > size(a.x)) | [1.0]
          """)
  void aCallIsRightAnywhereAndNeverSeesGuardedRows(String sql, String rows) {
    column("array(1F, 1F)", "array(1F)");
    assertThat(String.join(";", run(sql.replace("$", F)).text())).isEqualTo(rows);
  }

  @Test
  void aLimitComesBeforeScoring() {
    Dataset<Row> numbers = numbers();
    Outcome first = Outcome.of(numbers.selectExpr(F + "[0]").limit(2));
    assertThat(first.text()).containsExactly("12.0", "13.0");
    assertThat(first.report().rowsScored()).isEqualTo(2);

    Outcome top = Outcome.of(numbers.orderBy(col("id").desc()).limit(2).selectExpr(F + "[0]"));
    assertThat(top.text()).containsExactly("1011.0", "1010.0");
    assertThat(top.report().rowsScored()).isEqualTo(2);
    assertThat(top.operators(TakeOrderedAndProjectExec.class)).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT $, input_file_name(), input_file_block_length(), monotonically_increasing_id() FROM t",
        "SELECT id, input_file_name() FROM t WHERE $[0] > 20",
        "SELECT input_file_name(), count(*), sum($[0]) FROM t GROUP BY 1 ORDER BY 1",
        "SELECT input_file_name(), v FROM (SELECT $ AS s FROM t) LATERAL VIEW explode(s) AS v",
        "SELECT id FROM t WHERE monotonically_increasing_id() < 9 AND id % 2 = 0 AND $[0] > 0"
      })
  void expressionsOfTheFileAndThePositionKeepTheirValues(String sql) {
    spark.range(0, 60, 1, 3).selectExpr("id", "array(id, 1) AS x").write().parquet(path("t"));
    spark.conf().set("spark.sql.files.minPartitionNum", 1);
    read("t");
    List<String> expected = run(Route.ROW_AT_A_TIME, sql.replace("$", F)).text();
    take(Route.ROWS);
    Outcome outcome = run(sql.replace("$", F));
    assertThat(outcome.text()).isNotEmpty().isEqualTo(expected);
    assertThat(outcome.batches()).hasSize(1);
  }

  @Test
  void equalCallsShareAnExchangeAndACache() {
    Dataset<Row> numbers = numbers();
    Supplier<Dataset<Row>> scored = () -> numbers.selectExpr(F + "[0] AS s");
    Outcome union = Outcome.of(scored.get().repartition(2).union(scored.get().repartition(2)));
    assertThat(union.rows()).hasSize(2000);
    assertThat(union.report().rowsScored()).isEqualTo(1000);

    Dataset<Row> cached = scored.get().cache();
    Outcome again = Outcome.of(scored.get());
    cached.unpersist();
    assertThat(again.text()).hasSize(1000).startsWith("12.0");
    assertThat(again.batches()).isEmpty();
  }

  @Test
  void aStreamIsScoredInBatches() throws Exception {
    StructType schema = numbers().schema();
    StreamingQuery stream =
        spark
            .readStream()
            .schema(schema)
            .parquet(path("t"))
            .selectExpr(F + "[0] AS s")
            .writeStream()
            .option("checkpointLocation", path("checkpoint"))
            .start(path("out"));
    try {
      stream.processAllAvailable();
    } finally {
      stream.stop();
    }
    read("out");
    assertThat(run("SELECT sum(s) FROM out").text()).containsExactly("511500.0");
  }
}
