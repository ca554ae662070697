package dev.rowmajor.spark;

import static java.util.stream.Collectors.toSet;
import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.transform;
import static org.apache.spark.sql.functions.udf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import dev.rowmajor.kernels.testing.TestGpu;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The shaded jar, in local mode and on real executors, under each serializer. */
@ParameterizedClass
@EnumSource(Deployment.class)
final class DeploymentIT {
  @TempDir static Path root;
  private static SparkSession spark;
  private static Digits digits;

  private final Deployment deployment;

  DeploymentIT(Deployment deployment) {
    this.deployment = deployment;
  }

  @BeforeParameterizedClassInvocation
  static void start(Deployment deployment) throws IOException, TimeoutException {
    Path home = Files.createDirectory(root.resolve(deployment.name()));
    digits = Digits.copyTo(home);
    spark = deployment.start(home);
  }

  @AfterParameterizedClassInvocation
  static void stop() {
    spark.stop();
  }

  @BeforeEach
  void useTheCpu() {
    spark.conf().set("spark.rowmajor.device", "cpu");
  }

  @Test
  void digitsMatchPyTorchOnTheCpu() {
    for (Column logits : List.of(digits.throughPredict(), digits.throughDense())) {
      ScoringReport report = Digits.assertLogits(digits.cases(spark), logits).report();
      assertThat(report.rowsOnGpu()).isZero();
      assertThat(report.devices()).singleElement().asString().startsWith("cpu");
    }
  }

  @Test
  @Tag("gpu")
  void digitsMatchPyTorchOnTheGpu() {
    spark.conf().set("spark.rowmajor.device", "gpu");
    for (Dataset<Row> cases : List.of(digits.cases(spark), digits.cases(spark).repartition(4))) {
      for (Column logits : List.of(digits.throughPredict(), digits.throughDense())) {
        ScoringReport report = Digits.assertLogits(cases, logits).report();
        assertThat(report.rowsOnGpu()).isEqualTo(Digits.CASES);
        assertThat(report.devices()).singleElement().asString().startsWith("gpu");
        assertThat(report.kernels()).anyMatch(kernel -> kernel.contains("cublas"));
      }
    }
  }

  @Test
  @Tag("gpu")
  void eachExecutorUploadsWeightsOnce() {
    spark.conf().set("spark.rowmajor.device", "gpu");
    // A size that no other upload has, not even in an earlier context of this JVM.
    int outputs = 37 + 2 * List.of(Deployment.values()).indexOf(deployment);
    ExecutorProbe probe = new ExecutorProbe(TestGpu.isReal() ? 0 : 1, outputs * 64L * Float.BYTES);
    Set<String> seen = new HashSet<>();
    for (int query = 0; query < 2; query++) {
      Column score = functions.dense(col("pixels"), filled(outputs, 64, 0.5));
      Outcome outcome = Outcome.of(digits.cases(spark).repartition(6).select(probe.after(score)));
      assertThat(outcome.report().rowsOnGpu()).isEqualTo(Digits.CASES);
      seen.addAll(outcome.text());
    }
    String suffix = TestGpu.isReal() ? "" : " uploaded [1]";
    assertThat(seen)
        .isEqualTo(deployment.executors().stream().map(id -> id + suffix).collect(toSet()));
  }

  @Test
  void withNoGpuAssignedAutoUsesOneOnlyInLocalMode() {
    spark.conf().set("spark.rowmajor.device", "auto");
    ScoringReport report =
        Digits.assertLogits(digits.cases(spark), digits.throughPredict()).report();
    boolean local = deployment.executors().contains("driver");
    assertThat(report.rowsOnGpu()).isEqualTo(local ? Digits.CASES : 0);
    if (!local) {
      // A worker sends what its executor prints to a file in the executor's directory.
      Column log =
          udf(
                  (UDF1<Object, String>) score -> Files.readString(Path.of("stderr")),
                  DataTypes.StringType)
              .apply(digits.throughPredict());
      assertThat(Outcome.of(digits.cases(spark).select(log)).text())
          .anyMatch(text -> text.contains("To ask for some, set spark.executor.resource.gpu"));
    }
  }

  @Test
  void aHeavyModelOverOneFileUsesEveryExecutor() {
    String file = digits.file("wide");
    spark.range(0, 1000, 1, 1).selectExpr("array_repeat(1F, 256) AS x").write().parquet(file);
    Column hidden = functions.relu(functions.dense(col("x"), filled(2048, 256, 1.0 / 256)));
    Column score = functions.dense(hidden, filled(2048, 2048, 1.0 / 2048)).getItem(2047);

    Outcome outcome =
        Outcome.of(
            spark
                .read()
                .schema("x array<float>")
                .parquet(file)
                .select(score, new ExecutorProbe(0, 0).after(score)));

    assertThat(outcome.report().rowsScored()).isEqualTo(1000);
    assertThat(outcome.operators(ShuffleExchangeExec.class)).hasSize(1);
    assertThat(Set.copyOf(outcome.text()))
        .isEqualTo(deployment.executors().stream().map(id -> "1.0 | " + id).collect(toSet()));
  }

  @Test
  void weightsReachCallsThatRunARowAtATime() {
    Column scores =
        transform(array(col("pixels")), pixels -> functions.dense(pixels, filled(3, 64, 0)));
    Outcome outcome = Outcome.of(digits.cases(spark).select(scores));
    assertThat(outcome.text()).hasSize(Digits.CASES).containsOnly("[[0.0, 0.0, 0.0]]");
    assertThat(outcome.batches()).isEmpty();
  }

  private static Tensor filled(int rows, int columns, double value) {
    return Tensor.fill(
        TensorType.of(ElementType.FLOAT32, rows, columns),
        values -> Arrays.fill((float[]) values.array(), (float) value));
  }
}
