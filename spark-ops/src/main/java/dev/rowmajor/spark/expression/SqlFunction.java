package dev.rowmajor.spark.expression;

import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.spark.executor.Settings;
import dev.rowmajor.spark.executor.Weights;
import dev.rowmajor.spark.files.ModelFiles;
import dev.rowmajor.spark.shim.Catalyst;
import dev.rowmajor.spark.shim.FunctionHelp;
import dev.rowmajor.spark.shim.Scala;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.expressions.Expression;
import scala.Tuple3;

/** A function that SQL can call by name. */
public final class SqlFunction {
  /** The functions that every session gets. */
  public static final List<SqlFunction> ALL =
      List.of(
          new SqlFunction(
              "tensor",
              "(path[, name]) - A constant from a .safetensors or .npy file.",
              "SELECT size(tensor('weights.safetensors', '2.bias'));\n10",
              SqlFunction::tensor),
          new SqlFunction(
              "predict",
              "(path, columns...) - The result of an ONNX or MLlib model.",
              "SELECT size(predict('digits.onnx', array_repeat(0, 64)));\n10",
              ModelCalls::predict),
          new SqlFunction(
              "tensor_op",
              "(name, args...) - The result of any registered operator.",
              "SELECT tensor_op('leaky_relu', array(-4, 4), map('alpha', 0.5));\n[-2.0, 4.0]",
              OperatorCalls::named),
          new SqlFunction(
              "comprehension",
              "(source, args...) - The result of a definition in index notation.",
              "SELECT comprehension('def f(float(N) X) -> (y) { y +=! X(i) * X(i) }', array(3, 4));\n25.0",
              OperatorCalls::comprehension),
          of(
              Operators.DENSE,
              "(x, weight[, bias]) - x times the transposed weight, plus bias.",
              "(array(1, 1), array(array(1, 2), array(3, 4)), array(10, 20));\n[13.0, 27.0]"),
          of(
              Operators.MATMUL,
              "(a, b) - The matrix product, as in NumPy.",
              "(array(1, 1), array(array(1, 2), array(3, 4)));\n[4.0, 6.0]"),
          of(
              Operators.RELU,
              "(x) - Each value, or 0 where it is negative.",
              "(array(-1, 2));\n[0.0, 2.0]"),
          of(
              Operators.GELU,
              "(x) - The Gaussian error linear unit of each value.",
              "(array(0, 10));\n[0.0, 10.0]"),
          of(Operators.SIGMOID, "(x) - The logistic function of each value.", "(0);\n0.5"),
          of(
              Operators.SOFTMAX,
              "(x) - The softmax over the last axis.",
              "(array(3, 3));\n[0.5, 0.5]"),
          of(
              Operators.LAYER_NORM,
              "(x[, scale, bias]) - x normalised over the last axis.",
              "(array(1, 3), map('epsilon', 0));\n[-1.0, 1.0]"),
          of(
              Operators.ARGMAX,
              "(x) - The index, from 0, of the last axis's largest value.",
              "(array(5, 9, 7));\n1"),
          of(
              Operators.TOP_K,
              "(x, k) - The k largest values on the last axis, and their indices.",
              "(array(5, 9, 7), 2).indices;\n[1, 2]"));

  private final FunctionHelp help;
  private final Function<Invocation, Expression> builder;

  private SqlFunction(
      String name, String usage, String example, Function<Invocation, Expression> builder) {
    this.help = new FunctionHelp(name, usage, example);
    this.builder = builder;
  }

  /** A function that scores its arguments with a model. */
  public static SqlFunction of(String name, ModelLiteral model) {
    return new SqlFunction(
        name,
        "(columns...) - The result of " + model + ".",
        "SELECT " + name + "(features) FROM t;",
        invocation -> ModelCalls.named(model, invocation));
  }

  private static SqlFunction of(Operator operator, String usage, String example) {
    return new SqlFunction(
        operator.name(),
        usage,
        "SELECT " + operator.name() + example,
        invocation -> OperatorCalls.direct(operator, invocation));
  }

  public String name() {
    return help.name();
  }

  /** Adds this function to sessions that have yet to start. */
  public void injectInto(SparkSessionExtensions extensions) {
    extensions.injectFunction(
        new Tuple3<>(
            new FunctionIdentifier(help.name()), help.info(), given -> build(Scala.list(given))));
  }

  /** Adds this function to a running session, in place of any temporary one of its name. */
  public void registerIn(SparkSession session) {
    help.register(session.sessionState().functionRegistry(), this::build);
  }

  private Expression build(List<Expression> arguments) {
    return Catalyst.analyze(
        () -> {
          Settings.check();
          return builder.apply(Invocation.of(help.name(), arguments));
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
