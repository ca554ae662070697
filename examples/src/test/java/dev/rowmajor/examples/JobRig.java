package dev.rowmajor.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Runs the job in this JVM, with a model that takes two numbers and a string. */
abstract class JobRig {
  private static final Path CHURN;

  static {
    try {
      CHURN = Path.of(JobRig.class.getResource("/churn-sklearn").toURI());
      System.setProperty(
          "spark.sql.warehouse.dir",
          Files.createTempDirectory(CHURN.getParent(), "warehouse").toString());
    } catch (IOException | URISyntaxException failure) {
      throw new LinkageError("the sample is missing", failure);
    }
  }

  @TempDir Path folder;
  SparkSession spark;

  @BeforeEach
  final void start() {
    spark =
        SparkSession.builder()
            .master("local[2]")
            .config(JobSettings.create(false))
            .config("spark.rowmajor.device", "cpu")
            .getOrCreate();
  }

  final String path(String name) {
    return folder.resolve(name).toString();
  }

  /** With nulls for its missing values, and scikit-learn's answers. */
  final Dataset<Row> cases() {
    return spark
        .read()
        .parquet(CHURN.resolve("cases.parquet").toString())
        .selectExpr(
            "nanvl(tenure, NULL) AS tenure",
            "nanvl(spend, NULL) AS spend",
            "plan",
            "expected_output_label AS label",
            "expected_output_probability[0] AS leaves");
  }

  /** Checks that the job succeeds, and gives what it printed. */
  final String score(String... arguments) {
    StringWriter out = new StringWriter();
    assertThat(run(out, out, arguments)).as("%s", out).isZero();
    return out.toString();
  }

  /** Checks that the job fails with one line, and gives it. */
  final String refusal(String... arguments) {
    StringWriter errors = new StringWriter();
    assertThat(run(new StringWriter(), errors, arguments)).isNotZero();
    assertThat(errors.toString()).startsWith("Error: ").hasLineCount(1);
    return errors.toString();
  }

  private static int run(StringWriter out, StringWriter errors, String... arguments) {
    Stream<String> model =
        Stream.of(arguments).anyMatch(word -> word.startsWith("--model"))
            ? Stream.of()
            : Stream.of("--model", CHURN.resolve("model.onnx").toString());
    return ScoreJob.run(
        new PrintWriter(out),
        new PrintWriter(errors),
        Stream.concat(model, Stream.of(arguments)).toArray(String[]::new));
  }
}
