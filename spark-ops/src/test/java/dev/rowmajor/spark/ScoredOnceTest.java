package dev.rowmajor.spark;

import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No row is scored twice, or read for nothing, with or without adaptive execution. */
@ParameterizedClass
@ValueSource(booleans = {true, false})
final class ScoredOnceTest extends QueryShapeTest {
  @Parameter boolean adaptive;

  @BeforeEach
  void configure() {
    spark.conf().set("spark.sql.adaptive.enabled", adaptive);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT s[0], s[1] FROM (SELECT $ AS s FROM (SELECT /*+ REPARTITION(3) */ * FROM t))"
            + " WHERE s[0] > 500",
        "SELECT s[0], s[1] FROM (SELECT /*+ REPARTITION(3, k) */ k, $ AS s FROM t)"
            + " WHERE s[0] > 500",
        "SELECT s[0], s[1] FROM (SELECT $ AS s FROM t JOIN d ON id = key) WHERE s[0] > 500",
        "SELECT /*+ MERGE(d) */ s[0], s[1] FROM (SELECT id, $ AS s FROM t) JOIN d ON id = key"
            + " WHERE s[0] > 500",
        "SELECT ${z}[0], ${z}[1] FROM (SELECT /*+ REPARTITION(3) */ id, x AS z FROM t)"
            + " LEFT JOIN d ON id = key WHERE ${z}[0] > 500",
        "SELECT $[1], rank() OVER (PARTITION BY k ORDER BY id) FROM t WHERE $[0] > 500",
        "WITH v AS (SELECT /*+ REPARTITION(2) */ $ AS s FROM t)"
            + " SELECT * FROM v UNION ALL SELECT * FROM v"
      })
  void aResultIsCarriedToItsNextUse(String sql) {
    assertThat(batched(sql).report().rowsScored()).isBetween(100L, 1000L);
  }

  @Test
  void aViewIsScoredAfterTheFiltersOnIt() {
    spark.sql(withCalls("CREATE TEMP VIEW v AS SELECT *, $ AS s FROM t"));
    Outcome outcome = run("SELECT s[0], s[1] FROM v WHERE s[0] > 1010 AND id >= 990");
    assertThat(outcome.text()).containsExactly("1011.0 | 3021.0");
    assertThat(outcome.report().rowsScored()).isEqualTo(10);
  }

  @Test
  void aCacheUnderOrOverACallIsUsed() {
    Dataset<Row> input = spark.table("t").cache();
    Dataset<Row> scored = input.withColumn("s", expr(F));
    try {
      Outcome over = Outcome.of(scored.selectExpr("sum(s[0])"));
      assertThat(over.text()).containsExactly("511500.0");
      assertThat(over.report().rowsScored()).isEqualTo(1000);

      Outcome under = Outcome.of(scored.cache().selectExpr("sum(s[0])"));
      assertThat(under.text()).containsExactly("511500.0");
      assertThat(under.batches()).isEmpty();
    } finally {
      scored.unpersist();
      input.unpersist();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id, $[0] FROM parts JOIN d ON part = key WHERE key % 1000 = 10",
        "SELECT id, ${y}[1] FROM parts JOIN d ON part = key WHERE ${y}[0] = 22",
        "SELECT id FROM parts JOIN d ON part = key WHERE ${y}[0] = 22 AND $[0] > 500",
        "SELECT id FROM parts JOIN d ON part = bigint(${y}[0]) - 12 WHERE key % 1000 = 10"
      })
  void partitionsArePrunedByTheOtherSideOfAJoin(String sql) {
    String path = tables.resolve("parts").toString();
    spark
        .sql("SELECT id, x, id % 4 * 10 AS part FROM t")
        .write()
        .mode("ignore")
        .partitionBy("part")
        .parquet(path);
    spark
        .read()
        .schema("id bigint, x array<float>, part bigint")
        .parquet(path)
        .createOrReplaceTempView("parts");

    Outcome outcome = right(sql.replaceFirst("SELECT", "SELECT /*+ BROADCAST(d) */"));

    assertThat(outcome.operators(FileSourceScanExec.class))
        .filteredOn(scan -> scan.metrics().contains("numPartitions"))
        .extracting(scan -> scan.metrics().apply("numPartitions").value())
        .containsExactly(1L);
    assertThat(outcome.report().rowsScored()).isBetween(1L, 350L);
  }
}
