package dev.rowmajor.kernels.op;

import static dev.rowmajor.kernels.loop.Primitive.EXP;
import static dev.rowmajor.kernels.loop.Primitive.NEGATE;

import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Primitive;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The built-in operators. Their meanings and defaults are PyTorch's. */
public final class Operators {
  private static final List<Operator> ALL = new ArrayList<>();

  /** {@code dense(x, weight [, bias])}; weight is [out, in], or [in, out] if transposed. */
  public static final MatrixProduct DENSE = add(MatrixProduct.dense());

  /** {@code matmul(a, b [, bias])}, with {@code transpose_a} and {@code transpose_b}. */
  public static final MatrixProduct MATMUL = add(MatrixProduct.matmul());

  public static final Operator ADD = add(Elementwise.binary("add", Expr::plus));
  public static final Operator SUBTRACT = add(Elementwise.binary("subtract", Expr::minus));
  public static final Operator MULTIPLY = add(Elementwise.binary("multiply", Expr::times));
  public static final Operator DIVIDE = add(Elementwise.binary("divide", Expr::over));

  public static final Operator TANH = add(Elementwise.unary("tanh", x -> x.apply(Primitive.TANH)));
  public static final Operator ERF = add(Elementwise.unary("erf", x -> x.apply(Primitive.ERF)));

  public static final Operator RELU =
      add(Elementwise.unary("relu", x -> x.apply(Primitive.MAX, x.literal(0))));

  public static final Operator LEAKY_RELU =
      add(
          Elementwise.unary(
              Schema.floats("leaky_relu", "x").attribute("alpha: float = 0.01"),
              (x, options) -> x.ifBelow(0, x.times(options.number("alpha")), x)));

  public static final Operator ELU =
      add(
          Elementwise.unary(
              Schema.floats("elu", "x").attribute("alpha: float = 1"),
              (x, options) ->
                  x.ifBelow(0, x.apply(EXP).plus(-1).times(options.number("alpha")), x)));

  public static final Operator SIGMOID =
      add(Elementwise.unary("sigmoid", x -> x.literal(1).over(x.apply(NEGATE).apply(EXP).plus(1))));

  /** The exact form, or with {@code approximate} the one through tanh. */
  public static final Operator GELU =
      add(
          Elementwise.unary(
              Schema.floats("gelu", "x").attribute("approximate: bool = false"), Operators::gelu));

  public static final Operator SOFTMAX =
      add(
          new Normalization(
              Schema.floats("softmax", "x").build(),
              (x, line, options) -> Normalization.softmax(x, line)));

  public static final Operator LOG_SOFTMAX =
      add(
          new Normalization(
              Schema.floats("log_softmax", "x").build(),
              (x, line, options) -> Normalization.logSoftmax(x, line)));

  public static final Operator LAYER_NORM =
      add(
          new Normalization(
              Schema.floats("layer_norm", "x", "scale?", "bias?")
                  .attribute("epsilon: float = 1e-5")
                  .build(),
              Normalization::layerNorm));

  public static final Operator ARGMAX =
      add(
          new Argmax(
              Schema.named("argmax")
                  .type("T: number")
                  .inputs("x: T")
                  .outputs("index: int64")
                  .build()));

  public static final Operator TOP_K =
      add(
          new TopK(
              Schema.named("top_k")
                  .type("T: number")
                  .inputs("x: T", "k: int64")
                  .outputs("values: T", "indices: int64")
                  .build()));

  public static final Operator CAST =
      add(
          new Cast(
              Schema.named("cast")
                  .attribute("to: type = float32")
                  .inputs("x: any")
                  .outputs("y: to")
                  .build()));

  public static final Operator RESHAPE =
      add(new Reshape(anyType("reshape").attribute("shape: shape = [-1]").build()));

  public static final Operator TRANSPOSE = add(new Transpose(anyType("transpose").build()));

  private Operators() {}

  public static List<Operator> all() {
    return List.copyOf(ALL);
  }

  /** The operators that models are built from, besides {@link #all}. */
  public static List<Operator> ofModels() {
    return Stream.concat(MathOperators.all().stream(), ArrayOperators.all().stream()).toList();
  }

  private static SchemaBuilder anyType(String name) {
    return Schema.uniform(name, "any", "x").outputs("y: T");
  }

  private static <T extends Operator> T add(T operator) {
    ALL.add(operator);
    return operator;
  }

  private static Expr gelu(Expr x, Attributes options) {
    Expr step =
        options.flag("approximate")
            ? x.plus(x.times(x).times(x).times(0.044715))
                .times(Math.sqrt(2 / Math.PI))
                .apply(Primitive.TANH)
            : x.times(Math.sqrt(0.5)).apply(Primitive.ERF);
    return x.times(0.5).times(step.plus(1));
  }
}
