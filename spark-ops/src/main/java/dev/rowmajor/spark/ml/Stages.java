package dev.rowmajor.spark.ml;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.format.OnnxModel;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.Transformer;
import org.apache.spark.ml.classification.LogisticRegressionModel;
import org.apache.spark.ml.classification.MultilayerPerceptronClassificationModel;
import org.apache.spark.ml.feature.MaxAbsScalerModel;
import org.apache.spark.ml.feature.MinMaxScalerModel;
import org.apache.spark.ml.feature.PCAModel;
import org.apache.spark.ml.feature.RobustScalerModel;
import org.apache.spark.ml.feature.StandardScalerModel;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.ml.feature.VectorSizeHint;
import org.apache.spark.ml.regression.LinearRegressionModel;
import org.apache.spark.ml.util.MLReader;

/** The kinds of MLlib stage that can be scored. */
public final class Stages {
  record Kind<T extends Transformer>(
      Class<T> type, Supplier<MLReader<T>> reader, BiConsumer<T, Columns> translation) {
    void translate(Transformer stage, Columns columns) {
      translation.accept(type.cast(stage), columns);
    }
  }

  private static final List<Kind<?>> KINDS =
      List.of(
          new Kind<>(LinearRegressionModel.class, LinearRegressionModel::read, Predictors::linear),
          new Kind<>(
              LogisticRegressionModel.class, LogisticRegressionModel::read, Predictors::logistic),
          new Kind<>(
              MultilayerPerceptronClassificationModel.class,
              MultilayerPerceptronClassificationModel::read,
              Predictors::perceptron),
          new Kind<>(PCAModel.class, PCAModel::read, Scalers::pca),
          new Kind<>(MaxAbsScalerModel.class, MaxAbsScalerModel::read, Scalers::maxAbs),
          new Kind<>(MinMaxScalerModel.class, MinMaxScalerModel::read, Scalers::minMax),
          new Kind<>(RobustScalerModel.class, RobustScalerModel::read, Scalers::robust),
          new Kind<>(StandardScalerModel.class, StandardScalerModel::read, Scalers::standard),
          new Kind<>(
              VectorAssembler.class,
              VectorAssembler::read,
              (stage, columns) ->
                  columns.assemble(stage.getOutputCol(), List.of(stage.getInputCols()))),
          new Kind<>(
              VectorSizeHint.class,
              VectorSizeHint::read,
              (stage, columns) -> columns.hint(stage.getInputCol(), stage.getSize())));

  private Stages() {}

  /**
   * The model that gives the columns which a fitted stage or pipeline adds, and does not itself
   * read.
   *
   * @throws KernelException listing every stage that is not supported
   */
  public static OnnxModel translate(Transformer fitted) {
    return translate(flatten(fitted).toList());
  }

  static OnnxModel translate(List<Transformer> stages) {
    Iterator<Kind<?>> kinds =
        kindsOf(stages.stream().map(stage -> stage.getClass().getName()).toList()).iterator();
    Columns columns = new Columns();
    stages.forEach(stage -> kinds.next().translate(stage, columns));
    return columns.finish();
  }

  static List<Kind<?>> kindsOf(List<String> classNames) {
    List<String> known = KINDS.stream().map(kind -> kind.type.getName()).toList();
    if (!known.containsAll(classNames)) {
      throw new KernelException(
          ErrorCode.UNSUPPORTED_MODEL,
          "the model needs what is not supported: the stages %s. Run those before or after it; it may have %s"
              .formatted(
                  classNames.stream().filter(name -> !known.contains(name)).distinct().toList(),
                  KINDS.stream().map(kind -> kind.type.getSimpleName()).toList()));
    }
    return classNames.stream().<Kind<?>>map(name -> KINDS.get(known.indexOf(name))).toList();
  }

  private static Stream<Transformer> flatten(Transformer stage) {
    return stage instanceof PipelineModel pipeline
        ? Stream.of(pipeline.stages()).flatMap(Stages::flatten)
        : Stream.of(stage);
  }
}
