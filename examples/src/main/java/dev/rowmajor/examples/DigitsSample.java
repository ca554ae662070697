package dev.rowmajor.examples;

import static dev.rowmajor.spark.functions.argmax;
import static dev.rowmajor.spark.functions.softmax;
import static org.apache.spark.sql.functions.array_max;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.round;

import dev.rowmajor.spark.Model;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Scores the bundled handwritten digits. The executors must be on the driver's machine. */
final class DigitsSample {
  /** The images alone are too few to time, so they are scored this many times over. */
  private static final int REPEATS = 10_000;

  private DigitsSample() {}

  static void run(SparkSession spark, PrintWriter out) throws IOException {
    Path directory = Files.createTempDirectory("rowmajor-digits");
    try {
      for (String name : List.of("model.onnx", "model.onnx.data", "digits.parquet")) {
        URL resource =
            Objects.requireNonNull(DigitsSample.class.getResource("/digits-torch/" + name));
        FileUtils.copyURLToFile(resource, directory.resolve(name).toFile());
      }
      score(
          spark,
          Model.load(spark, "file:" + directory.resolve("model.onnx")),
          spark.read().parquet("file:" + directory.resolve("digits.parquet")),
          out);
    } finally {
      FileUtils.deleteDirectory(directory.toFile());
    }
  }

  private static void score(SparkSession spark, Model model, Dataset<Row> digits, PrintWriter out) {
    Column logits = model.predict(col("pixels"));
    Dataset<Row> scored =
        digits.select(
            col("id"),
            col("label"),
            argmax(logits).as("predicted"),
            round(array_max(softmax(logits)), 4).as("probability"));
    scored.show(8);
    long right = scored.where("predicted = label").count();
    long count = digits.count();
    out.printf(
        Locale.ROOT, "Accuracy: %.1f%% (%d of %d digits)%n", 100.0 * right / count, right, count);

    Dataset<Row> many = spark.range(REPEATS).crossJoin(digits.hint("broadcast")).select(logits);
    Summary.measure(spark, () -> many.write().format("noop").mode("append").save()).print(out);
  }
}
