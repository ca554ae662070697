package dev.rowmajor.spark;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.Dispatcher;
import dev.rowmajor.kernels.testing.Simulator;
import dev.rowmajor.kernels.testing.TestGpu;
import dev.rowmajor.spark.execution.TensorBatchExec;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows on their way through a GPU in local mode, read ahead and coalesced. */
final class GpuPipelineIT {
  private static final int ROWS = 20_000;

  @TempDir static Path home;
  private static SparkSession context;
  private SparkSession spark;

  @BeforeAll
  static void writeTable() throws Exception {
    context = Deployment.LOCAL_JAVA.start(home);
    Layer.rows(context, ROWS, 1)
        .selectExpr(
            "*",
            "IF(id % 3 = 0, NULL, string(id)) AS text",
            "id * 0.1 AS exact",
            "timestamp_seconds(id) AS time",
            "map(id, array(id, NULL)) AS lookup",
            "IF(id % 5 = 0, NULL, named_struct('a', id, 'b', array(binary(string(id))))) AS nested",
            "IF(id % 7 = 0, NULL, IF(id % 7 = 1, array(1F), x)) AS holes")
        .write()
        .parquet(home.resolve("t").toString());
  }

  @AfterAll
  static void stop() {
    context.stop();
  }

  @BeforeEach
  void startSession() {
    spark = context.newSession();
    Rowmajor.install(spark);
    spark.conf().set("spark.sql.parquet.columnarReaderBatchSize", 50);
  }

  private Dataset<Row> table() {
    return spark.read().parquet(home.resolve("t").toString());
  }

  @ParameterizedTest
  @Tag("gpu")
  @ValueSource(booleans = {true, false})
  void rowsKeepTheirOrderAndTheirOtherColumns(boolean columnar) {
    spark.conf().set("spark.sql.parquet.enableVectorizedReader", columnar);
    Outcome outcome = Outcome.of(table().select(col("id"), Layer.score(), col("*")));

    Layer.assertScored(outcome, ROWS);
    assertThat(outcome.batches()).map(TensorBatchExec::supportsColumnar).containsExactly(columnar);
    assertThat(outcome.report().rowsOnGpu()).isEqualTo(ROWS);
    assertThat(ScanComparisonTest.scannedRows(outcome)).isEqualTo(columnar ? ROWS : 0);
    assertThat(outcome.text())
        .isEqualTo(Outcome.of(table().select(col("id"), col("id").cast("float"), col("*"))).text());
  }

  @Test
  @Tag("gpu")
  void nullAndBadRowsStayInTheirPlaces() {
    spark.conf().set("spark.rowmajor.badRows", "null");
    Outcome outcome =
        Outcome.of(table().selectExpr("id", "holes AS x").select(col("id"), Layer.score()));

    assertThat(outcome.rows())
        .hasSize(ROWS)
        .allMatch(
            row ->
                row.getLong(0) % 7 < 2
                    ? row.isNullAt(1)
                    : row.getFloat(1) == (float) row.getLong(0));
    assertThat(outcome.report().rowsOnGpu() + outcome.report().badRows())
        .isEqualTo(ROWS - ROWS / 7 - 1);
  }

  @ParameterizedTest
  @Tag("gpu")
  @CsvSource({"full, 257", "bf16, 256"})
  void precisionIsLoweredOnlyWhenAskedFor(String precision, float score) {
    spark.conf().set("spark.rowmajor.precision", precision);
    assertThat(table().where("id = 257").select(Layer.score()).first().getFloat(0))
        .isEqualTo(score);
  }

  @Test
  @Tag("gpu")
  void autoKeepsLightWorkOnTheCpu() {
    assertThat(Outcome.of(table().selectExpr("relu(x)")).report().devices())
        .singleElement()
        .asString()
        .startsWith("cpu");
  }

  @Test
  @Tag("gpu")
  void autoFallsBackWhenTheBudgetIsTooSmall() {
    spark.conf().set("spark.rowmajor.gpuMemoryFraction", "1e-9");
    Dispatcher.releaseIdle();
    Outcome outcome = Outcome.of(table().select(col("id"), Layer.score()));
    Layer.assertScored(outcome, ROWS);
    assertThat(outcome.report().rowsOnGpu()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void smallReaderBatchesAreCoalescedAndSeveralAreInFlight(boolean columnar) {
    spark.conf().set("spark.sql.parquet.enableVectorizedReader", columnar);
    Simulator simulator = TestGpu.start().orElseThrow();
    Layer.assertScored(Outcome.of(table().select(col("id"), Layer.score())), ROWS);
    simulator.resetPeaks();
    long before = simulator.downloads(0);

    Layer.assertScored(Outcome.of(table().select(col("id"), Layer.score())), ROWS);

    assertThat(simulator.downloads(0) - before).as("for 400 reader batches").isLessThan(15);
    assertThat(simulator.peakBusyStreams(0)).isBetween(2L, 3L);
  }
}
