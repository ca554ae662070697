package dev.rowmajor.kernels.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.runtime.Batch;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.TensorType;
import dev.rowmajor.kernels.testing.Case;
import dev.rowmajor.kernels.testing.Cases;
import dev.rowmajor.kernels.testing.KernelSuite;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("gpu")
class CudaKernelsTest {
  @RegisterExtension final GpuRig rig = new GpuRig();

  @TestFactory
  Stream<DynamicTest> everyKernelMatchesTheReference() {
    return KernelSuite.tests(
        "gpu", rig.gpus.select(GpuRig.on("0")), rig.gpus.kernels(), spec -> true);
  }

  @Test
  void productsRunOnCublasAndTheRestOnGeneratedKernels() {
    Case sample = Cases.perceptron(Case.SEED, 64, 32, 10);
    try (Program program = rig.open(sample.graph())) {
      assertThat(program.kernels())
          .containsExactly("dense+relu: cublaslt", "dense: cublaslt", "softmax: nvrtc");
      sample.check(program, 300, 1, 129);
    }
  }

  @ParameterizedTest
  @CsvSource({"256, 10", "128, 64", "40, 128", "64, 1", "511, 33"})
  void reluKeepsNanWhicheverAlgorithmABatchSizeGets(int inputs, int hidden) {
    Case sample = Cases.perceptron(Case.SEED, inputs, hidden, 2);
    try (Program program = rig.open(sample.graph());
        Batch batch = program.newBatch(8192)) {
      sample.fill(batch, 0, 6);
      for (int rows : new int[] {6, 100, 1000, 8192}) {
        batch.submit(rows);
        batch.await();
        sample.check(batch, 0, 6);
      }
    }
  }

  @Test
  void batchesMayOutnumberTheLimitOfAGridsLaterAxes() {
    Input a = new Input("a", TensorType.of(ElementType.FLOAT32, 2, 2));
    Input b = new Input("b", TensorType.of(ElementType.FLOAT32, 2));
    Call result = Call.of(Operators.ARGMAX, Call.of(Operators.MATMUL, a, b));
    Case sample = new Case("many rows", Graph.of(List.of(a, b), result), 2);
    try (Program program = rig.open(sample.graph())) {
      sample.check(program, 66_000);
    }
  }

  @Test
  void tasksThatShareTheGpuEachGetTheirOwnRows() {
    Case sample = Cases.perceptron(Case.SEED, 16, 8, 4);
    IntStream.range(0, 8)
        .parallel()
        .forEach(
            task -> {
              try (Program program = rig.open(sample.graph());
                  Batch first = program.newBatch(40);
                  Batch second = program.newBatch(40)) {
                for (int round = 0; round < 5; round++) {
                  int start = 1000 * task + 100 * round;
                  sample.fill(first, start, 40);
                  first.submit(40);
                  sample.fill(second, start + 40, 10 + task);
                  second.submit(10 + task);
                  second.await();
                  first.await();
                  sample.check(first, start, 40);
                  sample.check(second, start + 40, 10 + task);
                }
              }
            });
  }
}
