package dev.rowmajor.kernels.testing;

import static dev.rowmajor.kernels.op.Operators.DENSE;
import static dev.rowmajor.kernels.op.Operators.MATMUL;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.graph.Values;
import dev.rowmajor.kernels.op.ArrayOperators;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.op.Elementwise;
import dev.rowmajor.kernels.op.MathOperators;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;

/** The one list of cases for every kernel of every back end. The first call is the one on trial. */
public final class Cases {
  /** Either side of the lanes of every vector width, of a warp and of a block's share. */
  private static final int[] LENGTHS = {1, 3, 4, 7, 9, 16, 17, 33, 530};

  /** Either side of the panel widths of every vector width. */
  private static final int[] COLUMNS = {1, 7, 8, 9, 15, 16, 17, 31, 33, 63, 64, 65};

  private final List<Case> cases = new ArrayList<>();
  private final List<Input> inputs = new ArrayList<>();
  private final Random random = new Random(Case.SEED);
  private final ElementType element;

  private Cases(ElementType element) {
    this.element = element;
  }

  public static List<Case> all() {
    List<Case> all = new ArrayList<>();
    for (ElementType element : List.of(ElementType.FLOAT32, ElementType.FLOAT64)) {
      Cases maker = new Cases(element);
      maker.dense();
      maker.matmul();
      maker.elementwise();
      maker.lastAxis();
      maker.conversions();
      maker.topK();
      maker.exponentials();
      all.addAll(maker.cases);
    }
    // Each new CUDA source costs the simulator a run of g++, so these have one type each.
    Cases floats = new Cases(ElementType.FLOAT32);
    floats.math();
    floats.concat();
    floats.moves();
    floats.reductions();
    all.addAll(floats.cases);
    Cases integers = new Cases(ElementType.INT64);
    integers.topK();
    integers.concat();
    integers.integers();
    all.addAll(integers.cases);
    return all;
  }

  /** A float32 perceptron with these widths, ReLU between its layers and softmax at the end. */
  public static Case perceptron(long seed, int... widths) {
    Cases maker = new Cases(ElementType.FLOAT32);
    maker.random.setSeed(seed);
    Value value = maker.column(widths[0]);
    int terms = 0;
    for (int layer = 1; layer < widths.length; layer++) {
      Value weight = maker.constant(widths[layer], widths[layer - 1]);
      value = Call.of(DENSE, value, weight, maker.constant(widths[layer]));
      value = Call.of(layer < widths.length - 1 ? Operators.RELU : Operators.SOFTMAX, value);
      terms += widths[layer - 1];
    }
    maker.add(value, terms);
    return maker.cases.get(0);
  }

  private void dense() {
    for (int columns : COLUMNS) {
      add(Call.of(DENSE, column(5), constant(columns, 5), constant(columns)), 5);
    }
    for (int depth : new int[] {0, 1, 3, 4, 65}) {
      add(Call.of(DENSE, column(depth), constant(17, depth), constant(17)), depth);
    }
    for (int depth : new int[] {64, 95, 530}) {
      add(
          Call.of(Operators.RELU, Call.of(DENSE, column(depth), constant(1, depth), constant(1))),
          depth);
    }
    add(Call.of(DENSE, column(6), constant(0, 6)), 6);
    add(Call.of(DENSE, column(6), constant(9, 6)), 6);
    add(Call.of(DENSE, column(2, 3, 6), constant(9, 6), constant(9)), 6);
    add(Call.of(DENSE, column(6), constant(9, 6), column(9)), 6);
    add(Call.of(DENSE, column(4, 6), column(9, 6), constant(9)), 6);
    add(Call.of(DENSE, column(19), column(3, 19)), 19);
    add(call(DENSE, "transpose_weight", true, column(6), constant(6, 9), constant(9)), 6);
    for (Operator activation :
        List.of(Operators.RELU, Operators.LEAKY_RELU, Operators.GELU, Operators.SIGMOID)) {
      add(Call.of(activation, Call.of(DENSE, column(5), constant(17, 5), constant(17))), 5);
    }
    add(Call.of(Operators.ADD, Call.of(DENSE, column(5), constant(9, 5)), column(9)), 5);
  }

  private void matmul() {
    for (boolean left : new boolean[] {false, true}) {
      for (boolean right : new boolean[] {false, true}) {
        Attributes transposes = Attributes.of("transpose_a", left).with("transpose_b", right);
        int[] a = left ? new int[] {5, 7} : new int[] {7, 5};
        int[] b = right ? new int[] {9, 5} : new int[] {5, 9};
        add(new Call(MATMUL, List.of(column(a), column(b)), transposes), 5);
        add(new Call(MATMUL, List.of(column(a), constant(b), constant(9)), transposes), 5);
        add(new Call(MATMUL, List.of(constant(a), column(b)), transposes), 5);
      }
    }
    for (int length : new int[] {1, 19, 530}) {
      add(Call.of(MATMUL, column(length), column(length)), length);
    }
    add(Call.of(MATMUL, column(5), constant(5)), 5);
    add(Call.of(MATMUL, column(4, 5), column(5)), 5);
    add(Call.of(MATMUL, column(5), constant(2, 5, 3)), 5);
    add(Call.of(MATMUL, constant(3, 5), column(5)), 5);
    add(Call.of(MATMUL, column(2, 4, 5), column(2, 5, 3)), 5);
    add(Call.of(MATMUL, column(2, 1, 4, 5), constant(3, 5, 2)), 5);
    add(Call.of(MATMUL, column(4, 5), constant(1, 1, 5, 3)), 5);
    add(Call.of(MATMUL, constant(1, 4, 5), column(2, 5, 3), constant(3)), 5);
  }

  private void elementwise() {
    for (Operator operator : Operators.all()) {
      if (operator instanceof Elementwise && operator.schema().inputs().size() == 1) {
        add(Call.of(operator, column()), 0);
        add(Call.of(operator, column(0)), 0);
        add(Call.of(operator, column(3, 11)), 0);
      } else if (operator instanceof Elementwise) {
        add(Call.of(operator, column(17), column(17)), 0);
        add(Call.of(operator, column(2, 9), constant(9)), 0);
        add(Call.of(operator, column(3, 1), column(1, 5)), 0);
      }
    }
    add(Call.of(Operators.MULTIPLY, constant(), column(5)), 0);
    add(call(Operators.GELU, "approximate", true, column(33)), 0);
    add(call(Operators.LEAKY_RELU, "alpha", -2.5, column(33)), 0);
    Value sum = Call.of(Operators.ADD, column(9), constant(9));
    add(Call.of(Operators.SUBTRACT, column(9), Call.of(Operators.TANH, sum)), 0);
  }

  private void lastAxis() {
    for (Operator operator :
        List.of(Operators.SOFTMAX, Operators.LOG_SOFTMAX, Operators.LAYER_NORM, Operators.ARGMAX)) {
      for (int length : LENGTHS) {
        add(Call.of(operator, column(length)), length);
      }
      add(Call.of(operator, column(2, 3, 5)), 5);
    }
    add(Call.of(Operators.LAYER_NORM, column(2, 9), constant(9), constant(9)), 9);
    add(Call.of(Operators.RELU, Call.of(Operators.LAYER_NORM, column(9), column(9))), 9);
  }

  private void conversions() {
    for (ElementType source : ElementType.values()) {
      inputs.add(new Input("x", TensorType.of(source, 5)));
      add(call(Operators.CAST, "to", element, inputs.get(0)), 0);
    }
    add(call(Operators.RESHAPE, "shape", Shape.of(Shape.FREE, 2), column(2, 3)), 0);
    add(call(Operators.RESHAPE, "shape", Shape.of(6), constant(2, 3)), 0);
    add(Call.of(Operators.TRANSPOSE, column(2, 3, 5)), 0);
  }

  private void topK() {
    int[][] lengthsAndCounts = {{0, 0}, {5, 0}, {1, 1}, {9, 1}, {9, 9}, {33, 7}, {4100, 3}};
    for (int[] sizes : lengthsAndCounts) {
      add(topK(column(sizes[0]), sizes[1]), 0);
    }
    add(topK(column(2, 3, 5), 2), 0);
    double nan = Double.NaN;
    double infinity = Double.POSITIVE_INFINITY;
    Value ties =
        element.isFloat()
            ? constantOf(-0.0, nan, 0, -infinity, infinity, -0.0, 0, -0.0, -infinity, nan, -1, nan)
            : Values.longs(
                3, Long.MIN_VALUE, 3, Long.MAX_VALUE - 1, Long.MAX_VALUE, 3, 0, -1, 0, 0, -1, 0);
    add(topK(ties, 12), 0);
    add(topK(Values.reshape(ties, 2, 6), 4), 0);
    if (element == ElementType.FLOAT32) {
      // Rounding leaves each row full of ties, and of both zeros.
      add(topK(Call.of(MathOperators.ROUND, column(70)), 70), 0);
    }
  }

  private static Call topK(Value x, int k) {
    return Call.of(Operators.TOP_K, x, Values.reshape(Values.longs(k)));
  }

  private void exponentials() {
    add(Call.of(MathOperators.EXP, column(33)), 0);
    // Either side of overflow and of the subnormal numbers.
    Value extremes =
        element == ElementType.FLOAT32
            ? constantOf(-1e30, -104, -100, -87, 0, 88.7, 1e30)
            : constantOf(-1e300, -746, -740, -708, 0, 709.78, 709.79, 1e300);
    add(Call.of(MathOperators.EXP, extremes), 0);
  }

  private void math() {
    for (Operator operator :
        List.of(
            MathOperators.LOG,
            MathOperators.SQRT,
            MathOperators.SIN,
            MathOperators.COS,
            MathOperators.SOFTPLUS)) {
      add(Call.of(operator, column(17)), 0);
    }
    Value x = column(17);
    Value floor = Call.of(MathOperators.FLOOR, x);
    add(Call.of(MathOperators.MIN, floor, Call.of(MathOperators.CEIL, column(17))), 0);
    add(Call.of(MathOperators.MAX, column(17), Call.of(MathOperators.NEGATE, column(17))), 0);
    add(Call.of(MathOperators.POW, Call.of(MathOperators.ABS, column(17)), column(17)), 0);
    add(Call.of(MathOperators.FMOD, column(17), column(17)), 0);
    add(Call.of(MathOperators.IMPUTE, column(17), constantOf(Double.NaN), constant(17)), 0);
    x = column(17);
    Value low = Call.of(MathOperators.IS_LESS, x, constant(17));
    Value high = Call.of(MathOperators.NOT, Call.of(MathOperators.IS_AT_MOST, x, column(17)));
    Value either =
        Call.of(
            MathOperators.OR,
            Call.of(MathOperators.AND, low, high),
            Call.of(MathOperators.IS_NAN, x));
    add(Call.of(MathOperators.WHERE, either, constant(), x), 0);
  }

  private void integers() {
    Value product = Call.of(MathOperators.MULTIPLY_INTEGERS, column(9), column(9));
    Value sum = Call.of(MathOperators.ADD_INTEGERS, product, constant(9));
    add(Call.of(MathOperators.SUBTRACT_INTEGERS, sum, Call.of(MathOperators.ABS, column())), 0);
    add(Call.of(MathOperators.QUOTIENT, column(2, 4), Values.longs(1, -1, 7, -2)), 0);
    add(reduce(ArrayOperators.MAX, column(3, 5), 1), 0);
    for (int count : new int[] {1, 1000}) {
      Value keys = Values.longs(LongStream.range(0, count).map(key -> 2 * key - 1000).toArray());
      add(Call.of(ArrayOperators.LOOKUP, column(33), keys, constant(count), constant()), 0);
    }
  }

  private void concat() {
    add(call(ArrayOperators.CONCAT, "axis", 0, column(3), column(0), constant(2), column(17)), 0);
    if (element.isFloat()) {
      add(call(ArrayOperators.CONCAT, "axis", 1, constant(2, 1, 3), column(2, 4, 3)), 0);
      add(call(ArrayOperators.CONCAT, "axis", 0, constant(0), constant(2), constant(3)), 0);
      add(call(ArrayOperators.CONCAT, "axis", 1, column(2, 0), column(2, 0)), 0);
    }
  }

  private void moves() {
    // Random integers have a deviation of 1000, so these fall before, in and after the table.
    add(call(ArrayOperators.GATHER, "axis", 0, constant(1000, 9), column(ElementType.INT64, 5)), 0);
    add(call(ArrayOperators.GATHER, "axis", 1, column(2, 5), Values.longs(4, 0, 0, 2)), 0);
    add(
        call(
            ArrayOperators.GATHER_ELEMENTS,
            "axis",
            1,
            column(2, 600),
            column(ElementType.INT64, 2, 3)),
        0);
    add(Values.slice(column(3, 20), 1, 2, 17), 0);
    add(Values.slice(column(7, 3), 0, 6, -2, 4), 0);
    add(Values.slice(column(3), 0, 3, 0), 0);
    add(Values.permute(column(2, 3, 5), List.of(2, 0, 1)), 0);
    add(Values.expand(column(3, 1), Shape.of(2, 3, 9)), 0);
  }

  private void reductions() {
    for (Operator operator :
        List.of(
            ArrayOperators.SUM, ArrayOperators.PRODUCT, ArrayOperators.MAX, ArrayOperators.MIN)) {
      add(reduce(operator, column(2, 17), 1), 17);
    }
    add(reduce(ArrayOperators.SUM, column(2, 0), 1), 0);
    add(reduce(ArrayOperators.MEAN, column(530), 0), 530);
    add(reduce(ArrayOperators.MEAN, column(5, 17), 0), 5);
    add(reduce(ArrayOperators.SUM, column(3, 2, 5), 0, 2), 15);
    add(call(ArrayOperators.CUMULATIVE_SUM, "axis", 1, column(2, 9)), 9);
  }

  private static Call reduce(Operator operator, Value x, Integer... axes) {
    return new Call(operator, List.of(x), Attributes.NONE.withInts("axes", List.of(axes)));
  }

  private Value constantOf(double... values) {
    return new Constant(Tensor.of(values).cast(element));
  }

  private static Call call(Operator operator, String attribute, Object value, Value... operands) {
    return new Call(operator, List.of(operands), Attributes.of(attribute, value));
  }

  private Value column(int... dims) {
    return column(element, dims);
  }

  private Value column(ElementType type, int... dims) {
    Input input = new Input("x" + inputs.size(), TensorType.of(type, dims));
    inputs.add(input);
    return input;
  }

  private Value constant(int... dims) {
    return new Constant(Case.random(TensorType.of(element, dims), random));
  }

  private void add(Value result, int terms) {
    Graph graph =
        result instanceof Call call && call.results().size() > 1
            ? new Graph(inputs, call.outputs())
            : Graph.of(inputs, result);
    List<String> names = graph.calls().stream().map(call -> call.operator().name()).toList();
    Call first = graph.calls().get(0);
    String name = "#" + cases.size() + " " + names + first.operandTypes() + first.attributes();
    cases.add(new Case(name, graph, terms));
    inputs.clear();
  }
}
