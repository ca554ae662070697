package dev.rowmajor.spark.ml;

import dev.rowmajor.kernels.format.OnnxBuilder;
import dev.rowmajor.kernels.format.OnnxBuilder.Name;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.Arrays;
import java.util.Map;
import org.apache.spark.ml.classification.LogisticRegressionModel;
import org.apache.spark.ml.classification.MultilayerPerceptronClassificationModel;
import org.apache.spark.ml.classification.ProbabilisticClassificationModel;
import org.apache.spark.ml.linalg.Matrix;
import org.apache.spark.ml.regression.LinearRegressionModel;

/** Translates MLlib's regressions and its perceptron. */
final class Predictors {
  private static final Map<String, Integer> LAST_AXIS = Map.of("axis", 1);

  private Predictors() {}

  static Tensor matrix(Matrix matrix) {
    // MLlib's arrays are column-major.
    return Tensor.of(matrix.transpose().toArray())
        .reshape(Shape.of(matrix.numRows(), matrix.numCols()));
  }

  static void linear(LinearRegressionModel stage, Columns columns) {
    Name x = columns.read(stage.getFeaturesCol(), stage.numFeatures());
    Tensor weights =
        Tensor.of(stage.coefficients().toArray()).reshape(Shape.of(1, stage.numFeatures()));
    columns.writeScalar(
        stage.getPredictionCol(),
        layer(columns.model, x, weights, true, new double[] {stage.intercept()}));
  }

  static void logistic(LogisticRegressionModel stage, Columns columns) {
    OnnxBuilder model = columns.model;
    Name x = columns.read(stage.getFeaturesCol(), stage.numFeatures());
    Name margins =
        layer(model, x, matrix(stage.coefficientMatrix()), true, stage.interceptVector().toArray());
    if (stage.numClasses() > 2 || stage.getFamily().equalsIgnoreCase("multinomial")) {
      // A model that saw one label has an infinite intercept, and is certain of that label.
      boolean certain =
          Arrays.stream(stage.interceptVector().toArray()).anyMatch(Double::isInfinite);
      classify(
          stage,
          columns,
          margins,
          certain ? model.node("Min", margins, number(model, Double.MAX_VALUE)) : margins);
      return;
    }
    Name raw = model.node("Concat", LAST_AXIS, model.node("Neg", margins), margins);
    Name positive =
        model.node(
            "Greater",
            margins,
            number(model, Math.log(stage.getThreshold() / (1 - stage.getThreshold()))));
    write(stage, columns, 2, raw, model.node("Sigmoid", raw), positive);
  }

  static void perceptron(MultilayerPerceptronClassificationModel stage, Columns columns) {
    int[] widths = stage.getLayers();
    double[] all = stage.weights().toArray();
    Name x = columns.read(stage.getFeaturesCol(), widths[0]);
    for (int layer = 1, start = 0; layer < widths.length; layer++) {
      int end = start + widths[layer - 1] * widths[layer];
      Tensor weights =
          Tensor.of(Arrays.copyOfRange(all, start, end))
              .reshape(Shape.of(widths[layer - 1], widths[layer]));
      start = end + widths[layer];
      x =
          layer(
              columns.model,
              layer > 1 ? columns.model.node("Sigmoid", x) : x,
              weights,
              false,
              Arrays.copyOfRange(all, end, start));
    }
    classify(stage, columns, x, x);
  }

  private static void classify(
      ProbabilisticClassificationModel<?, ?> stage, Columns columns, Name raw, Name logits) {
    OnnxBuilder model = columns.model;
    Name probability = model.node("Softmax", logits);
    Name merit = raw;
    if (stage.isDefined(stage.thresholds())) {
      // MLlib passes over the NaN of a class whose probability and threshold are both 0.
      Name ratio = model.node("Div", probability, model.constant(Tensor.of(stage.getThresholds())));
      merit =
          model.node(
              "Where", model.node("IsNaN", ratio), number(model, Double.NEGATIVE_INFINITY), ratio);
    }
    write(
        stage,
        columns,
        stage.numClasses(),
        raw,
        probability,
        model.node("ArgMax", LAST_AXIS, merit));
  }

  private static void write(
      ProbabilisticClassificationModel<?, ?> stage,
      Columns columns,
      int classCount,
      Name raw,
      Name probability,
      Name label) {
    columns.write(stage.getRawPredictionCol(), raw, classCount);
    columns.write(stage.getProbabilityCol(), probability, classCount);
    columns.writeScalar(stage.getPredictionCol(), columns.model.toDouble(label));
  }

  private static Name layer(
      OnnxBuilder model, Name x, Tensor weights, boolean transposed, double[] bias) {
    return model.node(
        "Gemm",
        Map.of("transB", transposed ? 1 : 0),
        x,
        model.constant(weights),
        model.constant(Tensor.of(bias)));
  }

  private static Name number(OnnxBuilder model, double value) {
    return model.constant(Tensor.scalar(ElementType.FLOAT64, value));
  }
}
