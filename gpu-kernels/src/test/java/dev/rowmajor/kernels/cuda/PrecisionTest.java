package dev.rowmajor.kernels.cuda;

import static dev.rowmajor.kernels.cuda.GpuRig.on;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.op.MatrixProduct;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.runtime.Precision;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.runtime.Programs;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import dev.rowmajor.kernels.testing.Case;
import dev.rowmajor.kernels.testing.Cases;
import dev.rowmajor.kernels.testing.Simulator;
import dev.rowmajor.kernels.testing.Simulator.ComputeType;
import dev.rowmajor.kernels.testing.Simulator.OperandType;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class PrecisionTest {
  @RegisterExtension final GpuRig rig = new GpuRig();

  private Tensor run(Precision precision, Tensor x, Tensor weight) {
    Input input = new Input("x", x.type());
    Graph graph = Graph.of(List.of(input), Call.of(Operators.DENSE, input, new Constant(weight)));
    try (Program program = rig.open(graph, on("0").with(precision))) {
      return Programs.runRow(program, List.of(x)).get(0);
    }
  }

  /** A case with its float32 tolerance widened to what operands of this precision allow. */
  private static Case loosened(Case sample, Precision precision) {
    boolean single =
        sample.graph().outputs().get(0).value().type().element() == ElementType.FLOAT32;
    int units = precision == Precision.BF16 ? 1 << 16 : 1 << 13;
    return single
        ? new Case(sample.name(), sample.graph(), units * (2 + (int) Math.sqrt(sample.terms())))
        : sample;
  }

  /** Three layers that narrow their results in each way: by an epilogue, a kernel and a copy. */
  private static Case chain() {
    Random random = new Random(Case.SEED);
    Input x = new Input("x", TensorType.of(ElementType.FLOAT32, 16));
    Constant weight = new Constant(Case.random(TensorType.of(ElementType.FLOAT32, 16, 16), random));
    Constant bias = new Constant(Case.random(TensorType.of(ElementType.FLOAT32, 16), random));
    Call first = Call.of(Operators.RELU, Call.of(Operators.DENSE, x, weight, bias));
    Call second = Call.of(Operators.LAYER_NORM, Call.of(Operators.DENSE, first, weight, bias));
    Call third = Call.of(Operators.DENSE, second, weight);
    return new Case(
        "chain",
        Graph.of(List.of(x), Call.of(Operators.ADD, third, Call.of(Operators.SOFTMAX, x))),
        48);
  }

  @ParameterizedTest
  @Tag("gpu")
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "FULL")
  void productsStayCloseAndFloat64StaysExact(Precision precision) {
    List<Case> products =
        Cases.all().stream()
            .filter(sample -> sample.graph().calls().get(0).operator() instanceof MatrixProduct)
            .toList();
    assertThat(products).isNotEmpty();
    for (Case sample : products) {
      try (Program program = rig.open(sample.graph(), on("0").with(precision))) {
        loosened(sample, precision).check(program, 7);
      }
    }
    try (Program program = rig.open(chain().graph(), on("0").with(precision))) {
      loosened(chain(), precision).check(program, 1, 300);
    }
  }

  @ParameterizedTest
  @Tag("gpu")
  @CsvSource({
    "FULL, 1.000244140625, 1.000244140625",
    "BF16, 1.00390625, 1",
    "BF16, -1.01171875, -1.015625",
    "BF16, 3.4e38, Infinity",
    "BF16, NaN, NaN",
    "FP16, 1.00048828125, 1",
    "FP16, -1.00146484375, -1.001953125",
    "FP16, 65519, 65504",
    "FP16, 65520, Infinity",
    "FP16, 1e-7, 1.1920929e-7",
    "FP16, NaN, NaN"
  })
  void operandsRoundToNearestEven(Precision precision, float value, float rounded) {
    Tensor one = Tensor.of(new float[][] {{1}});
    Tensor other = Tensor.of(new float[][] {{value}});
    assertThat(run(precision, other, one).toDoubles()).containsExactly(rounded);
    assertThat(run(precision, one, other).toDoubles()).containsExactly(rounded);
  }

  @ParameterizedTest
  @Tag("gpu")
  @EnumSource(Precision.class)
  void sumsAreInFloat32(Precision precision) {
    // Neither 16-bit format can count to 4,097, and TF32 cannot hold it.
    Tensor ones =
        Tensor.fill(
            TensorType.of(ElementType.FLOAT32, 16, 4097),
            values -> Arrays.fill((float[]) values.array(), 1));
    assertThat(run(precision, ones, ones).toDoubles()).containsOnly(4097);
  }

  @ParameterizedTest
  @CsvSource({
    "FULL, FLOAT32, FLOAT32",
    "TF32, FAST_TF32, FLOAT32",
    "BF16, FLOAT32, BFLOAT16",
    "FP16, FLOAT32, FLOAT16"
  })
  void cublasIsAskedForJustThatPrecision(
      Precision precision, ComputeType compute, OperandType operands) {
    Simulator simulator = rig.simulator();
    try (Program program = rig.open(chain().graph(), on("0").with(precision))) {
      Case sample = loosened(chain(), precision);
      sample.check(program, 7);
      long all = simulator.matmuls(0);
      long computed = simulator.matmulsComputedAs(0, compute);
      long stored = simulator.matmulsOf(0, operands);
      sample.check(program, 7);
      assertThat(simulator.matmuls(0) - all).isEqualTo(3);
      assertThat(simulator.matmulsComputedAs(0, compute) - computed).isEqualTo(3);
      assertThat(simulator.matmulsOf(0, operands) - stored).isEqualTo(3);
    }
  }

  @Test
  void layersForWhichACopyWouldNotPayUseTf32Instead() {
    Case sample = Cases.perceptron(Case.SEED, 32, 16, 2);
    try (Program program = rig.open(sample.graph(), on("0").with(Precision.BF16))) {
      long before = rig.simulator().matmulsOf(0, OperandType.BFLOAT16);
      long tf32 = rig.simulator().matmulsComputedAs(0, ComputeType.FAST_TF32);
      loosened(sample, Precision.TF32).check(program, 7);
      assertThat(rig.simulator().matmulsOf(0, OperandType.BFLOAT16)).isEqualTo(before);
      assertThat(rig.simulator().matmulsComputedAs(0, ComputeType.FAST_TF32)).isGreaterThan(tf32);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BF16", "FP16"})
  void generatedKernelStandsInForNarrowProductsToo(Precision precision) {
    rig.simulator().returnNoAlgorithm(0);
    try (Program program = rig.open(chain().graph(), on("0").with(precision))) {
      loosened(chain(), precision).check(program, 7);
      assertThat(program.kernels()).filteredOn(step -> step.startsWith("cuda.narrow")).hasSize(1);
    }
  }
}
