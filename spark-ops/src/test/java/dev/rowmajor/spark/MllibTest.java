package dev.rowmajor.spark;

import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.ml.Transformer;
import org.apache.spark.ml.classification.LogisticRegression;
import org.apache.spark.ml.classification.MultilayerPerceptronClassifier;
import org.apache.spark.ml.feature.Binarizer;
import org.apache.spark.ml.feature.MaxAbsScaler;
import org.apache.spark.ml.feature.MinMaxScaler;
import org.apache.spark.ml.feature.PCA;
import org.apache.spark.ml.feature.RobustScaler;
import org.apache.spark.ml.feature.SQLTransformer;
import org.apache.spark.ml.feature.StandardScaler;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.ml.regression.LinearRegression;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** MLlib's models give what their own {@code transform} gives. */
final class MllibTest extends LocalSparkTest {
  private Dataset<Row> rows;

  /** Among the features are a constant, a timestamp, and zeros that some rows do not store. */
  @BeforeEach
  void makeRows() {
    Random random = new Random(20270102);
    List<Row> all = new ArrayList<>();
    for (int id = 0; id < 60; id++) {
      double a = random.nextGaussian();
      Vector v =
          Vectors.dense(
              a + random.nextGaussian(), 7, id % 3 * random.nextDouble(), random.nextGaussian());
      all.add(
          RowFactory.create(
              a,
              1_700_000_000 + id,
              id % 2 == 0,
              id % 2 == 0 ? v : v.toSparse(),
              a > 0 ? 1.0 : 0.0,
              (double) (id % 3)));
    }
    StructType schema =
        new StructType()
            .add("a", "double")
            .add("time", "int")
            .add("flag", "boolean")
            .add("features", SQLDataTypes.VectorType())
            .add("label", "double")
            .add("kind", "double");
    rows = table(spark.createDataFrame(all, schema));
  }

  private static LogisticRegression logistic() {
    return new LogisticRegression().setMaxIter(3).setRegParam(0.1);
  }

  private static MultilayerPerceptronClassifier perceptron() {
    return new MultilayerPerceptronClassifier()
        .setLayers(new int[] {4, 5, 6, 3})
        .setLabelCol("kind")
        .setMaxIter(2)
        .setSeed(1);
  }

  private static VectorAssembler assembler(String output, String... inputs) {
    return new VectorAssembler().setInputCols(inputs).setOutputCol(output);
  }

  private static StandardScaler scaler(String input, String output) {
    return new StandardScaler().setInputCol(input).setOutputCol(output);
  }

  private static Arguments stages(String name, PipelineStage... stages) {
    return argumentSet(name, new Pipeline().setStages(stages));
  }

  static Stream<Arguments> pipelines() {
    return Stream.of(
        stages("linear", new LinearRegression().setRegParam(0.1)),
        stages("binomial", logistic()),
        stages("binomial with a threshold", logistic().setThreshold(0.7)),
        stages(
            "binomial with thresholds",
            logistic().setThresholds(new double[] {0.7, 0.3}).setRawPredictionCol("")),
        stages("two classes as multinomial", logistic().setFamily("multinomial")),
        stages(
            "multinomial with thresholds",
            logistic().setLabelCol("kind").setThresholds(new double[] {0.2, 0.5, 0.3})),
        stages("perceptron", perceptron()),
        stages(
            "perceptron with a threshold of 0",
            perceptron().setThresholds(new double[] {0.5, 0, 0.5})),
        stages("PCA", new PCA().setK(2).setInputCol("features").setOutputCol("out")),
        stages(
            "scalers",
            scaler("features", "standard"),
            scaler("features", "centred").setWithMean(true).setWithStd(false),
            new MinMaxScaler().setMin(-2).setMax(3).setInputCol("features").setOutputCol("minMax"),
            new MaxAbsScaler().setInputCol("features").setOutputCol("maxAbs"),
            new RobustScaler()
                .setWithCentering(true)
                .setInputCol("features")
                .setOutputCol("robust")),
        stages(
            "assembled, scaled and projected",
            assembler("all", "a", "features", "time", "flag"),
            scaler("all", "scaled").setWithMean(true),
            new PCA().setK(3).setInputCol("scaled").setOutputCol("few"),
            logistic().setFeaturesCol("few")),
        stages(
            "assembled from a stage and the table",
            scaler("features", "scaled"),
            assembler("all", "a", "scaled", "flag"),
            new LinearRegression().setRegParam(0.1).setFeaturesCol("all")));
  }

  @ParameterizedTest
  @MethodSource("pipelines")
  void aFittedModelMatchesItsOwnTransform(Pipeline pipeline) {
    PipelineModel fitted = pipeline.fit(rows);
    Transformer original = fitted.stages().length == 1 ? fitted.stages()[0] : fitted;
    assertMatches(RowmajorModel.of(original), original);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 1, 2})
  void soDoesOneThatSawOnlyOneLabel(double label) {
    Transformer fitted =
        logistic().fit(rows.withColumn("label", lit(label))).setRawPredictionCol("");
    assertMatches(RowmajorModel.of(fitted), fitted);
  }

  @Test
  void aSavedDirectoryIsReadAgainWhenItChanges() throws IOException {
    for (double threshold : new double[] {0.3, 0.6}) {
      PipelineModel fitted =
          new Pipeline()
              .setStages(
                  new PipelineStage[] {
                    assembler("all", "a", "features"),
                    scaler("all", "scaled"),
                    logistic().setFeaturesCol("scaled").setThreshold(threshold)
                  })
              .fit(rows);
      fitted.write().overwrite().save(path("saved"));
      assertThat(
              run("SELECT predict('%s', struct(*)).prediction FROM t".formatted(path("saved")))
                  .text())
          .isEqualTo(Outcome.of(fitted.transform(rows).select("prediction")).text());
      assertMatches(RowmajorModel.of(Model.load(spark, path("saved"))), fitted);
    }
    assertRefused(
        "SELECT predict('%s', features, a) FROM t".formatted(path("saved")),
        "in the order [a, features]");
  }

  @Test
  void allUnsupportedStagesAreListed() throws IOException {
    PipelineModel fitted =
        new Pipeline()
            .setStages(
                new PipelineStage[] {
                  new Binarizer().setInputCol("a").setOutputCol("b"),
                  new SQLTransformer().setStatement("SELECT * FROM __THIS__"),
                  scaler("features", "s")
                })
            .fit(rows);
    fitted.save(path("saved"));
    assertThatThrownBy(() -> RowmajorModel.of(fitted))
        .hasMessageContainingAll(
            "UNSUPPORTED_MODEL", "feature.Binarizer", "feature.SQLTransformer");
    assertRefused(
        "SELECT predict('%s', a) FROM t".formatted(path("saved")),
        "saved",
        "feature.Binarizer",
        "feature.SQLTransformer");
  }

  @Test
  void aScaledSparseVectorIsNeverExpanded() {
    int size = 100_000;
    List<Row> wide =
        IntStream.range(0, 4)
            .mapToObj(
                id ->
                    RowFactory.create(
                        Vectors.sparse(
                            size, new int[] {id, size - 1}, new double[] {id + 1, 2 * id}),
                        id % 2.0))
            .toList();
    rows =
        table(
            spark.createDataFrame(
                wide, new StructType().add("v", SQLDataTypes.VectorType()).add("label", "double")));
    PipelineModel fitted =
        new Pipeline()
            .setStages(new PipelineStage[] {scaler("v", "features"), logistic().setMaxIter(1)})
            .fit(rows);
    assertThat(assertMatches(RowmajorModel.of(fitted), fitted).report().kernels())
        .anyMatch(kernel -> kernel.contains("sparse.product"));
  }

  private Outcome assertMatches(RowmajorModel ours, Transformer original) {
    Outcome outcome = Outcome.of(ours.transform(rows));
    List<Row> expected = original.transform(rows).collectAsList();
    assertThat(outcome.report().rowsScored()).isEqualTo(expected.size());
    for (int row = 0; row < expected.size(); row++) {
      for (String column : ours.getOutputCols()) {
        assertThat(numbers(outcome.rows().get(row).getAs(column)))
            .as("%s of row %d", column, row)
            .containsExactly(numbers(expected.get(row).getAs(column)), within(1e-9));
      }
    }
    return outcome;
  }

  private static double[] numbers(Object value) {
    return value instanceof Vector vector ? vector.toArray() : new double[] {(Double) value};
  }
}
