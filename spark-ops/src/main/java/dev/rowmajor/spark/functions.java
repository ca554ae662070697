package dev.rowmajor.spark;

import static org.apache.spark.sql.functions.call_function;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.map;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.spark.executor.Weights;
import dev.rowmajor.spark.expression.TensorLiteral;
import dev.rowmajor.spark.shim.Catalyst;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.SparkContext$;
import org.apache.spark.sql.Column;

/**
 * The SQL functions, for the DataFrame API. Each describes what happens to one row. They need a
 * session with {@link RowmajorExtensions}, or one that was given to {@link Rowmajor#install}.
 */
public final class functions {
  private functions() {}

  /** The only tensor in a {@code .safetensors} or {@code .npy} file, as a constant. */
  public static Column tensor(String path) {
    return named("tensor", lit(path));
  }

  /** A named tensor in a {@code .safetensors} file, as a constant. */
  public static Column tensor(String path, String name) {
    return named("tensor", lit(path), lit(name));
  }

  /** A tensor in the driver's memory, as a constant. */
  public static Column tensor(Tensor values) {
    return Catalyst.column(new TensorLiteral(new Weights(values)));
  }

  /** {@code x} times the transpose of {@code weight}, which is [outputs, inputs]. */
  public static Column dense(Column x, Column weight) {
    return named("dense", x, weight);
  }

  /** {@code x} times the transpose of {@code weight}, which is [outputs, inputs]. */
  public static Column dense(Column x, Tensor weight) {
    return dense(x, tensor(weight));
  }

  /** The same product, plus a bias for each output. */
  public static Column dense(Column x, Column weight, Column bias) {
    return named("dense", x, weight, bias);
  }

  /** The same product, plus a bias for each output. */
  public static Column dense(Column x, Tensor weight, Tensor bias) {
    return dense(x, tensor(weight), tensor(bias));
  }

  /** With the option {@code transpose_weight}, for a weight that is [inputs, outputs]. */
  public static Column dense(Column x, Column weight, Column bias, Map<String, ?> options) {
    return named("dense", x, weight, bias, options(options));
  }

  /** NumPy's {@code matmul}. */
  public static Column matmul(Column a, Column b) {
    return named("matmul", a, b);
  }

  /** NumPy's {@code matmul}. */
  public static Column matmul(Column a, Tensor b) {
    return matmul(a, tensor(b));
  }

  /** NumPy's {@code matmul}. */
  public static Column matmul(Tensor a, Column b) {
    return matmul(tensor(a), b);
  }

  /** With the options {@code transpose_a} and {@code transpose_b}. */
  public static Column matmul(Column a, Column b, Map<String, ?> options) {
    return named("matmul", a, b, options(options));
  }

  /** Each value, or 0 where it is negative. */
  public static Column relu(Column x) {
    return named("relu", x);
  }

  /** The exact Gaussian error linear unit of each value. */
  public static Column gelu(Column x) {
    return named("gelu", x);
  }

  /** With the option {@code approximate}, for the form through tanh. */
  public static Column gelu(Column x, Map<String, ?> options) {
    return named("gelu", x, options(options));
  }

  /** The logistic function of each value. */
  public static Column sigmoid(Column x) {
    return named("sigmoid", x);
  }

  /** The softmax over the last axis. */
  public static Column softmax(Column x) {
    return named("softmax", x);
  }

  /** {@code x} with a mean of 0 and a variance of 1 over the last axis. */
  public static Column layer_norm(Column x) {
    return named("layer_norm", x);
  }

  /** The same, times {@code scale}, plus {@code bias}. */
  public static Column layer_norm(Column x, Column scale, Column bias) {
    return named("layer_norm", x, scale, bias);
  }

  /** The same, times {@code scale}, plus {@code bias}. */
  public static Column layer_norm(Column x, Tensor scale, Tensor bias) {
    return layer_norm(x, tensor(scale), tensor(bias));
  }

  /** With the option {@code epsilon}, which is added to the variance. */
  public static Column layer_norm(Column x, Column scale, Column bias, Map<String, ?> options) {
    return named("layer_norm", x, scale, bias, options(options));
  }

  /** The index, from 0, of the last axis's largest value. The first wins a tie; NaN is largest. */
  public static Column argmax(Column x) {
    return named("argmax", x);
  }

  /**
   * A struct of the last axis's {@code k} largest {@code values}, largest first, and their {@code
   * indices}.
   */
  public static Column top_k(Column x, int k) {
    return named("top_k", x, lit(k));
  }

  /**
   * A model's result: its only output, or a struct of them all.
   *
   * @param columns one for each input, or one struct of them, or several to lay end to end as the
   *     only input; then, optionally, {@code options(Map.of("outputs", "a,b"))}
   */
  public static Column predict(String path, Column... columns) {
    return predict(lit(path), columns);
  }

  static Column predict(Column model, Column... columns) {
    return call("predict", model, columns);
  }

  /**
   * Any registered operator: a built-in one, a plugin's, or one from {@link Rowmajor#define}.
   *
   * @param arguments its inputs and then, optionally, its attributes as {@link #options}
   */
  public static Column tensor_op(String name, Column... arguments) {
    return call("tensor_op", lit(name), arguments);
  }

  /**
   * The first definition in a source in index notation: its only output, or a struct of them all.
   *
   * @param arguments its inputs and then, optionally, {@code entry} and mapping {@link #options}
   */
  public static Column comprehension(String source, Column... arguments) {
    return call("comprehension", lit(source), arguments);
  }

  /** Options, as the last argument of a call. Each value is passed as its text. */
  public static Column options(Map<String, ?> options) {
    return map(
        options.entrySet().stream()
            .flatMap(entry -> Stream.of(lit(entry.getKey()), lit(String.valueOf(entry.getValue()))))
            .toArray(Column[]::new));
  }

  private static Column call(String function, Column first, Column... others) {
    return named(
        function, Stream.concat(Stream.of(first), Stream.of(others)).toArray(Column[]::new));
  }

  /** A column does not know its session, and Spark would say only that the name is unknown. */
  private static Column named(String function, Column... arguments) {
    if (!Rowmajor.everInstalled && SparkContext$.MODULE$.getActive().isDefined()) {
      throw new KernelException(
          ErrorCode.INVALID_ARGUMENT,
          "%s needs Rowmajor in the session: start Spark with --conf spark.sql.extensions=%s, or call Rowmajor.install(spark) first"
              .formatted(function, RowmajorExtensions.class.getName()));
    }
    return call_function(function, arguments);
  }
}
