package dev.rowmajor.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;

/** Compares the tensor scan with Spark's reader. */
abstract class ScanComparisonTest extends LocalSparkTest {
  final Outcome run(boolean tensorScan, String sql) {
    spark.conf().set("spark.rowmajor.tensorScan", tensorScan);
    return run(sql);
  }

  /** Checks that both readers give the same rows, and gives the outcome with the tensor scan on. */
  final Outcome compare(String sql) {
    Outcome expected = run(false, sql);
    Outcome actual = run(true, sql);
    assertThat(scannedRows(expected)).isZero();
    assertSameRows(actual, expected, sql);
    return actual;
  }

  static void assertSameRows(Outcome actual, Outcome expected, String sql) {
    List<String> got = actual.text().stream().sorted().toList();
    List<String> wanted = expected.text().stream().sorted().toList();
    assertThat(got.size()).as(sql).isEqualTo(wanted.size());
    for (int row = 0; row < got.size(); row++) {
      assertThat(got.get(row)).as(sql).isEqualTo(wanted.get(row));
    }
  }

  static long scannedRows(Outcome outcome) {
    return outcome.batches().stream()
        .mapToLong(batch -> batch.metrics().apply("rows from tensor scan").value())
        .sum();
  }
}
