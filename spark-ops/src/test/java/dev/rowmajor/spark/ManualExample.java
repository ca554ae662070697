package dev.rowmajor.spark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.ml.classification.LogisticRegression;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The tables, files and variables that the manual's examples take for granted. */
public class ManualExample {
  protected SparkSession spark;
  protected Dataset<Row> df;
  protected Dataset<Row> images;
  protected Dataset<Row> customers;
  protected Dataset<Row> scored;
  protected PipelineModel pipelineModel;
  protected String output;
  private final VectorAssembler assembler =
      new VectorAssembler().setInputCols(new String[] {"id"}).setOutputCol("features");
  protected final String source = "def cosine(float(D) A, float(D) B) -> (s) { s +=! A(d) * B(d) }";
  protected final float[][] weights = new float[3][64];
  protected final float[] bias = new float[3];
  protected final float[] centre = new float[64];

  final void prepare(SparkSession session, Path folder) throws IOException {
    spark = session;
    output = folder.resolve("output").toString();
    Digits digits = Digits.copyTo(folder);
    Files.copy(folder.resolve("model.onnx"), folder.resolve("digits.onnx"));
    Files.copy(folder.resolve("weights.safetensors"), folder.resolve("w.safetensors"));
    Files.copy(
        Path.of("src/test/resources/models/churn-sklearn/model.onnx"),
        folder.resolve("churn.onnx"));
    df =
        digits
            .cases(spark)
            .selectExpr("1 AS id", "pixels", "pixels AS x", "pixels AS query", "pixels AS item");
    for (String name : List.of("t", "images", "pairs")) {
      df.createOrReplaceTempView(name);
    }
    images = df;
    scored = df.select(digits.throughPredict());
    customers = spark.range(4).selectExpr("id", "double(id > 1) AS label");
    customers.createOrReplaceTempView("customers");
    pipelineModel =
        new Pipeline()
            .setStages(new PipelineStage[] {assembler, new LogisticRegression().setMaxIter(1)})
            .fit(customers);
    pipelineModel.save(folder.resolve("churn").toString());
  }
}
