package dev.rowmajor.spark;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** The two tables, and {@link Rowmajor#explain}. */
final class InspectTest extends LocalSparkTest {
  private String explain(String sql) {
    return Rowmajor.explain(spark.sql(sql));
  }

  @Test
  void kernelsAreListedWithWhatTheyAccept() {
    assertThat(
            run("SELECT * FROM rowmajor_kernels() WHERE operator = 'dense' AND priority >= 40 OR engine = 'nvrtc'")
                .text())
        .containsExactly(
            "driver | * | cuda | nvrtc | 0 | * | Rowmajor",
            "driver | dense | cpu | vector-dot | 50 | x: row-major, 64 or more along axis -1; y: row-major, 1 along axis -1 | Rowmajor",
            "driver | dense | cpu | vector-row | 40 | batch size at most 1 | Rowmajor");
    assertRefused("SELECT * FROM rowmajor_kernels(1)", "takes no arguments");
  }

  @Test
  void devicesAreListedWithTheReasonThatThereIsNoGpu() {
    assertThat(
            run("SELECT executor, device, usable, problem IS NULL FROM rowmajor_devices()").text())
        .containsExactly("driver | cpu | true | true", "driver | cuda | false | false");
  }

  @Test
  void aTableMayBeJoinedWithItself() {
    assertThat(
            run("SELECT a.device, b.device FROM rowmajor_devices() a JOIN rowmajor_devices() b ON a.usable > b.usable")
                .text())
        .containsExactly("cpu | cuda");
  }

  @Test
  void aBatchedCallShowsItsGraphFusionsKernelsAndLosers() {
    assertThat(explain("SELECT relu(" + F + ") FROM (SELECT array(id, 1) AS x FROM range(3))"))
        .containsSubsequence(
            "relu(dense(",
            "runs in batches",
            "graph:",
            "= dense",
            "= relu(",
            "executor driver, for rows of [2]:",
            "device: cpu",
            "not on a GPU: a trip to a GPU pays from",
            "1. dense+relu: vector-product",
            "lost: plain-product has a lower priority");
  }

  @Test
  void freeLengthsComeFromTheFirstRowThatCanBeScored() {
    column("NULL", "array(1, 2, 3)", "array(1, 2)");
    assertThat(explain("SELECT " + F + " FROM t"))
        .containsSubsequence("float64[?] = input x", "for rows of [2]:", "dense: vector-product");
    assertThat(explain("SELECT relu(x) FROM t WHERE size(x) = 9")).contains("no row was at hand");
  }

  @Test
  void aCallOutsideABatchSaysWhyItIsNotOnAGpu() {
    take(Route.ROW_AT_A_TIME);
    assertThat(explain("SELECT " + F + " FROM (SELECT array(id, 1) AS x FROM range(3))"))
        .contains("runs a row at a time", "single rows never repay the trip", "dense: vector-row");
  }

  @Test
  void freeLengthsOfACallOutsideABatchAreSampledToo() {
    take(Route.ROW_AT_A_TIME);
    column("array(1, 2)");
    assertThat(explain("SELECT " + F + " FROM t"))
        .contains("for rows of [2]:", "dense: vector-row");
    assertThat(explain("SELECT relu(slice(x, 1, 1)) FROM t")).contains("for rows of [1]:");
  }

  @Test
  void aHeavyModelSaysThatThereIsNoGpuAndADemandedOneThatItWouldFail() {
    String query =
        "SELECT dense(array_repeat(float(id), 128), array_repeat(array_repeat(1F, 128), 512)) FROM range(3)";
    assertThat(explain(query)).contains("device: cpu", "not on a GPU: no usable GPU: ");
    spark.conf().set("spark.rowmajor.device", "gpu");
    assertThat(explain(query)).contains("would fail: [NO_DEVICE] no usable GPU");
  }

  @Test
  void aCallThatWouldFailDoesNotKeepThoseAboveItFromBeingExplained() {
    column("array(1, 2)");
    spark.conf().set("spark.rowmajor.device", "gpu");
    assertThat(explain("SELECT sigmoid(reverse(relu(x))) FROM t"))
        .containsSubsequence("relu(x)", "would fail: [NO_DEVICE]", "sigmoid(", "= sigmoid(");
  }

  @Test
  void callsInSubqueriesAndComprehensionsAreShownAndAQueryWithoutCallsSaysSo() {
    column("array(1, 2)");
    assertThat(
            explain(
                "SELECT (SELECT max(comprehension('def total(float(N) X) -> (s) { s +=! X(n) }', x)) FROM t)"))
        .containsSubsequence("comprehension(total, x)", "= total", "1. total");
    assertThat(explain("SELECT x FROM t")).startsWith("No call is left");
  }
}
