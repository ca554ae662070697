package dev.rowmajor.examples.api;

import static dev.rowmajor.spark.functions.argmax;
import static org.apache.spark.sql.functions.col;

import dev.rowmajor.spark.Model;
import dev.rowmajor.spark.Rowmajor;
import dev.rowmajor.spark.ScoringReport;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Counts the digits that a model gets right, through the DataFrame API. */
public final class Digits {
  private Digits() {}

  /** Takes the directory that has {@code model.onnx} and {@code digits.parquet}. */
  public static void main(String[] arguments) {
    SparkSession spark = SparkSession.builder().getOrCreate();
    Model model = Model.load(spark, arguments[0] + "/model.onnx");
    Dataset<Row> right =
        spark
            .read()
            .parquet(arguments[0] + "/digits.parquet")
            .where(argmax(model.predict(col("pixels"))).equalTo(col("label")));
    ScoringReport report =
        Rowmajor.report(spark, () -> System.out.println(right.count() + " digits are right"));
    System.out.println(report.kernels());
    spark.stop();
  }
}
