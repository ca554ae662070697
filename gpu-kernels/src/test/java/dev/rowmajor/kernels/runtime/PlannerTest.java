package dev.rowmajor.kernels.runtime;

import static dev.rowmajor.kernels.op.Operators.ADD;
import static dev.rowmajor.kernels.op.Operators.MATMUL;
import static dev.rowmajor.kernels.op.Operators.RELU;
import static dev.rowmajor.kernels.tensor.ElementType.FLOAT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowmajor.kernels.DeviceChoice;
import dev.rowmajor.kernels.Dispatcher;
import dev.rowmajor.kernels.cpu.CpuKernels;
import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.TensorType;
import dev.rowmajor.kernels.testing.Case;
import dev.rowmajor.kernels.testing.Cases;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Rewrites, fusion and memory planning, each checked against the untouched graph's reference. */
class PlannerTest {
  private final Random random = new Random(Case.SEED);
  private final Input x = new Input("x", TensorType.of(FLOAT64, 3));

  private Value constant(int... dims) {
    return new Constant(Case.random(TensorType.of(FLOAT64, dims), random));
  }

  /** Checks the outputs' values, and gives the operators of each step. */
  private List<String> steps(Value... outputs) {
    Graph graph =
        new Graph(List.of(x), Stream.of(outputs).map(v -> new Graph.Output("y", v)).toList());
    try (Program program =
        Dispatcher.shared().open(graph, List.of(Shape.of(3)), DeviceChoice.CPU)) {
      new Case("graph", graph, /* terms= */ 10_000).check(program, 13);
      return program.kernels().stream().map(step -> step.substring(0, step.indexOf(':'))).toList();
    }
  }

  @Test
  void addedConstantBecomesTheBias() {
    Call sum = Call.of(ADD, constant(5), Call.of(MATMUL, x, constant(3, 5)));
    assertThat(steps(Call.of(RELU, sum))).containsExactly("matmul+relu");
  }

  @Test
  void productThatIsUsedTwiceIsComputedOnce() {
    Call product = Call.of(MATMUL, x, constant(3, 5));
    assertThat(steps(Call.of(ADD, product, constant(5)), product)).containsExactly("matmul", "add");
  }

  @Test
  void weightsOnTheLeftStillMakeOneProductForTheBatch() {
    Graph graph = Graph.of(List.of(x), Call.of(MATMUL, constant(5, 3), x));
    try (Program program =
        Dispatcher.shared().open(graph, List.of(Shape.of(3)), DeviceChoice.CPU)) {
      assertThat(program.kernels()).containsExactly("matmul: vector-product");
      new Case("weights on the left", graph, 3).check(program, 7);
    }
  }

  @Test
  void callsOnConstantsAreFolded() {
    assertThat(steps(Call.of(MATMUL, x, Call.of(RELU, constant(3, 5))))).containsExactly("matmul");
  }

  @Test
  void inputsAndConstantsCanBeOutputs() {
    assertThat(steps(x, Call.of(RELU, constant(2)))).containsExactly("reshape", "reshape");
  }

  @Test
  void reshapingMovesNothing() {
    Value row = new Call(Operators.RESHAPE, List.of(x), Attributes.of("shape", Shape.of(1, 3)));
    assertThat(steps(Call.of(Operators.RESHAPE, Call.of(RELU, row)))).containsExactly("relu");
  }

  @Test
  void deepChainsTakeTwoScratchBuffers() {
    Graph graph = Cases.perceptron(Case.SEED, 4, 5, 6, 7, 8, 9, 2).graph();
    Plan<?> plan = Planner.of(Dispatcher.shared().catalog().registry()).plan(graph, CpuKernels.CPU);
    assertThat(plan.slots()).filteredOn(Plan.Slot::scratch).hasSize(2);
  }

  @Test
  void aPlanIsMadeOnceForEachShape() {
    Graph graph = Graph.of(List.of(x), Call.of(RELU, x));
    Supplier<Plan<?>> plan =
        () -> {
          try (Program program =
              Dispatcher.shared().open(graph, List.of(Shape.of(3)), DeviceChoice.CPU)) {
            return program.plan();
          }
        };
    assertThat(plan.get()).isSameAs(plan.get());
  }

  @Test
  void aBatchThatTheHeapCannotHoldIsRefused() {
    int outputs = (int) (Runtime.getRuntime().maxMemory() >> 30) + 1;
    Input wide = new Input("x", TensorType.of(FLOAT64, 1 << 27));
    Graph graph =
        new Graph(
            List.of(wide),
            Stream.generate(() -> new Graph.Output("y", Call.of(RELU, wide)))
                .limit(outputs)
                .toList());
    try (Program program =
        Dispatcher.shared().open(graph, List.of(wide.type().shape()), DeviceChoice.CPU)) {
      assertThatThrownBy(() -> program.newBatch(1))
          .hasMessageContainingAll("LIMIT_EXCEEDED", "half of the heap");
    }
  }

  @Test
  void randomGraphsKeepTheirMeaning() {
    List<Operator> operators =
        List.of(ADD, Operators.SUBTRACT, RELU, Operators.TANH, Operators.SOFTMAX, MATMUL);
    for (int trial = 0; trial < 40; trial++) {
      List<Value> values = new ArrayList<>(List.of(x, x, constant(3)));
      for (int size = 0; size < 10; size++) {
        Operator operator = operators.get(random.nextInt(operators.size()));
        List<Value> operands = new ArrayList<>();
        operands.add(values.get(values.size() - 1 - random.nextInt(2)));
        if (operator.schema().inputs().size() >= 2) {
          operands.add(
              operator == MATMUL ? constant(3, 3) : values.get(random.nextInt(values.size())));
        }
        values.add(new Call(operator, operands, Attributes.NONE));
      }
      assertThat(steps(values.get(values.size() - 1), values.get(random.nextInt(values.size()))))
          .isNotEmpty();
    }
  }
}
