package dev.rowmajor.kernels.cpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.graph.Values;
import dev.rowmajor.kernels.op.MathOperators;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.registry.KernelRegistry;
import dev.rowmajor.kernels.runtime.Batch;
import dev.rowmajor.kernels.runtime.Planner;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.runtime.Programs;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import dev.rowmajor.kernels.testing.Case;
import dev.rowmajor.kernels.testing.Cases;
import dev.rowmajor.kernels.testing.KernelSuite;
import dev.rowmajor.kernels.testing.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A width that this CPU lacks runs in the Vector API's Java emulation, with the same results. */
class CpuKernelsTest {
  static Stream<CpuDevice> devices() {
    return Stream.of(null, VectorUnit.NEON, VectorUnit.AVX2, VectorUnit.AVX512)
        .map(unit -> new CpuDevice(Optional.ofNullable(unit)));
  }

  static Stream<Operator> approximated() {
    return Stream.of(Operators.SIGMOID, Operators.TANH, Operators.ERF);
  }

  private static Program open(CpuDevice device, Graph graph) {
    return device.open(graph, Planner.of(new KernelRegistry(CpuKernels.specs(device))));
  }

  @TestFactory
  Stream<DynamicTest> everyKernelMatchesTheReference() {
    return devices()
        .flatMap(
            device ->
                KernelSuite.tests(
                    device.toString(),
                    device,
                    CpuKernels.specs(device),
                    // The plain kernels are the same beside every vector unit.
                    spec -> spec.engine().startsWith("plain") == device.vectorUnit().isEmpty()));
  }

  @ParameterizedTest
  @MethodSource("devices")
  void batchesOfSeveralTilesAreRight(CpuDevice device) {
    Case sample = Cases.perceptron(Case.SEED, 3, 70, 5);
    try (Program program = open(device, sample.graph())) {
      sample.check(program, program.preferredRows() + 7);
    }
  }

  @ParameterizedTest
  @MethodSource("devices")
  void rowsKeepTheirBitsInAnyBatch(CpuDevice device) {
    Case sample = Cases.perceptron(Case.SEED, 33, 20, 11);
    try (Program program = open(device, sample.graph());
        Batch many = program.newBatch(19);
        Batch one = program.newBatch(1)) {
      sample.fill(many, 0, 19);
      many.submit(19);
      for (int row = 0; row < 19; row++) {
        sample.fill(one, row, 1);
        one.submit(1);
        assertThat(one.output(0).floats().slice(0, 11))
            .isEqualTo(many.output(0).floats().slice(row * 11, 11));
      }
    }
  }

  @Test
  void bothWidthsOfX86GiveTheSameBits() {
    for (Case sample : Cases.all()) {
      List<Tensor> row = new ArrayList<>();
      sample
          .graph()
          .inputs()
          .forEach(input -> row.add(Case.random(input.type(), new Random(Case.SEED))));
      try (Program narrow = open(new CpuDevice(Optional.of(VectorUnit.AVX2)), sample.graph());
          Program wide = open(new CpuDevice(Optional.of(VectorUnit.AVX512)), sample.graph())) {
        assertThat(Programs.runRow(wide, row))
            .as(sample.name())
            .isEqualTo(Programs.runRow(narrow, row));
      }
    }
  }

  @ParameterizedTest
  @MethodSource("approximated")
  void polynomialsAreWithinSixUnitsInTheLastPlace(Operator operator) {
    float[] x = new float[40_000];
    for (int index = 0; index < x.length; index++) {
      // Magnitudes from 1e-9 to 80, where sigmoid is about to leave the normal numbers.
      x[index] = (float) ((index % 2 * 2 - 1) * 80 * Math.exp(-25.0 * index / x.length));
    }
    Tensor values = Tensor.of(x);
    Input input = new Input("x", values.type());
    Graph graph = Graph.of(List.of(input), Call.of(operator, input));
    double[] exact = Reference.evaluate(graph, List.of(values.toDoubles())).get(0);
    try (Program program = open(CpuDevice.detect(), graph)) {
      assertThat(program.kernels()).containsExactly(operator.name() + ": vector-loop");
      Tensor actual = Programs.runRow(program, List.of(values)).get(0);
      double worst =
          IntStream.range(0, x.length)
              .mapToDouble(i -> Math.abs(actual.get(i) - exact[i]) / Math.ulp((float) exact[i]))
              .max()
              .orElseThrow();
      assertThat(worst).isLessThan(6);
    }
  }

  @ParameterizedTest
  @MethodSource("devices")
  void float64ExpIsWithinTwoUnitsInTheLastPlaceFromUnderflowToOverflow(CpuDevice device) {
    double[] x =
        DoubleStream.concat(
                new Random(Case.SEED).doubles(20_000, -750, 712),
                DoubleStream.of(
                    0, -0.0, 1e-300, 709.782712893384, 709.7827128933841, -745.13, -745.14))
            .toArray();
    Input input = new Input("x", Tensor.of(x).type());
    try (Program program =
        open(device, Graph.of(List.of(input), Call.of(MathOperators.EXP, input)))) {
      Tensor actual = Programs.runRow(program, List.of(Tensor.of(x))).get(0);
      for (int index = 0; index < x.length; index++) {
        double exact = StrictMath.exp(x[index]);
        assertThat(actual.get(index))
            .as("exp(%s)", x[index])
            .isCloseTo(exact, within(Double.isFinite(exact) ? 2 * Math.ulp(exact) : 0));
      }
    }
  }

  @Test
  void aBatchMayHaveMoreRowsThanItsIntermediatesCouldHold() {
    Input x = new Input("x", TensorType.of(ElementType.FLOAT32, 2048, 1));
    Value square = Call.of(Operators.MATMUL, x, Values.reshape(x, 1, 2048));
    try (Program program =
            open(CpuDevice.detect(), Graph.of(List.of(x), Call.of(Operators.ARGMAX, square)));
        Batch batch = program.newBatch(200)) {
      assertThat(batch.capacityRows()).isEqualTo(200);
    }
  }

  @Test
  void biasAndReluAreFusedIntoTheProduct() {
    try (Program program = open(CpuDevice.detect(), Cases.perceptron(1, 8, 8, 4).graph())) {
      assertThat(program.kernels())
          .containsExactly(
              "dense+relu: vector-product", "dense: vector-product", "softmax: vector-loop");
    }
  }
}
