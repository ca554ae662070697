package dev.rowmajor.spark.expression;

import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.spark.executor.Settings;
import dev.rowmajor.spark.executor.Weights;
import dev.rowmajor.spark.shim.Catalyst;
import dev.rowmajor.spark.shim.Scala;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import scala.Tuple3;

/** A function that SQL can call by name. */
public final class SqlFunction {
  /** The functions that every session gets. */
  public static final List<SqlFunction> ALL =
      List.of(
          new SqlFunction(
              "tensor",
              "(path[, name]) - A constant from a .safetensors or .npy file.",
              SqlFunction::tensor),
          new SqlFunction(
              "predict",
              "(path, columns...) - The result of an ONNX or MLlib model.",
              ModelCalls::predict),
          new SqlFunction(
              "tensor_op",
              "(name, args...) - The result of any registered operator.",
              OperatorCalls::named),
          new SqlFunction(
              "comprehension",
              "(source, args...) - The result of a definition in index notation.",
              OperatorCalls::comprehension),
          of(Operators.DENSE, "(x, weight[, bias]) - x times the transposed weight, plus bias."),
          of(Operators.MATMUL, "(a, b) - The matrix product, as in NumPy."),
          of(Operators.RELU, "(x) - Each value, or 0 where it is negative."),
          of(Operators.GELU, "(x) - The Gaussian error linear unit of each value."),
          of(Operators.SIGMOID, "(x) - The logistic function of each value."),
          of(Operators.SOFTMAX, "(x) - The softmax over the last axis."),
          of(Operators.LAYER_NORM, "(x[, scale, bias]) - x normalised over the last axis."),
          of(Operators.ARGMAX, "(x) - The index, from 0, of the last axis's largest value."),
          of(
              Operators.TOP_K,
              "(x, k) - The k largest values on the last axis, and their indices."));

  private static final String SOURCE = "java_udf";

  private final String name;
  private final String usage;
  private final Function<Invocation, Expression> builder;

  private SqlFunction(String name, String usage, Function<Invocation, Expression> builder) {
    this.name = name;
    this.usage = usage;
    this.builder = builder;
  }

  /** A function that scores its arguments with a model. */
  public static SqlFunction of(String name, ModelLiteral model) {
    return new SqlFunction(
        name,
        "(columns...) - The result of " + model + ".",
        invocation -> ModelCalls.named(model, invocation));
  }

  private static SqlFunction of(Operator operator, String usage) {
    return new SqlFunction(
        operator.name(), usage, invocation -> OperatorCalls.direct(operator, invocation));
  }

  /** Adds this function to sessions that have yet to start. */
  public void injectInto(SparkSessionExtensions extensions) {
    ExpressionInfo info = Catalyst.info(TensorCall.class, name, usage, SOURCE);
    extensions.injectFunction(
        new Tuple3<>(new FunctionIdentifier(name), info, given -> build(Scala.list(given))));
  }

  /** Adds this function to a running session, in place of any temporary one of its name. */
  public void registerIn(SparkSession session) {
    session
        .sessionState()
        .functionRegistry()
        .createOrReplaceTempFunction(name, given -> build(Scala.list(given)), SOURCE);
  }

  private Expression build(List<Expression> arguments) {
    return Catalyst.analyze(
        () -> {
          Settings.check();
          return builder.apply(Invocation.of(name, arguments));
        });
  }

  private static Expression tensor(Invocation invocation) {
    invocation.allowOptions();
    int count = invocation.arguments().size();
    if (count > 2) {
      throw invocation.error("takes a path and an optional name, but got %d".formatted(count));
    }
    String path = invocation.text(0, "the file's path");
    Optional<String> name =
        count == 2 ? Optional.of(invocation.text(1, "the tensor's name")) : Optional.empty();
    return new TensorLiteral(new Weights(ModelFiles.tensor(SparkSession.active(), path, name)));
  }
}
