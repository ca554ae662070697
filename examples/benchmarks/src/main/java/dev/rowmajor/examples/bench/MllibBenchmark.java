package dev.rowmajor.examples.bench;

import static org.apache.spark.ml.functions.array_to_vector;
import static org.apache.spark.sql.functions.col;

import dev.rowmajor.spark.RowmajorModel;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.ml.classification.MultilayerPerceptronClassificationModel;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * MLlib's perceptron at medium's sizes, in float64: its own {@code transform} in turn with ours.
 */
public final class MllibBenchmark {
  private static final int ROWS = 40_000;

  private MllibBenchmark() {}

  /** Prints one line. Its DataFrame figure is that of {@link RowmajorModel}. */
  public static void main(String[] arguments) throws IOException {
    Workload workload = Workload.named("medium");
    Race.open(
        (spark, directory) -> {
          String path = directory.resolve("vectors").toString();
          Table.write(spark, workload, ROWS, 2, directory)
              .read()
              .select(array_to_vector(col("x")).as("features"))
              .write()
              .mode("ignore")
              .parquet(path);
          Dataset<Row> rows = spark.read().parquet(path);
          MultilayerPerceptronClassificationModel perceptron = perceptron(workload.widths());
          RowmajorModel ours = RowmajorModel.of(perceptron);
          ours.model(spark).register("perceptron");
          List<Supplier<Dataset<Row>>> queries =
              List.of(
                  () -> perceptron.transform(rows).select("prediction", "probability"),
                  () ->
                      rows.selectExpr("perceptron(features) AS s")
                          .select("s.prediction", "s.probability"),
                  () -> ours.transform(rows).select("prediction", "probability"));
          if (queries.stream()
                  .map(
                      query ->
                          query
                              .get()
                              .groupBy("prediction")
                              .count()
                              .sort("prediction")
                              .collectAsList())
                  .distinct()
                  .count()
              > 1) {
            throw new IllegalStateException("the contenders predict different classes");
          }
          Race.run("perceptron", ROWS, queries);
        });
  }

  private static MultilayerPerceptronClassificationModel perceptron(List<Integer> widths) {
    int count =
        IntStream.range(1, widths.size())
            .map(layer -> (widths.get(layer - 1) + 1) * widths.get(layer))
            .sum();
    double[] weights = new Random(1).doubles(count, -0.3, 0.3).toArray();
    var model = new MultilayerPerceptronClassificationModel("perceptron", Vectors.dense(weights));
    model.set(model.layers(), widths.stream().mapToInt(Integer::intValue).toArray());
    return model;
  }
}
