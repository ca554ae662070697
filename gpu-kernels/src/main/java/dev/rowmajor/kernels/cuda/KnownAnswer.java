package dev.rowmajor.kernels.cuda;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.registry.KernelRegistry;
import dev.rowmajor.kernels.registry.KernelSpec;
import dev.rowmajor.kernels.runtime.GpuOptions;
import dev.rowmajor.kernels.runtime.Planner;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.runtime.Programs;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.List;

/**
 * The check that a GPU passes before its first batch: a small layer, through the usual path, whose
 * answer is exact in float32 but not in TF32 and which has a NaN in one row.
 */
final class KnownAnswer {
  private static final int ROWS = 64;
  private static final int INPUTS = 64;
  private static final int OUTPUTS = 32;

  /** The bit that TF32 drops from a number between 1 and 2. */
  private static final float FINE = 0x1p-12f;

  private KnownAnswer() {}

  static void check(Gpu gpu, List<KernelSpec<?>> kernels) {
    float[][] x = new float[ROWS][INPUTS];
    for (int row = 0; row < ROWS; row++) {
      for (int column = 0; column < INPUTS; column++) {
        x[row][column] = 1 + FINE + (row + 3 * column) % 8 / 8f;
      }
    }
    x[1][0] = Float.NaN;
    float[][] weight = new float[OUTPUTS][INPUTS];
    float[] bias = new float[OUTPUTS];
    for (int output = 0; output < OUTPUTS; output++) {
      weight[output][2 * output + 1] = 1;
      bias[output] = output - 4f;
    }

    Tensor answer =
        run(gpu, new KernelRegistry(kernels), Tensor.of(x), Tensor.of(weight), Tensor.of(bias));
    for (int index = 0; index < answer.size(); index++) {
      int row = index / OUTPUTS;
      int output = index % OUTPUTS;
      double expected = row == 1 ? Double.NaN : Math.max(0, x[row][2 * output + 1] + bias[output]);
      if (Double.compare(answer.get(index), expected) != 0) {
        throw new KernelException(
            ErrorCode.DEVICE_FAILURE,
            "%s failed its known-answer check, with %s for %s (is NVIDIA_TF32_OVERRIDE set?)"
                .formatted(gpu, answer.get(index), expected));
      }
    }
  }

  private static Tensor run(
      Gpu gpu, KernelRegistry registry, Tensor x, Tensor weight, Tensor bias) {
    Input input = new Input("x", x.type());
    Call layer = Call.of(Operators.DENSE, input, new Constant(weight), new Constant(bias));
    // The cast changes nothing, but makes sure that a generated kernel runs too.
    Graph graph = Graph.of(List.of(input), Call.of(Operators.CAST, Call.of(Operators.RELU, layer)));
    try (Program program =
        new GpuProgram(List.of(gpu), graph, Planner.of(registry), GpuOptions.DEFAULT, () -> {})) {
      return Programs.runRow(program, List.of(x)).get(0);
    }
  }
}
