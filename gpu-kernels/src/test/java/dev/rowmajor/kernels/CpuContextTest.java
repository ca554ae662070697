package dev.rowmajor.kernels;

import static dev.rowmajor.kernels.Fakes.SCALE;
import static dev.rowmajor.kernels.Fakes.SCALING;
import static dev.rowmajor.kernels.Fakes.dispatcher;
import static dev.rowmajor.kernels.Fakes.graph;
import static dev.rowmajor.kernels.Fakes.open;
import static dev.rowmajor.kernels.Fakes.row;
import static dev.rowmajor.kernels.Fakes.scale;
import static dev.rowmajor.kernels.tensor.ElementType.FLOAT32;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowmajor.kernels.cpu.CpuContext;
import dev.rowmajor.kernels.cpu.CpuKernel;
import dev.rowmajor.kernels.cpu.CpuKernels;
import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.op.Schema;
import dev.rowmajor.kernels.registry.KernelSpec;
import dev.rowmajor.kernels.runtime.Batch;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.tensor.HostBuffer;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import java.nio.ReadOnlyBufferException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a user's CPU kernel is given. */
class CpuContextTest {
  private static final Operator SUM_AND_COUNT =
      Operator.of(
          Schema.named("sum")
              .inputs("parts+: float32")
              .outputs("total: float32", "count: int64")
              .build(),
          arguments -> List.of(arguments.shape(0), Shape.of()));

  private static void sum(CpuContext context) {
    int length = context.outputType(0).shape().size();
    HostBuffer sums = context.scratch();
    assertThat(sums.size()).isEqualTo(context.rows() * length);
    for (int row = 0; row < context.rows(); row++) {
      for (int column = 0; column < length; column++) {
        int at = row * length + column;
        sums.set(at, 0);
        for (int part = 0; part < context.inputCount(); part++) {
          sums.set(
              at, sums.get(at) + context.input(part).get(row * context.rowStride(part) + column));
        }
      }
      context.output(1).setLong(row, context.inputCount());
    }
    sums.copyTo(0, context.output(0), 0, sums.size());
  }

  @Test
  void inputsConstantsOutputsAndScratchAreRightInEveryTile() {
    Dispatcher dispatcher =
        dispatcher(
            SUM_AND_COUNT,
            KernelSpec.of("sum", CpuKernels.CPU, "k")
                .scratch(request -> request.head().type())
                .build(request -> CpuContextTest::sum));
    Constant tens = new Constant(Tensor.of(new float[] {10, 20, 30}));
    Graph graph =
        graph(
            TensorType.of(FLOAT32, 3),
            x -> Call.of(SUM_AND_COUNT, Call.of(Operators.RELU, x), tens, x));
    int rows = 10_000;
    try (Batch batch = open(dispatcher, graph).newBatch(rows)) {
      IntStream.range(0, 3 * rows).forEach(index -> batch.input(0).set(index, index));
      batch.submit(rows);
      batch.await();
      assertThat(IntStream.range(0, 3 * rows))
          .allMatch(index -> batch.output(0).get(index) == 2 * index + 10 * (index % 3 + 1))
          .allMatch(index -> batch.output(1).getLong(index / 3) == 3);
    }
  }

  @Test
  void inputsCannotBeWrittenAndScratchMustBeAskedFor() {
    assertThatThrownBy(() -> run(context -> context.input(0).set(0, 1)))
        .hasCauseInstanceOf(ReadOnlyBufferException.class);
    assertThatThrownBy(() -> run(context -> context.scratch().set(0, 1)))
        .hasMessageContaining("asks for no scratch");
    assertThatThrownBy(() -> run(context -> context.output(0).set(1, 1)))
        .hasCauseInstanceOf(IndexOutOfBoundsException.class);
  }

  @Test
  void kernelsAreTimedOnlyOnRequest() {
    Dispatcher dispatcher = dispatcher(scale("k").build(SCALING));
    Graph graph = graph(TensorType.of(FLOAT32, 8), x -> Call.of(Operators.RELU, Call.of(SCALE, x)));
    RunOptions plain = RunOptions.on(DeviceChoice.CPU);
    for (RunOptions options : List.of(plain, plain.withProfile())) {
      Program program = open(dispatcher, graph, options);
      try (Batch batch = program.newBatch(100)) {
        batch.submit(100);
        Batch.Report report = batch.await();
        assertThat(report.kernelNanos().keySet())
            .containsExactlyElementsOf(options.profiled() ? program.kernels() : List.of());
        assertThat(report.kernelNanos().values())
            .allMatch(nanos -> nanos > 0 && nanos <= report.computeNanos());
      }
    }
  }

  private static void run(CpuKernel kernel) {
    row(open(dispatcher(scale("k").build(request -> kernel)), graph(SCALE, FLOAT32, 1)), 1);
  }
}
