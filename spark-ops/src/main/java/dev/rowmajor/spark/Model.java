package dev.rowmajor.spark;

import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.format.OnnxModel;
import dev.rowmajor.kernels.model.Edge;
import dev.rowmajor.kernels.tensor.TensorType;
import dev.rowmajor.spark.expression.ModelLiteral;
import dev.rowmajor.spark.expression.SqlFunction;
import dev.rowmajor.spark.files.ModelFiles;
import dev.rowmajor.spark.shim.Catalyst;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;

/**
 * A model, as its files were when it was loaded. Only the driver reads them.
 *
 * <pre>{@code
 * Model model = Model.load(spark, "churn.onnx");
 * df.withColumn("score", model.predict(col("features")));
 * }</pre>
 */
public final class Model {
  /**
   * An input or an output.
   *
   * @param type one row's, without the batch axis
   * @param text whether it holds strings, for which {@code type} gives only the shape
   */
  public record Port(String name, TensorType type, boolean text) {}

  final OnnxModel content;
  private final SparkSession spark;
  private final ModelLiteral literal;

  Model(SparkSession spark, String name, OnnxModel content) {
    Rowmajor.install(spark);
    this.spark = spark;
    this.content = content;
    this.literal = new ModelLiteral(name, content.network());
  }

  /**
   * Reads a model from any Hadoop file system, and installs Rowmajor in the session if need be.
   *
   * @param path an ONNX file, or the directory of a saved MLlib model or {@link RowmajorModel}
   * @throws KernelException if the file is unreadable or malformed, or the model unsupported
   */
  public static Model load(SparkSession spark, String path) {
    return new Model(spark, path, ModelFiles.model(spark, path));
  }

  /** Its inputs, in the order of the file. */
  public List<Port> inputs() {
    return ports(content.network().inputs());
  }

  /** Its outputs, in the order of the file. */
  public List<Port> outputs() {
    return ports(content.network().outputs());
  }

  /** The names of the columns that it takes, in order: its inputs', or those that it assembles. */
  public List<String> columns() {
    return content.network().columns();
  }

  /** Its inputs, outputs and layers, its number of parameters, and the arithmetic for a row. */
  public String describe() {
    return content.network().describe();
  }

  /** The model's result, for the same columns and options as {@link functions#predict}. */
  public Column predict(Column... columns) {
    return functions.predict(Catalyst.column(literal), columns);
  }

  /** Makes the model a SQL function of this session, as in {@code SELECT churn(features)}. */
  public void register(String name) {
    SqlFunction.of(name, literal).registerIn(spark);
  }

  private static List<Port> ports(List<Edge> edges) {
    return edges.stream().map(edge -> new Port(edge.name(), edge.type(), edge.text())).toList();
  }
}
