package dev.rowmajor.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowmajor.kernels.Dispatcher;
import dev.rowmajor.kernels.testing.Simulator;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskContext$;
import org.apache.spark.TaskKilledException;
import org.apache.spark.api.java.function.ForeachPartitionFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Only the simulator can count what a task leaves behind on a GPU. */
@Timeout(120)
@Tag("slow")
final class ReleaseIT {
  private static final BlockingQueue<Long> STALLED_TASKS = new LinkedBlockingQueue<>();

  private static final BlockingQueue<Throwable> READER_FAILURES = new LinkedBlockingQueue<>();
  private static final Semaphore INPUT_ARRIVES = new Semaphore(0);

  private final Simulator simulator = Simulator.load();
  private SparkSession spark;

  /** Waits, with batches in flight, for input that is slow to come. */
  private record Stall() implements UDF1<Long, Long> {
    @Override
    public Long call(Long id) {
      TaskContext task = TaskContext.get();
      if (id == 5000 && task.attemptNumber() == 0) {
        STALLED_TASKS.add(task.taskAttemptId());
        while (!task.isInterrupted() && !INPUT_ARRIVES.tryAcquire()) {
          LockSupport.parkNanos(1_000_000);
        }
        task.killTaskIfInterrupted();
      }
      return id;
    }
  }

  /** Reads on a thread of its own, and ends the task when that thread has stalled. */
  private record AbandonedReader() implements ForeachPartitionFunction<Row> {
    @Override
    public void call(Iterator<Row> rows) throws InterruptedException {
      TaskContext task = TaskContext.get();
      Thread reader =
          new Thread(
              () -> {
                TaskContext$.MODULE$.setTaskContext(task);
                rows.forEachRemaining(
                    row -> assertThat(row.getFloat(1)).isEqualTo((float) row.getLong(0)));
              });
      reader.setUncaughtExceptionHandler((thread, failure) -> READER_FAILURES.add(failure));
      reader.start();
      STALLED_TASKS.take();
    }
  }

  @BeforeEach
  void start() {
    spark = Sessions.builder("local[2, 2]", Map.of("spark.rowmajor.device", "gpu")).getOrCreate();
    Rowmajor.install(spark);
  }

  @AfterEach
  void stop() {
    spark.stop();
    assertThat(simulator.takeViolations()).isEmpty();
  }

  private CompletableFuture<Outcome> startStallingQuery() {
    Column id = udf(new Stall(), DataTypes.LongType).apply(col("id")).as("id");
    Dataset<Row> rows = Layer.withInput(spark.range(0, 6000, 1, 1).select(id));
    return CompletableFuture.supplyAsync(() -> Outcome.of(rows.select(col("id"), Layer.score())));
  }

  /** A task may end a little after its job has. */
  private void awaitNothingLive() throws InterruptedException {
    while (simulator.liveResources() > 0) {
      Thread.sleep(10);
    }
  }

  private long heldByTasks() {
    Dispatcher.releaseIdle();
    return simulator.liveResources();
  }

  @Test
  void afterABadRowOrALimit() {
    // Rows of three shapes take three programs, and row 100 is bad.
    Dataset<Row> scores =
        spark
            .range(0, 5000, 1, 1)
            .selectExpr("id", "array_repeat(IF(id = 100, NULL, 1F), int(id % 3 + 1)) AS x")
            .selectExpr("id", "matmul(x, x) AS s");

    assertThatThrownBy(scores::collect).hasMessageContaining("BAD_ROW");
    assertThat(heldByTasks()).isZero();

    Outcome first = Outcome.of(scores.where("id > 100 AND s > 0").limit(1));
    assertThat(first.text()).containsExactly("101 | 3.0");
    assertThat(first.report().rowsOnGpu()).isBetween(1L, 1000L);
    assertThat(heldByTasks()).isZero();
  }

  @Test
  void afterALimitThatLeavesBatchesInFlight() {
    Dataset<Row> scored = Layer.rows(spark, 100_000, 1).select(col("id"), Layer.score());
    assertThat(Outcome.of(scored.where("score >= 3000").limit(1)).text())
        .containsExactly("3000 | 3000.0");
    assertThat(heldByTasks()).isZero();
  }

  @Test
  void afterATaskThatEndsUnderAReaderOnAnotherThread() throws Exception {
    Column id = udf(new Stall(), DataTypes.LongType).apply(col("id")).as("id");
    Dataset<Row> rows = Layer.withInput(spark.range(0, 100_000, 1, 1).select(id));
    // As a pipe or a Python UDF does under a limit, the task ends while its reader is packing rows.
    rows.select(col("id"), Layer.score()).foreachPartition(new AbandonedReader());

    assertThat(simulator.liveEvents()).as("batches that the reader has in flight").isPositive();
    long pinned = simulator.livePinnedBytes();
    Dispatcher.releaseIdle();
    assertThat(simulator.livePinnedBytes()).as("the reader's buffers").isBetween(1L, pinned);
    Layer.assertScored(
        Outcome.of(Layer.rows(spark, 9000, 1).select(col("id"), Layer.score())), 9000);

    INPUT_ARRIVES.release();
    assertThat(READER_FAILURES.take()).isInstanceOf(TaskKilledException.class);
    assertThat(heldByTasks()).isZero();
  }

  @Test
  void afterACancelledJob() throws Exception {
    CompletableFuture<Outcome> query = startStallingQuery();
    STALLED_TASKS.take();
    assertThat(simulator.liveEvents()).as("batches in flight").isPositive();
    Layer.assertScored(Outcome.of(Layer.rows(spark, 100, 1).select(col("id"), Layer.score())), 100);

    spark.sparkContext().cancelAllJobs();

    assertThatThrownBy(query::join).hasMessageContaining("cancelled");
    Dispatcher.releaseIdle();
    awaitNothingLive();
  }

  @Test
  void afterAKilledTaskWhoseRetryGivesEveryRow() throws Exception {
    CompletableFuture<Outcome> query = startStallingQuery();
    assertThat(spark.sparkContext().killTaskAttempt(STALLED_TASKS.take(), true, "a test")).isTrue();
    Layer.assertScored(query.join(), 6000);
    assertThat(heldByTasks()).isZero();
  }

  @Test
  void afterAStoppedContextWithNoHelpFromAnybody() throws Exception {
    Layer.assertScored(Outcome.of(Layer.rows(spark, 100, 1).select(col("id"), Layer.score())), 100);
    assertThat(simulator.liveBytes(0)).as("kept for the next query").isPositive();
    spark.stop();
    assertThat(simulator.liveResources()).isZero();
  }

  @Test
  void afterAContextThatStopsUnderARunningTask() throws Exception {
    CompletableFuture<Outcome> query = startStallingQuery();
    STALLED_TASKS.take();
    spark.stop();
    assertThatThrownBy(query::join).hasMessageContaining("SparkContext");
    // In local mode, Spark leaves the task running.
    INPUT_ARRIVES.release();
    awaitNothingLive();
  }
}
