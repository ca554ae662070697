package dev.rowmajor.spark;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A guarded call scores the rows that its guard lets through, and never sees the others. */
final class GuardsTest extends QueryShapeTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          750 | SELECT CASE WHEN size(r) = 2 THEN ${r} END FROM t
          750 | SELECT CASE WHEN size(r) = 1 THEN 0 WHEN ${r}[0] > 500 THEN 1 ELSE 2 END FROM t
          750 | SELECT IF(size(r) = 1, 0, ${r}[0]) FROM t
          750 | SELECT size(r) = 2 AND ${r}[0] > 500 FROM t
          750 | SELECT id FROM t WHERE size(r) = 2 AND ${r}[0] > 500
          750 | SELECT id FROM t WHERE size(r) = 1 OR ${r}[0] > 500
          750 | SELECT coalesce(IF(size(r) = 1, 0, NULL), ${r}[0]) FROM t
          750 | SELECT sum(${r}[0]) FILTER (WHERE size(r) = 2), count(*) FROM t
          750 | SELECT sum(${r}[0]) FILTER (WHERE size(r) = 2), count(DISTINCT k), count(DISTINCT id) FROM t
          750 | SELECT k, count(DISTINCT ${r}[0]) FILTER (WHERE size(r) = 2), sum(id) FROM t GROUP BY k
          750 | SELECT sum(DISTINCT ${r}[0]) FILTER (WHERE id % 4 = 1), avg(DISTINCT ${r}[0]) FILTER (WHERE id % 4 > 1) FROM t
          750 | SELECT count(DISTINCT ${r}[0]) FILTER (WHERE size(r) = 2 AND ${r}[0] > 500) FROM t
          750 | SELECT count_if(size(r) = 2 AND ${r}[0] > 500) FROM t
          750 | SELECT IF(id % 4 = 1, ${r}, r), IF(size(r) = 2, ${r}, x) FROM t
          1000 | SELECT $ FROM t WHERE k < 5 OR $[0] > 500
          750 | SELECT IF(nullif(size(r), 1) = 2, ${r}[0], -1) FROM t
          750 | SELECT IF(size(r) = 2, ${r}[0] + ${r}[1], 0) FROM t
          750 | SELECT id FROM t ORDER BY IF(size(r) = 2, ${r}[0], 0), id LIMIT 300
          750 | SELECT explode(IF(size(r) = 2, ${r}, r)) FROM t
          750 | SELECT id, key FROM t JOIN d ON IF(size(r) = 2, ${r}[0], 1) = key
          75  | SELECT IF(id < 100, IF(size(r) = 2, ${r}[0], -1), -2) FROM t
          900 | SELECT IF(k = 0, NULL, ${array(float(2520 / k), 1F)}) FROM t
          750 | SELECT IF(size(r) = 2, IF(10 / (id % 4) > 0, ${r}, r), r) FROM t
          """)
  void aGuardedCallIsBatched(long rowsLetThrough, String sql) {
    assertThat(batched(sql).report().rowsScored()).isEqualTo(rowsLetThrough);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT IF($[0] % 4 = 0, NULL, ${r}) FROM t",
        "SELECT IF(size(r) = 2, ${r}, r), IF(id % 4 = 1, ${r}, x) FROM t",
        "SELECT IF(k < 5, $, r), $ FROM t",
        "SELECT count(DISTINCT $[0]) FILTER (WHERE k = 2), sum(DISTINCT $[0]), max($[0]) FROM t",
        "SELECT $[1], count(DISTINCT $[1]) FILTER (WHERE k = 2) FROM t GROUP BY 1",
        "SELECT id % 4, IF(min(size(r)) = 2, ${max(r)}, NULL) FROM t GROUP BY 1",
        "SELECT k, max(${r}) FILTER (WHERE size(r) = 2 AND k > 2) FROM t GROUP BY CUBE(k)",
        "SELECT id FROM t JOIN d ON id = key + 1 AND ${r}[0] > key",
        "SELECT id FROM t JOIN d ON id = key + 1 AND ${r}[0] - key = 13",
        "SELECT id FROM t LEFT JOIN d ON id = key + 2 AND size(r) = 2 AND ${r}[0] > 500",
        "SELECT ${r} FROM t JOIN d ON id = key * 2 + 1",
        "SELECT IF(k < 0, NULL, NULL) + ${r}[0], nanvl(float(id), ${r}[0]) FROM t",
        "SELECT IF(size(r) = 2, id, NULL) + ${r}[0] FROM t WHERE id % 4 > 0"
      })
  void aGuardHoldsInAnyPlace(String sql) {
    right(sql);
  }

  @Test
  void aNondeterministicGuardIsDrawnOnce() {
    Outcome outcome = run(withCalls("SELECT id, IF(rand(7) < 0.5, $[0], -1) FROM t"));
    Outcome plain = run("SELECT id, IF(rand(7) < 0.5, float(id + 12), -1) FROM t");
    assertThat(outcome.text()).isEqualTo(plain.text());
    assertThat(outcome.report().rowsScored())
        .isEqualTo(plain.text().stream().filter(row -> !row.endsWith("-1.0")).count());
  }

  @Test
  void manyGuardsOfOneCallNeedFewOperators() {
    String branches =
        IntStream.range(0, 80)
            .mapToObj(id -> "WHEN id = %1$s THEN $[0] * %1$s".formatted(id))
            .collect(joining(" "));
    Outcome outcome = batched("SELECT CASE " + branches + " END FROM t");
    assertThat(outcome.batches()).hasSizeLessThan(10);
    assertThat(outcome.report().rowsScored()).isEqualTo(80);
  }

  @Test
  void anExcludedRowIsNotABadRow() {
    spark.conf().set("spark.rowmajor.badRows", "null");
    assertThat(batched("SELECT IF(size(r) = 2, ${r}, r) FROM t").report().badRows()).isZero();
  }
}
