package dev.rowmajor.kernels.testing;

import static dev.rowmajor.kernels.op.Operators.DENSE;
import static dev.rowmajor.kernels.op.Operators.MATMUL;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.op.Elementwise;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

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
      all.addAll(maker.cases);
    }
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

  private static Call call(Operator operator, String attribute, Object value, Value... operands) {
    return new Call(operator, List.of(operands), Attributes.of(attribute, value));
  }

  private Value column(int... dims) {
    Input input = new Input("x" + inputs.size(), TensorType.of(element, dims));
    inputs.add(input);
    return input;
  }

  private Value constant(int... dims) {
    return new Constant(Case.random(TensorType.of(element, dims), random));
  }

  private void add(Value result, int terms) {
    Graph graph = Graph.of(inputs, result);
    List<String> names = graph.calls().stream().map(call -> call.operator().name()).toList();
    Call first = graph.calls().get(0);
    String name = "#" + cases.size() + " " + names + first.operandTypes() + first.attributes();
    cases.add(new Case(name, graph, terms));
    inputs.clear();
  }
}
