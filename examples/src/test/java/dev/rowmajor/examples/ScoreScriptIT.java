package dev.rowmajor.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code scripts/score} as a user does. */
class ScoreScriptIT {
  private static final Path DIGITS = Path.of("src/main/resources/digits-torch").toAbsolutePath();

  private static final String OUTPUT = "my scores [1]";

  @TempDir Path directory;

  private String score(int expectedStatus, String... arguments)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(new File("../scripts/score").getAbsolutePath()));
    command.addAll(List.of("--conf", "spark.rowmajor.device=cpu"));
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
    builder.environment().remove("SPARK_HOME");
    Process process = builder.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.waitFor()).as(output).isEqualTo(expectedStatus);
    return output;
  }

  private String scoreFile(int expectedStatus, String input, String... more)
      throws IOException, InterruptedException {
    List<String> arguments = new ArrayList<>(List.of(more));
    arguments.addAll(List.of("--model", DIGITS.resolve("model.onnx").toString()));
    arguments.addAll(List.of("--input", DIGITS.resolve(input).toString(), "--output", OUTPUT));
    return score(expectedStatus, arguments.toArray(String[]::new));
  }

  @Test
  void withNoModelItScoresTheDigitsOnVectorKernelsEvenUnderStrictKryo() throws Exception {
    // PyTorch's own logits get 186 of the 200 right.
    assertThat(
            score(
                0,
                "--conf",
                "spark.serializer=org.apache.spark.serializer.KryoSerializer",
                "--conf",
                "spark.kryo.registrationRequired=true"))
        .contains("|predicted|", "Accuracy: 93.0% (186 of 200", "Device:   cpu", "rows a second")
        .contains("dense+relu: vector-product");
  }

  @Test
  void scoresAUsersParquetOnRealExecutorsAndKeepsEveryColumn() throws Exception {
    try (SparkSession spark =
        SparkSession.builder().master("local").config("spark.ui.enabled", false).getOrCreate()) {
      Path input = directory.resolve("in");
      Dataset<Row> cases = spark.read().parquet(DIGITS.resolve("cases.parquet").toString());
      cases.write().parquet(input.resolve("zip=00501").toString());
      cases.selectExpr("*", "1 AS extra").write().parquet(input.resolve("zip=02134").toString());
      Files.createDirectory(directory.resolve(OUTPUT));

      assertThat(scoreFile(0, input.toString(), "--master", "local-cluster[1,1,1024]"))
          .contains("400 scored", "vector-product");

      Dataset<Row> written = spark.read().parquet(directory + "/my scores*");
      assertThat(written.columns())
          .containsExactly("pixels", "expected_logits", "extra", "zip", "score");
      String error = "array_max(zip_with(score, expected_logits, (a, b) -> abs(a - b)))";
      assertThat(written.where(error + " < 1e-4 AND zip LIKE '0%'").count()).isEqualTo(400);
    }
  }

  @Test
  void aWrongOptionForSparkTakesOneLine() throws Exception {
    assertThat(score(2, "--master", "bogus")).startsWith("Error: --master takes").hasLineCount(1);
    assertThat(score(2, "--conf=key")).startsWith("Error: --conf takes").hasLineCount(1);
  }

  @Test
  void aFailureOnAnExecutorTakesOneLine() throws Exception {
    Path input = Files.writeString(directory.resolve("short.jsonl"), "{\"pixels\": [1, 2]}");
    assertThat(scoreFile(1, input.toString()))
        .containsPattern("(?m)^Error: .*expects float32\\[64]")
        .doesNotContain("\tat ", "ERROR", "Lost task");
  }
}
