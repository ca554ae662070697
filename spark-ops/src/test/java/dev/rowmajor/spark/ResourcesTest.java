package dev.rowmajor.spark;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowmajor.kernels.tensor.Tensor;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The memory and the threads that scoring takes, and queries that share them. */
final class ResourcesTest extends LocalSparkTest {
  private static final int QUERIES = 4;

  @ParameterizedTest
  @EnumSource(names = {"COLUMNS", "ROWS"})
  void tenTimesTheRowsNeedTheSamePeak(Route route) {
    long peakBytes = peakBytes(route, 20_000);
    assertThat(peakBytes).isBetween(1L, 1L << 20);
    assertThat(peakBytes(route, 200_000)).isEqualTo(peakBytes);
  }

  @Test
  void wideColumnsThatWaitCountAndAreBounded() {
    table("SELECT repeat('w', 100000) AS wide, array(0F, 1F) AS x FROM range(600)");
    Outcome outcome = run(Route.ROWS, "SELECT sum(octet_length(wide) + " + F + "[0]) FROM t");
    assertThat(outcome.numbers(0, 0)).containsExactly(600 * 100_012.0);
    assertThat(peakBytes(outcome)).isBetween(16L << 20, 17L << 20);
  }

  @Test
  void onlyTheTasksThreadComputes() {
    spark.conf().set("spark.rowmajor.spread", false);
    Column hidden = functions.dense(col("x"), Tensor.of(new float[512][32]));
    Column score = functions.argmax(functions.dense(hidden, Tensor.of(new float[512][512])));
    Dataset<Row> query = Layer.rows(spark, 2000, 1).select(score.as("s")).groupBy().max("s");

    Map<Thread, Long> before = cpuNanos();
    Outcome outcome = Outcome.of(query);
    long otherNanos = 0;
    for (Map.Entry<Thread, Long> entry : cpuNanos().entrySet()) {
      // What a parallel stream, an executor service or a bare thread would be called.
      if (entry.getKey().getName().matches("(?i)(ForkJoinPool|pool-|Thread-|.*rowmajor).*")) {
        otherNanos += entry.getValue() - before.getOrDefault(entry.getKey(), 0L);
      }
    }
    assertThat(outcome.report().rowsScored()).isEqualTo(2000);
    long computeNanos = outcome.batches().get(0).metrics().apply("computing time").value();
    assertThat(otherNanos).isLessThan(computeNanos / 4);
  }

  @Test
  void concurrentQueriesKeepTheirOwnModelsAndSettings()
      throws InterruptedException, ExecutionException {
    column("array(1F, 1F)", "array(1F)", "array(0F, 1F)");
    CyclicBarrier start = new CyclicBarrier(QUERIES);
    List<Callable<Void>> users = new ArrayList<>();
    for (int index = 0; index < QUERIES; index++) {
      int user = index;
      users.add(
          () -> {
            SparkSession session = spark.newSession();
            start.await(1, TimeUnit.MINUTES);
            for (int round = 0; round < 3; round++) {
              scoreAs(user, session, 10f * user + round + 1);
            }
            return null;
          });
    }
    ExecutorService threads = Executors.newFixedThreadPool(QUERIES);
    try {
      for (Future<Void> user : threads.invokeAll(users)) {
        user.get();
      }
    } finally {
      threads.shutdown();
    }
  }

  /** User 0 fails on bad rows, user 1 does not batch, and user 2 profiles. */
  private void scoreAs(int user, SparkSession session, float weight) {
    session.conf().set("spark.rowmajor.badRows", user == 0 ? "fail" : "null");
    session.conf().set("spark.rowmajor.batching", user != 1);
    session.conf().set("spark.rowmajor.profile", user == 2);
    Dataset<Row> query =
        session
            .read()
            .parquet(path("t"))
            .select(functions.dense(col("x"), Tensor.of(new float[][] {{weight, weight}})));
    if (user == 0) {
      assertThatThrownBy(query::collect).hasMessageContaining("BAD_ROW");
      return;
    }
    Outcome outcome = Outcome.of(query);
    assertThat(outcome.text()).containsExactly("[" + 2 * weight + "]", "null", "[" + weight + "]");
    assertThat(outcome.report().badRows()).isEqualTo(user == 1 ? 0 : 1);
    assertThat(outcome.report().kernelTimes()).hasSize(user == 2 ? 1 : 0);
  }

  private long peakBytes(Route route, int rowCount) {
    table("SELECT id, array(0F, 1F) AS x FROM range(%d)".formatted(rowCount));
    Outcome outcome =
        run(route, "SELECT max(id), sum(y[0]) FROM (SELECT id, " + F + " AS y FROM t)");
    assertThat(outcome.numbers(0, 1)).containsExactly(12.0 * rowCount);
    return peakBytes(outcome);
  }

  private static long peakBytes(Outcome outcome) {
    return outcome.batches().get(0).metrics().apply("peak memory").value();
  }

  private static Map<Thread, Long> cpuNanos() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    Map<Thread, Long> nanos = new HashMap<>();
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      nanos.put(thread, Math.max(0, threads.getThreadCpuTime(thread.getId())));
    }
    return nanos;
  }
}
