package dev.rowmajor.kernels;

import static dev.rowmajor.kernels.Fakes.SCALE;
import static dev.rowmajor.kernels.Fakes.SCALING;
import static dev.rowmajor.kernels.Fakes.assertFails;
import static dev.rowmajor.kernels.Fakes.dispatcher;
import static dev.rowmajor.kernels.Fakes.graph;
import static dev.rowmajor.kernels.Fakes.open;
import static dev.rowmajor.kernels.Fakes.row;
import static dev.rowmajor.kernels.Fakes.scale;
import static dev.rowmajor.kernels.tensor.ElementType.FLOAT32;
import static dev.rowmajor.kernels.tensor.ElementType.FLOAT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import com.sun.jna.NativeLibrary;
import dev.rowmajor.kernels.cuda.CudaContext;
import dev.rowmajor.kernels.cuda.CudaFunction;
import dev.rowmajor.kernels.cuda.CudaKernel;
import dev.rowmajor.kernels.cuda.CudaKernels;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.registry.KernelBuilder;
import dev.rowmajor.kernels.registry.KernelSpec;
import dev.rowmajor.kernels.registry.Port;
import dev.rowmajor.kernels.runtime.Batch;
import dev.rowmajor.kernels.runtime.GpuOptions;
import dev.rowmajor.kernels.runtime.Precision;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.tensor.Layout;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import dev.rowmajor.kernels.testing.Simulator;
import dev.rowmajor.kernels.testing.TestGpu;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Users' CUDA kernels. */
@Tag("gpu")
class CudaPluginTest {
  private static final RunOptions GPU = RunOptions.on(DeviceChoice.GPU);
  private static final int THREADS = 64;
  private static final String SOURCE =
      """
      #define AT int at = blockIdx.x * blockDim.x + threadIdx.x; if (at >= count) return;
      extern "C" __global__ void scaled(const float* x, float* y, int count, float factor) {
        AT y[at] = x[at] * factor;
      }
      extern "C" __global__ void wide(const double* x, double* y, int count, double factor) {
        AT y[at] = x[at] * factor;
      }
      extern "C" __global__ void relu(const float* x, float* y, int count) {
        AT y[at] = x[at] < 0 ? 0.0f : x[at];
      }
      extern "C" __global__ void single(const double* x, float* y, int count) {
        AT y[at] = (float) x[at];
      }
      extern "C" __global__ void dense(const float* x, const float* w, float* y, int count, int n) {
        AT float sum = 0;
        for (int k = 0; k < n; k++) sum += x[at / n * n + k] * w[at % n * n + k];
        y[at] = sum;
      }
      """;

  /** Swaps neighbours among 8 values, which is exact at any precision for small integers. */
  private static final Constant SWAP =
      new Constant(
          Tensor.fill(
              TensorType.of(FLOAT32, 8, 8),
              w -> IntStream.range(0, 8).forEach(row -> w.set(8 * row + (row ^ 1), 1))));

  private Optional<Simulator> simulator;
  private long liveBefore;

  @BeforeEach
  void startGpu() {
    simulator = TestGpu.start();
    liveBefore = simulator.map(Simulator::liveResources).orElse(0L);
  }

  @AfterEach
  void nothingIsMisusedOrLeaked() {
    Dispatcher.releaseIdle();
    simulator.ifPresent(
        machine -> {
          assertThat(machine.takeViolations()).isEmpty();
          assertThat(machine.liveResources()).isEqualTo(liveBefore);
        });
  }

  private static KernelBuilder<CudaKernel.Factory> mine(String operator) {
    return KernelSpec.of(operator, CudaKernels.CUDA, "mine");
  }

  private static int count(CudaContext context) {
    return context.rows() * context.outputType(0).shape().size();
  }

  private static int blocks(CudaContext context) {
    return count(context) / THREADS + 1;
  }

  /** Asks the driver, as a library that was given the stream might. */
  private static boolean isIdle(CudaContext context) {
    return NativeLibrary.getInstance("libcuda.so.1")
            .getFunction("cuStreamQuery")
            .invokeInt(new Object[] {context.stream()})
        == 0;
  }

  /** Launches {@code entry} on the inputs, the output, its number of values, and {@code more}. */
  private static CudaKernel.Factory launching(String entry, Number... more) {
    return (request, setup) -> {
      CudaFunction function = setup.compile(SOURCE, entry);
      return context -> {
        List<Number> arguments = new ArrayList<>();
        IntStream.range(0, context.inputCount())
            .forEach(index -> arguments.add(context.input(index)));
        arguments.add(context.output(0));
        arguments.add(count(context));
        arguments.addAll(List.of(more));
        context.launch(function, blocks(context), THREADS, arguments.toArray(Number[]::new));
      };
    };
  }

  /** Checks that a program multiplies 100 rows by {@code factor}. */
  private static Batch.Report assertScales(Program program, int factor) {
    int values = 100 * program.graph().inputs().get(0).type().shape().size();
    try (Batch batch = program.newBatch(100)) {
      IntStream.range(0, values).forEach(index -> batch.input(0).set(index, index % 61));
      batch.submit(100);
      Batch.Report report = batch.await();
      assertThat(IntStream.range(0, values).mapToDouble(batch.output(0)::get).toArray())
          .containsExactly(
              IntStream.range(0, values).mapToDouble(index -> index % 61 * factor).toArray());
      return report;
    }
  }

  @Test
  void aKernelRunsAndLaunchesOnItsStreamWithScratchMemoryAndIsClosed() {
    List<String> events = new ArrayList<>();
    KernelSpec<?> kernel =
        mine("scale")
            .scratch(request -> request.head().type())
            .build(
                (request, setup) -> {
                  CudaFunction scaled = setup.compile(SOURCE, "scaled");
                  setup.onClose(() -> events.add("closed"));
                  return context -> {
                    assertThat(context.stream()).isNotZero();
                    context.run(
                        scaled,
                        blocks(context),
                        THREADS,
                        context.input(0),
                        context.scratch(),
                        count(context),
                        3f);
                    assertThat(isIdle(context)).isTrue();
                    context.launch(
                        scaled,
                        blocks(context),
                        THREADS,
                        context.scratch(),
                        context.output(0),
                        count(context),
                        5f);
                    simulator.ifPresent(machine -> assertThat(isIdle(context)).isFalse());
                    events.add("launched");
                  };
                });
    try (Program program = open(dispatcher(kernel), graph(SCALE, FLOAT32, 7), GPU)) {
      Batch.Report report = assertScales(program, 15);
      assertThat(report.onGpu()).isTrue();
      assertThat(report.kernelNanos()).isEmpty();
    }
    assertThat(events).containsExactly("launched", "closed");
  }

  @Test
  void adaptationsRunOnTheGpuAndEveryKernelIsTimed() {
    Dispatcher dispatcher =
        dispatcher(
            mine("scale")
                .port(KernelSpec.ANY, Port.of(FLOAT64).in(Layout.COLUMN_MAJOR))
                .build(launching("wide", 2.0)));
    try (Program program = open(dispatcher, graph(SCALE, FLOAT32, 2, 3), GPU.withProfile())) {
      assertThat(assertScales(program, 2).kernelNanos())
          .containsOnlyKeys("transpose+cast: nvrtc", "scale: mine", "cast+transpose: nvrtc")
          .allSatisfy((kernel, nanos) -> assertThat(nanos).isNotNegative());
    }
  }

  static Stream<KernelSpec<?>> kernelsAroundLayers() {
    return Stream.of(
        mine("relu").build(launching("relu")),
        mine("dense").build(launching("dense", 8)),
        mine("cast").attribute("to", FLOAT32).build(launching("single")));
  }

  @ParameterizedTest
  @MethodSource("kernelsAroundLayers")
  void underBf16AUsersKernelStillReadsAndWritesFloat32(KernelSpec<?> kernel) {
    Dispatcher dispatcher =
        dispatcher(kernel, mine("scale").port("x", Port.of(FLOAT64)).build(launching("wide", 2.0)));
    Graph graph =
        graph(
            TensorType.of(FLOAT32, 8),
            x -> {
              Call hidden =
                  Call.of(Operators.RELU, Call.of(Operators.DENSE, Call.of(SCALE, x), SWAP));
              return Call.of(Operators.DENSE, hidden, SWAP);
            });
    try (Program program =
        open(dispatcher, graph, GPU.with(GpuOptions.DEFAULT.with(Precision.BF16)))) {
      assertThat(program.kernels()).contains(kernel.operator() + ": mine");
      assertScales(program, 2);
    }
  }

  @Test
  void aFailureNamesTheCallAndTheGpu() {
    Map<String, CudaKernel.Factory> broken =
        Map.of(
            "oops",
                (request, setup) ->
                    context -> {
                      throw new IllegalStateException("oops");
                    },
            "NVRTC could not compile",
                (request, setup) -> {
                  setup.compile("not CUDA", "k");
                  return context -> {};
                },
            "cuModuleGetFunction", launching("absent"));
    broken.forEach(
        (problem, factory) -> {
          try (Program program =
              open(dispatcher(mine("scale").build(factory)), graph(SCALE, FLOAT32, 1), GPU)) {
            assertThatThrownBy(() -> row(program, 1))
                .hasMessageContainingAll(
                    "scale{factor=2.0}(float32[1]) failed in mine on gpu ", problem);
          }
        });
    simulator.ifPresent(machine -> assertThat(machine.takeViolations()).hasSize(2));
  }

  @Test
  void autoGoesToTheOnlyDeviceThatHasAKernel() {
    RunOptions auto = RunOptions.on(DeviceChoice.AUTO);
    try (Program program =
        open(
            dispatcher(mine("scale").build(launching("scaled", 2f))),
            graph(SCALE, FLOAT32, 3),
            auto)) {
      assertThat(assertScales(program, 2).onGpu()).isTrue();
    }
    Graph heavy =
        graph(
            TensorType.of(FLOAT32, 128),
            x ->
                Call.of(
                    SCALE,
                    Call.of(Operators.DENSE, x, new Constant(Tensor.of(new float[256][128])))));
    assertThat(dispatcher(scale("k").build(SCALING)).explain(heavy, Fakes.shapes(heavy), auto))
        .containsSubsequence(
            "device: cpu", "not on a GPU: no cuda kernel takes scale", "k is for cpu");
    assertFails(ErrorCode.NO_KERNEL, () -> open(dispatcher(), heavy, auto))
        .hasMessageContainingAll("no cpu kernel", "On a GPU: no cuda kernel");
  }
}
