package dev.rowmajor.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random queries give the same rows with and without batching. For a longer search, set the system
 * properties {@code rowmajor.test.queries} and {@code rowmajor.test.firstSeed}.
 */
final class DifferentialTest extends LocalSparkTest {
  @TempDir static Path tables;

  static LongStream seeds() {
    long first = Long.getLong("rowmajor.test.firstSeed", 0);
    return LongStream.range(first, first + Long.getLong("rowmajor.test.queries", 20));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void batchingChangesNoRow(long seed) {
    Dataset<Row> table = spark.sql(RandomQueries.TABLE);
    String path = tables.resolve("t").toString();
    table.write().mode("ignore").parquet(path);
    spark.read().schema(table.schema()).parquet(path).createOrReplaceTempView("t");
    spark.conf().set("spark.sql.ansi.enabled", true);
    spark.conf().set("spark.sql.adaptive.enabled", seed % 2 == 0);
    String sql = new RandomQueries(seed).query();

    // Otherwise Spark evaluates whatever occurs twice in a condition ahead of the AND that guards
    // it.
    spark.conf().set("spark.sql.subexpressionElimination.skipForShortcutExpr", true);
    take(Route.ROW_AT_A_TIME);
    List<String> expected = rows(spark.sql(sql), sql);
    spark.conf().unset("spark.sql.subexpressionElimination.skipForShortcutExpr");
    take(seed % 3 == 0 ? Route.ROWS : Route.COLUMNS);
    Dataset<Row> batched = spark.sql(sql);

    assertThat(rows(batched, sql)).as("seed %d: %s", seed, sql).isEqualTo(expected);
    QueryShapeTest.assertSettled(batched);
  }

  private static List<String> rows(Dataset<Row> query, String sql) {
    try {
      return QueryShapeTest.comparable(Outcome.of(query), sql);
    } catch (Exception e) {
      throw new AssertionError(
          "batching="
              + query.sparkSession().conf().get("spark.rowmajor.batching")
              + " fails "
              + sql,
          e);
    }
  }
}
