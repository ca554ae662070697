package dev.rowmajor.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.testing.Simulator;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.spark.TaskContext;
import org.apache.spark.resource.ResourceInformation;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerExecutorAdded;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real executors on a simulated machine with four GPUs, which Spark shares out. */
@Tag("slow")
final class GpuClusterIT {
  @TempDir Path home;

  /** Breaks its executor's GPU in the middle of the first attempt at the first partition. */
  private record Saboteur() implements UDF1<Long, Long> {
    @Override
    public Long call(Long id) throws ReflectiveOperationException {
      if (id == 1000 && TaskContext.get().attemptNumber() == 0) {
        ExecutorProbe.simulator("failComputation", 2, 1);
        ExecutorProbe.simulator("failComputation", 3, 1);
      }
      return id;
    }
  }

  /** Starts two workers, of which one discovers the first addresses and the other the second. */
  private SparkSession start(int cores, String first, String second, Map<String, String> settings)
      throws Exception {
    Path script =
        script(
            "discover",
            """
            if mkdir "$(dirname "$0")/taken" 2> /dev/null; then found='%s'; else found='%s'; fi
            echo '{"name": "gpu", "addresses": ['"$found"']}'
            """
                .formatted(first, second));
    String perWorker = Integer.toString(first.split(",", -1).length);
    Map<String, String> all = new HashMap<>(settings);
    all.putAll(Sessions.STRICT_KRYO);
    all.put("spark.worker.resource.gpu.discoveryScript", script.toString());
    all.put("spark.worker.resource.gpu.amount", perWorker);
    all.put("spark.executor.resource.gpu.amount", perWorker);
    all.put("spark.executorEnv.ROWMAJOR_SIM_DEVICES", "4");
    return Deployment.startCluster(home, cores, all);
  }

  private Path script(String name, String body) throws IOException {
    Path script = Files.writeString(home.resolve(name), "#!/bin/sh\n" + body);
    return Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
  }

  /** What each executor's four GPUs have received, by the end of the rows that ran there. */
  private static Set<String> uploads(Dataset<Row> rows) {
    Column probe = new ExecutorProbe(4, Layer.WEIGHT_BYTES).after(Layer.score());
    return Outcome.of(rows.select(probe)).text().stream()
        .map(line -> line.substring(line.indexOf('[')))
        .collect(Collectors.toSet());
  }

  @Test
  void twoExecutorsOfTwoGpusEachUseAllFourAndUploadTheWeightsOnceToEach() throws Exception {
    String byUuid = "\"%s\", \"%s\"".formatted(Simulator.uuid(2), Simulator.uuid(3));
    try (SparkSession spark =
        start(1, "\"0\", \"1\"", byUuid, Map.of("spark.task.resource.gpu.amount", "2"))) {
      Dataset<Row> rows = Layer.rows(spark, 8000, 8);
      Outcome outcome = Outcome.of(rows.select(col("id"), Layer.score()));

      Layer.assertScored(outcome, 8000);
      assertThat(outcome.report().rowsOnGpu()).isEqualTo(8000);
      assertThat(outcome.report().devices())
          .map(device -> device.substring(0, "gpu 0".length()))
          .containsExactly("gpu 0", "gpu 1", "gpu 2", "gpu 3");
      assertThat(uploads(rows)).containsExactlyInAnyOrder("[1, 1, 0, 0]", "[0, 0, 1, 1]");
    }
  }

  @Test
  void tasksShareTheirGpuUnderAMaskAndAreRetriedWhenItFails() throws Exception {
    Map<String, String> settings =
        Map.of(
            "spark.task.resource.gpu.amount", "0.5",
            "spark.executorEnv.CUDA_VISIBLE_DEVICES", "3,0,2",
            "spark.rowmajor.device", "gpu");
    try (SparkSession spark = start(2, "\"2\"", "\"3\"", settings)) {
      assertThat(uploads(Layer.rows(spark, 800, 16)))
          .containsExactlyInAnyOrder("[0, 0, 1, 0]", "[0, 0, 0, 1]");

      CompletableFuture<String> replacement = new CompletableFuture<>();
      spark
          .sparkContext()
          .addSparkListener(
              new SparkListener() {
                @Override
                public void onExecutorAdded(SparkListenerExecutorAdded added) {
                  replacement.complete(added.executorId());
                }
              });
      Column id = udf(new Saboteur(), DataTypes.LongType).apply(col("id")).as("id");
      Dataset<Row> rows = Layer.withInput(spark.range(0, 6000, 1, 2).select(id));
      Outcome outcome = Outcome.of(rows.select(col("id"), Layer.score()));

      Layer.assertScored(outcome, 6000);
      assertThat(outcome.report().rowsOnGpu()).isEqualTo(6000);
      assertThat(replacement)
          .as("a new executor for the one whose GPU failed")
          .succeedsWithin(Duration.ofMinutes(1));
    }
  }

  @Test
  void theShippedDiscoveryScriptGivesTheUuidsOfTheVisibleGpus() throws Exception {
    script(
        "nvidia-smi",
        """
        case "$3" in
          "") printf 'GPU-a\\nGPU-b\\n' ;;
          --id=0) echo GPU-a ;;
          --id=1) echo GPU-b ;;
          *) echo "No devices were found"; exit 6 ;;
        esac
        """);
    assertThat(discover()).isEqualTo("[GPU-a, GPU-b]");
    assertThat(discover("CUDA_VISIBLE_DEVICES=1,GPU-z")).isEqualTo("[GPU-b, GPU-z]");
    assertThat(discover("CUDA_VISIBLE_DEVICES=0,7,1")).isEqualTo("[GPU-a]");
    assertThat(discover("CUDA_VISIBLE_DEVICES=")).isEqualTo("[]");
  }

  private String discover(String... mask) throws IOException {
    List<String> command = new ArrayList<>(List.of("env", "-i", "PATH=" + home + ":/usr/bin:/bin"));
    command.addAll(List.of(mask));
    command.add("../scripts/discover-gpus");
    byte[] json = new ProcessBuilder(command).start().getInputStream().readAllBytes();
    ResourceInformation found =
        ResourceInformation.parseJson(new String(json, StandardCharsets.UTF_8));
    assertThat(found.name()).isEqualTo("gpu");
    return List.of(found.addresses()).toString();
  }
}
