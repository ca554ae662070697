package dev.rowmajor.kernels.op;

import static dev.rowmajor.kernels.op.Operators.DENSE;
import static dev.rowmajor.kernels.op.Operators.MATMUL;
import static dev.rowmajor.kernels.tensor.ElementType.FLOAT32;
import static dev.rowmajor.kernels.tensor.ElementType.FLOAT64;
import static dev.rowmajor.kernels.tensor.Shape.FREE;
import static java.lang.Double.NaN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.rowmajor.kernels.Dispatcher;
import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import dev.rowmajor.kernels.testing.Reference;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Pins the definitions to answers from NumPy and SciPy, and checks what the schemas refuse. */
class OperatorsTest {
  private static final Value X = vector(-2, -0.5, 0, 1.5);

  private static Value vector(double... values) {
    return new Constant(Tensor.of(values));
  }

  private static Value counting(int... dims) {
    Shape shape = Shape.of(dims);
    return new Constant(
        Tensor.of(IntStream.range(0, shape.size()).asDoubleStream().toArray()).reshape(shape));
  }

  private static Value column(int... dims) {
    return new Input("x", TensorType.of(FLOAT64, dims));
  }

  private static double[] evaluate(Call call) {
    return Reference.evaluate(Graph.of(List.of(), call), List.of()).get(0);
  }

  @ParameterizedTest
  @CsvSource({
    "relu, 0, 0, 0, 1.5",
    "leaky_relu, -0.02, -0.005, 0, 1.5",
    "elu, -0.864664716763, -0.393469340287, 0, 1.5",
    "sigmoid, 0.119202922022, 0.377540668798, 0.5, 0.817574476194",
    "tanh, -0.964027580076, -0.46211715726, 0, 0.905148253645",
    "erf, -0.995322265019, -0.520499877813, 0, 0.966105146475",
    "gelu, -0.0455002638964, -0.154268769363, 0, 1.3997891981",
    "softmax, 0.0217456554891, 0.097457266533, 0.160679868317, 0.720117209661",
    "log_softmax, -3.82834128903, -2.32834128903, -1.82834128903, -0.328341289026",
    "layer_norm, -1.39999552002, -0.199999360003, 0.199999360003, 1.39999552002"
  })
  void activationsMatchSciPyAndKeepNan(String name, double a, double b, double c, double d) {
    assertThat(evaluate(Call.of(Dispatcher.shared().catalog().operator(name), X)))
        .containsExactly(new double[] {a, b, c, d}, within(1e-10));
    assertThat(evaluate(Call.of(Dispatcher.shared().catalog().operator(name), vector(1, NaN)))[1])
        .isNaN();
  }

  @Test
  void approximateGeluIsTheTanhForm() {
    assertThat(evaluate(new Call(Operators.GELU, List.of(X), Attributes.of("approximate", true))))
        .containsExactly(
            new double[] {-0.0454023059122, -0.154285990175, 0, 1.39957157698}, within(1e-10));
  }

  @Test
  void softmaxDoesNotOverflow() {
    assertThat(evaluate(Call.of(Operators.SOFTMAX, vector(5000, 5000)))).containsExactly(0.5, 0.5);
  }

  @Test
  void layerNormScalesAndThenShifts() {
    List<Value> operands = List.of(vector(1, 3), vector(2, 5), vector(10, 20));
    assertThat(evaluate(new Call(Operators.LAYER_NORM, operands, Attributes.of("epsilon", 0.0))))
        .containsExactly(8, 25);
  }

  @Test
  void argmaxTakesTheFirstOfEqualsAndCountsNanAsLargest() {
    assertThat(evaluate(Call.of(Operators.ARGMAX, vector(1, 7, 7)))).containsExactly(1);
    assertThat(evaluate(Call.of(Operators.ARGMAX, vector(Double.POSITIVE_INFINITY, NaN, NaN))))
        .containsExactly(1);
    assertThat(
            evaluate(
                Call.of(
                    Operators.ARGMAX, vector(Double.NEGATIVE_INFINITY, Double.NEGATIVE_INFINITY))))
        .containsExactly(0);
  }

  @Test
  void arithmeticBroadcasts() {
    Value tall = counting(2, 1);
    Value wide = vector(2, 4);
    assertThat(evaluate(Call.of(Operators.ADD, tall, wide))).containsExactly(2, 4, 3, 5);
    assertThat(evaluate(Call.of(Operators.SUBTRACT, tall, wide))).containsExactly(-2, -4, -1, -3);
    assertThat(evaluate(Call.of(Operators.MULTIPLY, tall, wide))).containsExactly(0, 0, 2, 4);
    assertThat(evaluate(Call.of(Operators.DIVIDE, tall, wide))).containsExactly(0, 0, 0.5, 0.25);
  }

  @Test
  void denseMultipliesByTheTransposeAndAddsTheBias() {
    List<Value> operands =
        List.of(
            vector(1, 1), new Constant(Tensor.of(new double[][] {{1, 2}, {3, 4}})), vector(10, 20));
    assertThat(evaluate(new Call(DENSE, operands, Attributes.NONE))).containsExactly(13, 27);
    assertThat(evaluate(new Call(DENSE, operands, Attributes.of("transpose_weight", true))))
        .containsExactly(14, 26);
  }

  @Test
  void matmulMatchesNumPy() {
    Call batched = Call.of(MATMUL, counting(2, 1, 2, 3), counting(2, 3, 1));
    assertThat(batched.type().shape()).isEqualTo(Shape.of(2, 2, 2, 1));
    assertThat(evaluate(batched)).containsExactly(5, 14, 14, 50, 23, 32, 86, 122);
    List<Value> twice = List.of(counting(2, 3), counting(2, 3));
    assertThat(evaluate(new Call(MATMUL, twice, Attributes.of("transpose_a", true))))
        .containsExactly(9, 12, 15, 12, 17, 22, 15, 22, 29);
    assertThat(evaluate(new Call(MATMUL, twice, Attributes.of("transpose_b", true))))
        .containsExactly(5, 14, 14, 50);
    assertThat(evaluate(Call.of(MATMUL, counting(2), counting(2, 3)))).containsExactly(3, 4, 5);
    assertThat(evaluate(Call.of(MATMUL, counting(2, 3), counting(3)))).containsExactly(5, 14);
    assertThat(Call.of(MATMUL, X, X).type().shape()).isEqualTo(Shape.of());
  }

  @Test
  void productsCheckRanksInnerSizesAndBias() {
    assertThatThrownBy(() -> Call.of(DENSE, column(3), counting(3)))
        .hasMessageContaining("dense: weight must be a matrix");
    assertThatThrownBy(() -> Call.of(MATMUL, column(), counting(3)))
        .hasMessageContaining("matmul: a must be an array");
    assertThatThrownBy(() -> Call.of(DENSE, column(3), counting(5, 4)))
        .hasMessageContainingAll("SHAPE_MISMATCH", "expects 4 values", "x is [3]");
    assertThatThrownBy(() -> Call.of(DENSE, column(4), counting(5, 4), counting(4)))
        .hasMessageContaining("bias must be [5]");
    assertThatThrownBy(() -> Call.of(MATMUL, column(2, 1, 4), counting(3, 4, 1)))
        .hasMessageContaining("do not broadcast");
  }

  @Test
  void freeLengthsPassUntilTheyAreBound() {
    Input x = new Input("x", TensorType.of(FLOAT64, FREE, FREE));
    Graph graph = Graph.of(List.of(x), Call.of(DENSE, x, counting(5, 4)));
    assertThat(graph.outputs().get(0).value().type().shape()).isEqualTo(Shape.of(FREE, 5));
    assertThat(graph.bind(List.of(Shape.of(2, 4))).operationsPerRow()).isEqualTo(2 * 2 * 4 * 5);
    assertThatThrownBy(() -> graph.bind(List.of(Shape.of(2, 3)))).hasMessageContaining("expects 4");
  }

  @Test
  void schemasCheckOperandsAndAttributes() {
    assertThatThrownBy(() -> Call.of(DENSE, X)).hasMessageContaining("[x, weight, bias?]");
    assertThatThrownBy(() -> Call.of(Operators.ADD, X, new Input("y", TensorType.of(FLOAT32))))
        .hasMessageContainingAll("TYPE_MISMATCH", "b must be float64", "but is float32");
    assertThatThrownBy(() -> new Call(Operators.ELU, List.of(X), Attributes.of("beta", 1.0)))
        .hasMessageContaining("no option 'beta'; its options are [alpha]");
    assertThatThrownBy(() -> new Call(Operators.ELU, List.of(X), Attributes.of("alpha", "1")))
        .hasMessageContaining("TYPE_MISMATCH");
    assertThatThrownBy(() -> Call.of(Operators.ARGMAX, column(0)))
        .hasMessageContaining("at least one value");
  }
}
