package dev.rowmajor.spark;

import static java.util.stream.Collectors.joining;
import static org.apache.spark.ml.functions.array_to_vector;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.when;

import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.format.OnnxModel;
import dev.rowmajor.kernels.model.Edge;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.spark.files.ModelFiles;
import dev.rowmajor.spark.files.SavedModels;
import dev.rowmajor.spark.ml.Stages;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.ml.Transformer;
import org.apache.spark.ml.attribute.AttributeGroup;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.param.StringArrayParam;
import org.apache.spark.ml.util.DefaultParamsReader;
import org.apache.spark.ml.util.DefaultParamsWriter;
import org.apache.spark.ml.util.Identifiable$;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWritable;
import org.apache.spark.ml.util.MLWriter;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A model as an MLlib transformer. It adds a column for each output, in which a vector of floats is
 * an MLlib vector. It saves its weights with it.
 *
 * <pre>{@code
 * RowmajorModel.of(Model.load(spark, "digits.onnx")).setInputCol("features").transform(images);
 * RowmajorModel.of(pipelineModel).transform(rows);
 * }</pre>
 */
public final class RowmajorModel extends Transformer implements MLWritable {
  private static final String NAME = "rowmajor";

  private final String uid;
  private final Param<String> inputCol;
  private final StringArrayParam inputCols;
  private final Param<String> outputCol;
  private final StringArrayParam outputCols;
  private transient @Nullable OnnxModel content;

  /** For MLlib, which copies and loads transformers by reflection. It has no model yet. */
  public RowmajorModel(String uid) {
    this.uid = uid;
    inputCol = new Param<>(this, "inputCol", "the only input column, or a struct of the inputs");
    inputCols =
        new StringArrayParam(
            this, "inputCols", "the input columns; by default those that the model names");
    outputCol =
        new Param<>(
            this, "outputCol", "the column for the only output, or for a struct of them all");
    outputCols =
        new StringArrayParam(
            this,
            "outputCols",
            "a column for each output, or '' to leave it out; by default the outputs' names");
  }

  /** A transformer that scores with a loaded model. */
  public static RowmajorModel of(Model model) {
    return of(model.content);
  }

  /**
   * The equal of a fitted MLlib model or pipeline.
   *
   * @throws KernelException listing every stage that is not supported
   */
  public static RowmajorModel of(Transformer fitted) {
    return of(Stages.translate(fitted));
  }

  private static RowmajorModel of(OnnxModel content) {
    RowmajorModel transformer = new RowmajorModel(Identifiable$.MODULE$.randomUID(NAME));
    transformer.content = content;
    return transformer;
  }

  /** The reader of saved transformers, for MLlib. */
  public static MLReader<RowmajorModel> read() {
    return new Reader();
  }

  /** Reads a saved transformer, with its weights. */
  public static RowmajorModel load(String path) {
    return read().load(path);
  }

  /** The model, for use in a session's SQL and columns. */
  public Model model(SparkSession spark) {
    return new Model(spark, NAME, content());
  }

  /** The only input column, or a struct of the inputs. */
  public Param<String> inputCol() {
    return inputCol;
  }

  /** The input columns. */
  public StringArrayParam inputCols() {
    return inputCols;
  }

  /** The column for the only output, or for a struct of them all. */
  public Param<String> outputCol() {
    return outputCol;
  }

  /** A column for each output, or an empty name to leave it out. */
  public StringArrayParam outputCols() {
    return outputCols;
  }

  /** Sets {@link #inputCol()}. */
  public RowmajorModel setInputCol(String column) {
    set(inputCol, column);
    return this;
  }

  /** Sets {@link #inputCols()}. */
  public RowmajorModel setInputCols(String[] columns) {
    set(inputCols, columns.clone());
    return this;
  }

  /** Sets {@link #outputCol()}. */
  public RowmajorModel setOutputCol(String column) {
    set(outputCol, column);
    return this;
  }

  /** Sets {@link #outputCols()}. */
  public RowmajorModel setOutputCols(String[] columns) {
    set(outputCols, columns.clone());
    return this;
  }

  /** The value of {@link #inputCol()}, which must be set. */
  public String getInputCol() {
    return getOrDefault(inputCol);
  }

  /** Those that were set, or else those that the model names. */
  public String[] getInputCols() {
    return isSet(inputCols)
        ? getOrDefault(inputCols).clone()
        : content().network().columns().toArray(String[]::new);
  }

  /** The value of {@link #outputCol()}, which must be set. */
  public String getOutputCol() {
    return getOrDefault(outputCol);
  }

  /** Those that were set, or else the outputs' names. */
  public String[] getOutputCols() {
    return isSet(outputCols)
        ? getOrDefault(outputCols).clone()
        : content().network().outputs().stream().map(Edge::name).toArray(String[]::new);
  }

  @Override
  public String uid() {
    return uid;
  }

  @Override
  public Dataset<Row> transform(Dataset<?> rows) {
    require(!(isSet(inputCol) && isSet(inputCols)), "set inputCol or inputCols, not both");
    require(!(isSet(outputCol) && isSet(outputCols)), "set outputCol or outputCols, not both");
    List<String> present = List.of(rows.columns());
    // As in MLlib, a name that is no column's may be a path to a field.
    Column[] inputs =
        Stream.of(isSet(inputCol) ? new String[] {getInputCol()} : getInputCols())
            .map(name -> col(present.contains(name) ? "`" + name.replace("`", "``") + "`" : name))
            .toArray(Column[]::new);
    List<Edge> outputs = content().network().outputs();
    List<String> names = isSet(outputCol) ? List.of(getOutputCol()) : List.of(getOutputCols());
    for (String name : names) {
      require(
          present.stream().noneMatch(name::equalsIgnoreCase),
          "the column " + name + " already exists");
    }
    Model model = model(rows.sparkSession());
    if (isSet(outputCol) && outputs.size() > 1) {
      return rows.withColumn(getOutputCol(), model.predict(inputs));
    }
    require(names.size() == outputs.size(), "outputCols needs a name for each of " + outputs);
    List<Integer> kept =
        IntStream.range(0, names.size())
            .filter(index -> !names.get(index).isEmpty())
            .boxed()
            .toList();
    if (kept.size() < outputs.size()) {
      String wanted = kept.stream().map(index -> outputs.get(index).name()).collect(joining(","));
      inputs =
          Stream.concat(Stream.of(inputs), Stream.of(functions.options(Map.of("outputs", wanted))))
              .toArray(Column[]::new);
    }
    Column result = model.predict(inputs);
    List<Column> columns = new ArrayList<>(List.of(col("*")));
    for (int index : kept) {
      Edge output = outputs.get(index);
      columns.add(
          asMllib(
              kept.size() == 1 ? result : result.getField(output.name()),
              output,
              names.get(index)));
    }
    return rows.select(columns.toArray(Column[]::new));
  }

  @Override
  public StructType transformSchema(StructType schema) {
    return transform(SparkSession.active().createDataFrame(List.<Row>of(), schema)).schema();
  }

  @Override
  public RowmajorModel copy(ParamMap extra) {
    RowmajorModel copy = defaultCopy(extra);
    copy.content = content;
    return copy;
  }

  @Override
  public MLWriter write() {
    return new Writer();
  }

  private static Column asMllib(Column value, Edge output, String name) {
    Shape shape = output.type().shape();
    if (!output.type().element().isFloat() || shape.rank() != 1 || !output.keys().isEmpty()) {
      return value.as(name);
    }
    Column vector = when(value.isNotNull(), array_to_vector(value));
    // Without the size, an assembler or an estimator after this would score a row to find it.
    return shape.isFixed() && shape.size() > 0
        ? vector.as(name, new AttributeGroup(name, shape.size()).toMetadata())
        : vector.as(name);
  }

  private OnnxModel content() {
    return Objects.requireNonNull(content, "make it with RowmajorModel.of or RowmajorModel.load");
  }

  private static void require(boolean holds, String problem) {
    if (!holds) {
      throw new IllegalArgumentException("RowmajorModel: " + problem);
    }
  }

  private final class Writer extends MLWriter {
    @Override
    public void saveImpl(String path) {
      try {
        MLWriter params = new DefaultParamsWriter(RowmajorModel.this);
        params.session(sparkSession());
        params.saveImpl(path);
        Path directory = new Path(path);
        SavedModels.write(
            content(),
            directory.getFileSystem(sparkSession().sessionState().newHadoopConf()),
            directory);
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
    }
  }

  private static final class Reader extends MLReader<RowmajorModel> {
    @Override
    public RowmajorModel load(String path) {
      OnnxModel content = ModelFiles.savedModel(sparkSession(), path);
      MLReader<RowmajorModel> params = new DefaultParamsReader<>();
      params.session(sparkSession());
      RowmajorModel transformer = params.load(path);
      transformer.content = content;
      return transformer;
    }
  }
}
