package dev.rowmajor.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.tensor.Tensor;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.TestUtils$;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Large models, many models and lost executors, on two executors of 1 GiB. */
@Tag("slow")
final class ScaleIT {
  private static final int ROWS = 40_000;
  private static final int PARTITIONS = 8;

  private static SparkSession spark;

  @TempDir Path folder;

  /** Passes ids through, but ends its executor, once, part of the way through a late task. */
  private record Crash(File marker) implements UDF1<Long, Long> {
    @Override
    public Long call(Long id) throws IOException {
      if (TaskContext.getPartitionId() == PARTITIONS - 3
          && id % 997 == 0
          && marker.createNewFile()) {
        Runtime.getRuntime().halt(1);
      }
      return id;
    }
  }

  /** Tells the bytes that the JVM which runs it cannot give up. */
  private record Retained() implements UDF1<Long, String> {
    static long heapBytes() {
      try {
        // Nothing else makes the collector clear every soft reference.
        long[] tooLarge = new long[(int) (Runtime.getRuntime().maxMemory() / Long.BYTES)];
        throw new IllegalStateException("the heap had room for " + tooLarge.length + " longs");
      } catch (OutOfMemoryError expected) {
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
      }
    }

    @Override
    public String call(Long id) {
      return SparkEnv.get().executorId() + " " + (heapBytes() >> 20);
    }
  }

  @BeforeAll
  static void start(@TempDir Path home) throws IOException, TimeoutException {
    Map<String, String> settings = new HashMap<>(Sessions.STRICT_KRYO);
    settings.put("spark.kryoserializer.buffer.max", "8m");
    settings.put("spark.kryo.registrator", RowmajorKryoRegistrator.class.getName());
    settings.put("spark.rowmajor.device", "cpu");
    settings.put("spark.shuffle.io.maxRetries", "0");
    spark = Deployment.startCluster(home, 1, settings);
  }

  @AfterAll
  static void stop() {
    spark.stop();
  }

  @BeforeEach
  void awaitBothExecutors() throws TimeoutException {
    TestUtils$.MODULE$.waitUntilExecutorsUp(spark.sparkContext(), 2, TimeUnit.MINUTES.toMillis(2));
  }

  @Test
  void tensorsTravelInAnRdd() {
    List<Tensor> tensors = List.of(Tensor.of(new float[] {1, 2}), Tensor.of(new double[300][300]));
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    assertThat(context.parallelize(tensors, 2).repartition(3).collect())
        .containsExactlyInAnyOrderElementsOf(tensors);
  }

  @Test
  void aModelMayBeLargerThanKryosBuffer() throws IOException {
    List<String> executors = executors();
    WideModel model = new WideModel(4096, 8192, -1);
    model.assertScores(spark, model.write(folder, model.inputs()));
    assertThat(executors()).isEqualTo(executors);
  }

  @Test
  void twoHundredModelsInTurnHoldBoundedMemory() throws IOException, InterruptedException {
    List<String> executors = executors();
    for (int seed = 0; seed < 200; seed++) {
      WideModel model = new WideModel(1024, 2048, seed);
      model.assertScores(spark, model.write(folder, model.inputs()));
      Files.delete(folder.resolve(seed + ".data"));
    }
    assertThat(executors()).as("none ran out of memory").isEqualTo(executors);

    // The models took 1,600 MiB. Spark's cleaner follows the driver's collector, in its own time.
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
    Map<String, Long> retained;
    do {
      Thread.sleep(500);
      retained = retainedMebibytes();
    } while (Collections.max(retained.values()) >= 300 && System.nanoTime() < deadline);
    System.out.println("MiB retained after 200 models: " + retained);
    assertThat(retained).allSatisfy((jvm, held) -> assertThat(held).as(jvm).isLessThan(300));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLostExecutorLosesAndRepeatsNoRow(boolean repartition) throws IOException {
    Digits digits = Digits.copyTo(folder);
    Dataset<Row> scored =
        spark
            .range(0, ROWS, 1, PARTITIONS)
            .selectExpr("id", "transform(sequence(1, 64), i -> float(sin(id * i))) AS pixels")
            // First, so that a changed bit would change the order that the shuffle deals rows in.
            .select(functions.softmax(functions.gelu(digits.throughPredict())).as("y"), col("id"));
    List<String> expected = Outcome.of(scored).text();
    List<String> executors = executors();

    File marker = folder.resolve("crashed").toFile();
    Column id = udf(new Crash(marker), DataTypes.LongType).asNondeterministic().apply(col("id"));
    Outcome outcome =
        Outcome.of((repartition ? scored.repartition(PARTITIONS) : scored).select(col("y"), id));

    assertThat(marker).exists();
    assertThat(executors()).isNotEqualTo(executors);
    assertThat(outcome.batches()).hasSize(1);
    assertThat(outcome.rows().stream().mapToLong(row -> row.getLong(1)).sorted().toArray())
        .isEqualTo(LongStream.range(0, ROWS).toArray());
    assertThat(outcome.text().stream().sorted().toList())
        .isEqualTo(expected.stream().sorted().toList());
    if (repartition) {
      assertThat(outcome.report().rowsScored()).as("with those scored again").isGreaterThan(ROWS);
    }
  }

  private static Map<String, Long> retainedMebibytes() {
    Map<String, Long> retained = new HashMap<>(Map.of("driver", Retained.heapBytes() >> 20));
    Column probe = udf(new Retained(), DataTypes.StringType).apply(col("id"));
    for (Row row : spark.range(0, 2, 1, 2).select(probe).collectAsList()) {
      String[] parts = row.getString(0).split(" ", -1);
      retained.put(parts[0], Long.valueOf(parts[1]));
    }
    return retained;
  }

  private static List<String> executors() {
    return Stream.of(spark.sparkContext().env().blockManager().master().getStorageStatus())
        .map(status -> status.blockManagerId().executorId())
        .sorted()
        .toList();
  }
}
