package dev.rowmajor.spark;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where calls are batched, and how many rows each place scores. */
final class PlacesTest extends QueryShapeTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1000 | SELECT k, sum($[0]), max($[1]) FROM t GROUP BY k
          10   | SELECT k, ${max(x)} FROM t GROUP BY k
          10   | SELECT k, ${max(x)}[1] FROM t GROUP BY k HAVING ${max(x)}[0] > 1005
          1000 | SELECT $[0] % 3, count(*) FROM t GROUP BY 1
          1000 | SELECT count(DISTINCT $[0] % 7), count(DISTINCT $[1] % 5), sum($[0]) FROM t
          1000 | SELECT k, sum($[0]) FROM t GROUP BY ROLLUP(k)
          1000 | SELECT id FROM t DISTRIBUTE BY $[0]
          1000 | SELECT id FROM t SORT BY $[0] DESC
          1000 | SELECT id, sum($[0]) OVER (PARTITION BY k ORDER BY $[1]) FROM t
          1000 | SELECT id, ${max(x) OVER (PARTITION BY k)} FROM t
          1000 | SELECT id, explode($) FROM t
          1000 | SELECT id, v, $[1] FROM t LATERAL VIEW OUTER explode($) AS v
          1100 | SELECT id, key FROM t JOIN d ON $[0] = ${y}[1]
          100  | SELECT id, key FROM t LEFT JOIN d ON id = ${y}[0]
          1000 | SELECT id, key FROM t FULL JOIN d ON $[0] = key
          1000 | SELECT id FROM t LEFT ANTI JOIN d ON $[0] = key
          100  | SELECT id FROM t WHERE id IN (SELECT ${y}[0] FROM d)
          100  | SELECT id FROM t WHERE id > (SELECT avg(${y}[0]) FROM d)
          100  | SELECT id, (SELECT max(${y}[0]) FROM d WHERE key = id) FROM t
          1100 | SELECT $ FROM t UNION ALL SELECT ${y} FROM d
          """)
  void aCallIsBatched(long rowsScored, String sql) {
    assertThat(batched(sql).report().rowsScored()).isEqualTo(rowsScored);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id, key FROM t LEFT JOIN d ON id = key AND $[0] > 500",
        "SELECT id, key FROM t JOIN d ON id = key AND $[0] < ${y}[1] - 100",
        "SELECT id, ${y} FROM t LEFT JOIN d ON id = key AND ${y}[0] > 500",
        "SELECT key, $ FROM (SELECT * FROM t WHERE $[0] > 500) FULL JOIN d ON id = key"
      })
  void aJoinConditionOnOneSideIsBatched(String sql) {
    batched(sql);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT transform(array(x, reverse(x)), v -> ${v}) FROM t",
        "SELECT id FROM (SELECT * FROM t UNION ALL SELECT * FROM t)"
            + " ORDER BY transform(array(x), v -> ${v}[0]) DESC LIMIT 5",
        "SELECT id FROM t JOIN d ON id = key AND ${array(x[0], y[0])}[0] > 500"
      })
  void aCallThatCannotBeBatchedIsStillRight(String sql) {
    right(sql);
  }

  @Test
  void onlyTheSamplingPassOfAGlobalSortScoresAgain() {
    Outcome outcome = batched("SELECT id, $[0] AS s FROM t ORDER BY s DESC");
    assertThat(outcome.report().rowsScored()).isEqualTo(2000);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id FROM t ORDER BY $[0] DESC LIMIT 5",
        "SELECT id, $[0] AS s, $[1] FROM t ORDER BY s DESC LIMIT 5"
      })
  void theBestRowsAreFoundWithoutAFullSort(String sql) {
    Outcome outcome = batched(sql);
    assertThat(outcome.operators(TakeOrderedAndProjectExec.class)).hasSize(1);
    assertThat(outcome.report().rowsScored()).isEqualTo(1000);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT $ FROM t LIMIT 5",
        "SELECT id, $[1] FROM t WHERE $[0] > 20 LIMIT 5",
        "SELECT id FROM t WHERE $[0] > 20 LIMIT 5",
        "SELECT IF(size(r) = 2, ${r}, NULL) FROM t LIMIT 5",
        "SELECT explode($) FROM t LIMIT 5"
      })
  void aLimitScoresOneSmallBatch(String sql) {
    assertThat(batched(sql).report().rowsScored()).isBetween(1L, 256L);
  }
}
