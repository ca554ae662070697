package dev.rowmajor.spark.ml;

import dev.rowmajor.kernels.format.OnnxBuilder;
import dev.rowmajor.kernels.format.OnnxBuilder.Name;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;
import org.apache.spark.ml.feature.MaxAbsScalerModel;
import org.apache.spark.ml.feature.MinMaxScalerModel;
import org.apache.spark.ml.feature.PCAModel;
import org.apache.spark.ml.feature.RobustScalerModel;
import org.apache.spark.ml.feature.StandardScalerModel;
import org.apache.spark.ml.linalg.Vector;

/** Translates MLlib's scalers and its PCA. */
final class Scalers {
  private Scalers() {}

  static void standard(StandardScalerModel stage, Columns columns) {
    centreAndDivide(
        columns,
        stage.getInputCol(),
        stage.getOutputCol(),
        stage.getWithMean(),
        stage.mean(),
        stage.getWithStd(),
        stage.std());
  }

  static void robust(RobustScalerModel stage, Columns columns) {
    centreAndDivide(
        columns,
        stage.getInputCol(),
        stage.getOutputCol(),
        stage.getWithCentering(),
        stage.median(),
        stage.getWithScaling(),
        stage.range());
  }

  static void maxAbs(MaxAbsScalerModel stage, Columns columns) {
    int width = stage.maxAbs().size();
    Name factors = constant(columns, stage.maxAbs(), size -> size == 0 ? 1 : 1 / size);
    columns.write(
        stage.getOutputCol(),
        columns.model.node("Mul", columns.read(stage.getInputCol(), width), factors),
        width);
  }

  /** A feature that was constant in training goes to the middle of the range. */
  static void minMax(MinMaxScalerModel stage, Columns columns) {
    OnnxBuilder model = columns.model;
    double[] low = stage.originalMin().toArray();
    double[] high = stage.originalMax().toArray();
    double span = stage.getMax() - stage.getMin();
    double[] factors = new double[low.length];
    double[] starts = new double[low.length];
    Arrays.setAll(factors, k -> high[k] == low[k] ? 0 : span / (high[k] - low[k]));
    Arrays.setAll(starts, k -> stage.getMin() + (factors[k] == 0 ? span / 2 : 0));
    Name centred =
        model.node(
            "Sub", columns.read(stage.getInputCol(), low.length), model.constant(Tensor.of(low)));
    Name scaled = model.node("Mul", centred, model.constant(Tensor.of(factors)));
    columns.write(
        stage.getOutputCol(),
        model.node("Add", scaled, model.constant(Tensor.of(starts))),
        low.length);
  }

  static void pca(PCAModel stage, Columns columns) {
    Name x = columns.read(stage.getInputCol(), stage.pc().numRows());
    Name product =
        columns.model.node("MatMul", x, columns.model.constant(Predictors.matrix(stage.pc())));
    columns.write(stage.getOutputCol(), product, stage.pc().numCols());
  }

  private static void centreAndDivide(
      Columns columns,
      String input,
      String output,
      boolean centres,
      Vector centre,
      boolean divides,
      Vector spread) {
    Name x = columns.read(input, centre.size());
    if (centres) {
      x = columns.model.node("Sub", x, constant(columns, centre, value -> value));
    }
    if (divides) {
      x = columns.model.node("Mul", x, constant(columns, spread, size -> size == 0 ? 0 : 1 / size));
    }
    columns.write(output, x, centre.size());
  }

  private static Name constant(Columns columns, Vector values, DoubleUnaryOperator formula) {
    return columns.model.constant(
        Tensor.of(DoubleStream.of(values.toArray()).map(formula).toArray()));
  }
}
