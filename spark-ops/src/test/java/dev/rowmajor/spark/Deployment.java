package dev.rowmajor.spark;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.Dispatcher;
import dev.rowmajor.kernels.testing.Simulator;
import dev.rowmajor.kernels.testing.TestGpu;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.spark.TestUtils$;
import org.apache.spark.sql.SparkSession;

/** The ways to run the shaded jar. */
enum Deployment {
  LOCAL_KRYO(false, Sessions.STRICT_KRYO),
  LOCAL_JAVA(false, Map.of()),
  CLUSTER_KRYO(true, Sessions.STRICT_KRYO),
  CLUSTER_JAVA(true, Map.of());

  private final boolean cluster;

  @SuppressWarnings("ImmutableEnumChecker")
  private final Map<String, String> serializer;

  Deployment(boolean cluster, Map<String, String> serializer) {
    this.cluster = cluster;
    this.serializer = serializer;
  }

  List<String> executors() {
    return cluster ? List.of("0", "1") : List.of("driver");
  }

  /** Starts two slots, each with the test GPU, and installs Rowmajor. */
  SparkSession start(Path home) throws IOException, TimeoutException {
    if (cluster) {
      return startCluster(home, 1, serializer);
    }
    TestGpu.start();
    SparkSession spark = Sessions.builder("local[2]", serializer).getOrCreate();
    Rowmajor.install(spark);
    return spark;
  }

  /** Starts two executors that can see the test GPU, and installs Rowmajor. */
  static SparkSession startCluster(Path home, int cores, Map<String, String> settings)
      throws IOException, TimeoutException {
    return startCluster(home, 2, cores, 1024, settings);
  }

  static SparkSession startCluster(
      Path home, int executors, int cores, int heapMebibytes, Map<String, String> settings)
      throws IOException, TimeoutException {
    // Workers need a home, though not a distribution in it.
    Files.createDirectories(home.resolve("jars"));
    System.setProperty("spark.test.home", home.toString());

    // Executors get our jar as they do from --jars, in a class loader of its own.
    List<String> jars = List.of(locate(Rowmajor.class), locate(Simulator.class));
    assertThat(locate(Dispatcher.class)).as("the shaded jar").isEqualTo(locate(Rowmajor.class));
    String classPath =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .map(entry -> new File(entry).getAbsolutePath())
            .filter(entry -> !jars.contains(entry))
            .collect(joining(File.pathSeparator));
    String modules =
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
            .filter(option -> option.startsWith("--add-modules"))
            .collect(joining(" "));

    SparkSession.Builder builder =
        Sessions.builder(
                "local-cluster[%d,%d,%d]".formatted(executors, cores, heapMebibytes), settings)
            .config("spark.executor.memory", heapMebibytes + "m")
            .config("spark.jars", String.join(",", jars))
            .config("spark.executor.extraClassPath", classPath)
            .config("spark.executor.extraJavaOptions", modules + " -XX:+UseSerialGC")
            .config("spark.executorEnv.SPARK_LOCAL_IP", "127.0.0.1")
            .config("spark.executorEnv.SPARK_SCALA_VERSION", scalaVersion());
    TestGpu.environment()
        .forEach((name, value) -> builder.config("spark.executorEnv." + name, value));
    SparkSession spark = builder.getOrCreate();
    TestUtils$.MODULE$.waitUntilExecutorsUp(
        spark.sparkContext(), executors, TimeUnit.MINUTES.toMillis(2));
    Rowmajor.install(spark);
    return spark;
  }

  private static String scalaVersion() {
    return scala.util.Properties.versionNumberString().substring(0, "2.13".length());
  }

  private static String locate(Class<?> member) {
    String location = member.getProtectionDomain().getCodeSource().getLocation().toString();
    return Path.of(URI.create(location)).toString();
  }
}
