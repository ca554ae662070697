package dev.rowmajor.kernels.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.registry.KernelRegistry;
import dev.rowmajor.kernels.runtime.Batch;
import dev.rowmajor.kernels.runtime.Planner;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import dev.rowmajor.kernels.testing.Case;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ZeroSkipperTest {
  /** One more than a block of rows, so that a second block follows. */
  private static final int ROWS = ZeroSkipper.BLOCK_ROWS + 1;

  /** The last block of steps is short, and the last panel is ragged, for every vector width. */
  private static final int DEPTH = 131;

  private static final int COLUMNS = 203;

  private final Random random = new Random(Case.SEED);

  @ParameterizedTest
  @EnumSource(
      value = ElementType.class,
      names = {"FLOAT32", "FLOAT64"})
  void rowsHaveTheSameBitsWithAndWithoutTheirZeros(ElementType element) {
    compare(CpuDevice.detect(), weights(element), ROWS);
  }

  /** These may run in the Vector API's slow emulation, so the rows are few. */
  @Test
  void soTheyDoAtEveryVectorWidth() {
    for (VectorUnit unit : List.of(VectorUnit.NEON, VectorUnit.AVX512)) {
      compare(new CpuDevice(Optional.of(unit)), weights(ElementType.FLOAT32), 31);
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {Double.NaN, Double.POSITIVE_INFINITY})
  void aZeroTimesAWeightThatIsNotFiniteIsNan(double weight) {
    double[] values = weights(ElementType.FLOAT32).toDoubles();
    values[0] = weight;
    Tensor weights = Tensor.of(values).cast(ElementType.FLOAT32).reshape(Shape.of(COLUMNS, DEPTH));
    try (Program program = open(CpuDevice.detect(), weights);
        Batch batch = program.newBatch(ROWS)) {
      batch.submit(ROWS);
      assertThat(batch.output(0).get((ROWS - 1) * COLUMNS)).isNaN();
      assertThat(batch.output(0).get((ROWS - 1) * COLUMNS + 1)).isFinite();
    }
  }

  @Test
  void zerosAreSkippedOnlyWhereTheyAreManyAndTheWeightsFinite() {
    Generated.Product product = new Generated.Product();
    product.rows = ROWS;
    product.depth = DEPTH;
    product.columns = COLUMNS;
    product.finite = true;
    float[] left = new float[ROWS * DEPTH];
    product.left = left;
    IntStream.range(0, left.length).forEach(index -> left[index] = (float) mostlyZero());
    assertThat(ZeroSkipper.pays(product)).isTrue();
    product.finite = false;
    assertThat(ZeroSkipper.pays(product)).isFalse();
    product.finite = true;
    Arrays.fill(left, 1);
    assertThat(ZeroSkipper.pays(product)).isFalse();
  }

  private double mostlyZero() {
    return random.nextInt(5) == 0 ? random.nextGaussian() : 0;
  }

  private Tensor weights(ElementType element) {
    return Case.random(TensorType.of(element, COLUMNS, DEPTH), random);
  }

  private Program open(CpuDevice device, Tensor weights) {
    Input x = new Input("x", TensorType.of(weights.element(), DEPTH));
    Constant bias = new Constant(Case.random(TensorType.of(weights.element(), COLUMNS), random));
    Call layer = Call.of(Operators.DENSE, x, new Constant(weights), bias);
    return device.open(
        Graph.of(List.of(x), Call.of(Operators.LEAKY_RELU, layer)),
        Planner.of(new KernelRegistry(CpuKernels.specs(device))));
  }

  /** A row alone is too few for skipping, so it shows what the tiles compute. */
  private void compare(CpuDevice device, Tensor weights, int rows) {
    try (Program program = open(device, weights);
        Batch many = program.newBatch(rows);
        Batch one = program.newBatch(1)) {
      // The first row is all zeros, the second has none, and the third has a NaN.
      for (int index = DEPTH; index < rows * DEPTH; index++) {
        many.input(0).set(index, index < 2 * DEPTH ? 1 : mostlyZero());
      }
      many.input(0).set(2 * DEPTH + 70, Double.NaN);
      many.submit(rows);
      for (int row = 0; row < rows; row++) {
        for (int index = 0; index < DEPTH; index++) {
          one.input(0).set(index, many.input(0).get(row * DEPTH + index));
        }
        one.submit(1);
        assertThat(line(many, row)).as("row %d on %s", row, device).isEqualTo(line(one, 0));
      }
    }
  }

  private static double[] line(Batch batch, int row) {
    return IntStream.range(0, COLUMNS)
        .mapToDouble(index -> batch.output(0).get(row * COLUMNS + index))
        .toArray();
  }
}
