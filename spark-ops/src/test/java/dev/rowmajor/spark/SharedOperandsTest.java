package dev.rowmajor.spark;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class SharedOperandsTest extends LocalSparkTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT size(x) = 2 AND $[0] BETWEEN 12 AND 15 FROM t                  | true;false
          SELECT size(x) = 1 OR nullif($[0], 12) BETWEEN 1 AND 2 FROM t         | false;true
          SELECT sum(int(size(x) = 2 AND $[0] BETWEEN 12 AND 15)) FROM t       | 1
          SELECT size(x) = 2 AND $[0] > 12 AND $[1] > 12 FROM t                 | true;false
          SELECT array_join($, '/') FROM t WHERE size(x) = 2                    | 13.0/27.0
          SELECT zip_with(x, $, (a, b) -> a + b) FROM t WHERE size(x) = 2       | [14.0, 28.0]
          """)
  void theOneGoodRowIsScoredOnceInABatch(String sql, String rows) {
    column("array(1F, 1F)", "array(1F)");
    Outcome outcome = run(sql.replace("$", F));
    assertThat(String.join(";", outcome.text())).isEqualTo(rows);
    assertThat(outcome.report().rowsScored()).isEqualTo(1);
  }
}
