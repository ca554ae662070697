package dev.rowmajor.examples.plugin;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.within;

import dev.rowmajor.kernels.Dispatcher;
import dev.rowmajor.kernels.testing.TestGpu;
import dev.rowmajor.spark.Rowmajor;
import dev.rowmajor.spark.RowmajorExtensions;
import dev.rowmajor.spark.ScoringReport;
import java.io.File;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.spark.TestUtils$;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The plugin's jar and the shaded Rowmajor jar on two real executors, under strict Kryo. */
@Tag("gpu")
final class SignalPluginIT {
  private static final Path PLUGIN = Path.of(System.getProperty("plugin.jar"));
  private static final int ROWS = 600;
  private static final String SERIES =
      "(SELECT id, slice(array(float(id), 4F, 8F), 1, int(2 + id % 2)) AS x FROM range(0, "
          + ROWS
          + ", 1, 4))";
  private static final String EWMA = "tensor_op('ewma', x, map('alpha', 0.25))";

  private static ClassLoader withPlugin;
  private static SparkSession cluster;
  private SparkSession spark;

  @BeforeAll
  static void startCluster(@TempDir Path home) throws Exception {
    assertThat(Dispatcher.shared().catalog().findOperator("ewma"))
        .as("on the class path")
        .isEmpty();
    assertThat(locate(Dispatcher.class)).as("the shaded jar").isEqualTo(locate(Rowmajor.class));
    // This is how spark-submit gives the driver its --jars.
    withPlugin =
        new URLClassLoader(
            new URL[] {PLUGIN.toUri().toURL()}, SignalPluginIT.class.getClassLoader());
    Thread.currentThread().setContextClassLoader(withPlugin);
    // Workers need a home, though not a distribution in it.
    Files.createDirectories(home.resolve("jars"));
    System.setProperty("spark.testing", "true");
    System.setProperty("spark.test.home", home.toString());
    String onlySpark =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .map(entry -> new File(entry).getAbsolutePath())
            .filter(entry -> !entry.equals(locate(Rowmajor.class)))
            .collect(joining(File.pathSeparator));
    SparkSession.Builder builder =
        SparkSession.builder()
            .master("local-cluster[2,1,1024]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
            .config("spark.kryo.registrationRequired", true)
            .config("spark.sql.extensions", RowmajorExtensions.class.getName())
            .config("spark.jars", locate(Rowmajor.class) + "," + PLUGIN)
            .config("spark.executor.extraClassPath", onlySpark)
            .config(
                "spark.executor.extraJavaOptions",
                "--add-modules=jdk.incubator.vector -XX:+UseSerialGC -XX:TieredStopAtLevel=1");
    TestGpu.environment()
        .forEach((name, value) -> builder.config("spark.executorEnv." + name, value));
    cluster = builder.getOrCreate();
    TestUtils$.MODULE$.waitUntilExecutorsUp(
        cluster.sparkContext(), 2, TimeUnit.MINUTES.toMillis(2));
  }

  @AfterAll
  static void stopCluster() {
    if (cluster != null) {
      cluster.stop();
    }
  }

  @BeforeEach
  void startSession() {
    Thread.currentThread().setContextClassLoader(withPlugin);
    spark = cluster.newSession();
  }

  private static String locate(Class<?> member) {
    return Path.of(
            URI.create(member.getProtectionDomain().getCodeSource().getLocation().toString()))
        .toString();
  }

  private List<String> lines(String sql) {
    return spark.sql(sql).collectAsList().stream().map(row -> row.mkString(" ")).toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu", "gpu"})
  void bothOperatorsRunOnTheExecutors(String device) {
    spark.conf().set("spark.rowmajor.device", device);
    spark.conf().set("spark.rowmajor.profile", true);
    Dataset<Row> query =
        spark.sql(
            "SELECT id, %s, tensor_op('cosine', array(id, 4), array(3, 4)) FROM %s"
                .formatted(EWMA, SERIES));
    assertThat(query.collectAsList())
        .hasSize(ROWS)
        .allSatisfy(
            row -> {
              long id = row.getLong(0);
              float second = 0.75f * id + 1;
              assertThat(row.<Float>getList(1))
                  .isEqualTo(
                      List.of((float) id, second, 0.75f * second + 2)
                          .subList(0, (int) (2 + id % 2)));
              assertThat((double) row.getFloat(2))
                  .isCloseTo((3 * id + 16) / (5 * Math.hypot((double) id, 4)), within(1e-6));
            });
    ScoringReport report = Rowmajor.report(query);
    assertThat(report.rowsOnGpu()).isEqualTo(device.equals("gpu") ? 2 * ROWS : 0);
    assertThat(report.kernelTimes()).containsKey("ewma: signal");
  }

  @Test
  void theSchemaIsEnforcedOnTheDriver() {
    assertThatThrownBy(() -> spark.sql("SELECT tensor_op('ewma', array(1, 2))"))
        .isInstanceOf(AnalysisException.class)
        .hasMessageContaining("[MISSING_ATTRIBUTE] ewma: needs the option 'alpha'");
    assertThatThrownBy(() -> spark.sql("SELECT tensor_op('ewma', array(1, 2), map('alpha', 2))"))
        .hasMessageContaining("alpha must be above 0 and at most 1");
  }

  @Test
  void eachExecutorListsThePluginsKernelsAndItsOwnDevices() {
    assertThat(
            lines(
                "SELECT executor, device, engine FROM rowmajor_kernels() WHERE source LIKE '%SignalPlugin in %example-plugin-%.jar'"))
        .containsExactly("0 cpu signal", "0 cuda signal", "1 cpu signal", "1 cuda signal");
    assertThat(
            lines(
                "SELECT executor FROM rowmajor_devices() WHERE problem LIKE 'Spark assigned this task none%'"))
        .containsExactly("0", "1");
    spark.conf().set("spark.rowmajor.device", "gpu");
    assertThat(lines("SELECT executor, device FROM rowmajor_devices() WHERE usable"))
        .containsOnly("0 cpu", "0 cuda", "1 cpu", "1 cuda");
  }

  @Test
  void explainShowsWhatBothExecutorsWouldRun() {
    String query = "SELECT " + EWMA + " FROM " + SERIES;
    assertThat(Rowmajor.explain(spark.sql(query)))
        .containsSubsequence(
            "executor 0, 1, for rows of [2]:",
            "device: cpu",
            "not on a GPU: ",
            "1. cast",
            "2. ewma: signal",
            "adapted: x as float64; y as float64",
            "3. cast");
    spark.conf().set("spark.rowmajor.device", "gpu");
    assertThat(Rowmajor.explain(spark.sql(query)))
        .containsSubsequence("executor 0, 1", "device: gpu 0", "1. cast: nvrtc", "2. ewma: signal")
        .doesNotContain("not on a GPU");
  }
}
