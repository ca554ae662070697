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
import static dev.rowmajor.kernels.tensor.ElementType.INT64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.cpu.CpuKernels;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Schema;
import dev.rowmajor.kernels.registry.KernelSpec;
import dev.rowmajor.kernels.registry.Port;
import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.runtime.Batch;
import dev.rowmajor.kernels.runtime.GpuOptions;
import dev.rowmajor.kernels.runtime.Precision;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.runtime.Programs;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Layout;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The casts and transposes around a kernel that does not match exactly. */
class AdaptationTest {
  private static final Port WIDE = Port.of(FLOAT64);
  private static final Port COLUMNS = Port.ANY.in(Layout.COLUMN_MAJOR);
  private static final RunOptions LOWERED =
      RunOptions.on(DeviceChoice.CPU).with(GpuOptions.DEFAULT.with(Precision.TF32));

  /** Gives its second input as it lies in memory, whatever the first is. */
  private static final Operator SECOND =
      Operator.of(
          Schema.named("second").type("T: float").inputs("x: T", "w: T").outputs("y: T").build(),
          arguments -> List.of(Shape.of(arguments.shape(1).knownSize())));

  private static final Constant W = new Constant(Tensor.of(new float[][] {{1, 2, 3}, {4, 5, 6}}));

  private final List<Request> requests = new ArrayList<>();

  private KernelSpec<?> second(String engine, Port x, Port w) {
    return KernelSpec.of("second", CpuKernels.CPU, engine)
        .port("x", x)
        .port("w", w)
        .build(
            request -> {
              requests.add(request);
              return context -> context.input(1).copyTo(0, context.output(0), 0, 6);
            });
  }

  private static List<String> calls(Program program) {
    return program.plan().steps().stream()
        .flatMap(step -> step.request().calls().stream())
        .map(Call::toString)
        .toList();
  }

  @ParameterizedTest
  @CsvSource({"FLOAT32, FLOAT64", "INT32, INT64"})
  void inputsAreWidenedAndOutputsCastBack(ElementType own, ElementType wide) {
    Program program =
        open(
            dispatcher(scale("wide").port("x", Port.of(wide)).build(SCALING)),
            graph(SCALE, own, 2));
    assertThat(calls(program))
        .containsExactly(
            "cast{to=%s}(%s[2])".formatted(wide, own),
            "scale{factor=2.0}(%s[2])".formatted(wide),
            "cast{to=%s}(%s[2])".formatted(own, wide));
    assertThat(row(program, 3, -4)).containsExactly(6, -8);
  }

  @Test
  void anInputIsTransposed() {
    Program program =
        open(dispatcher(scale("k").port("x", COLUMNS).build(SCALING)), graph(SCALE, FLOAT32, 2, 3));
    assertThat(row(program, 1, 2, 3, 4, 5, 6)).containsExactly(2, 8, 4, 10, 6, 12);
  }

  @Test
  void anOutputIsTransposedBack() {
    Program program =
        open(dispatcher(scale("k").port("y", COLUMNS).build(SCALING)), graph(SCALE, FLOAT32, 2, 3));
    assertThat(row(program, 1, 4, 2, 5, 3, 6)).containsExactly(2, 4, 6, 8, 10, 12);
  }

  @Test
  void vectorsAndKernelsThatTakeBothLayoutsNeedNoTranspose() {
    assertThat(
            calls(
                open(
                    dispatcher(scale("k").port("x", COLUMNS).build(SCALING)),
                    graph(SCALE, FLOAT32, 1, 3))))
        .hasSize(1);
    Port both = Port.ANY.in(Layout.ROW_MAJOR, Layout.COLUMN_MAJOR);
    assertThat(
            calls(
                open(
                    dispatcher(scale("k").port("x", both).build(SCALING)),
                    graph(SCALE, FLOAT32, 2, 3))))
        .hasSize(1);
  }

  @Test
  void castsAndTransposesChainWithTheTransposeOnTheNarrowSide() {
    Dispatcher dispatcher =
        dispatcher(scale("k").port(KernelSpec.ANY, WIDE.in(Layout.COLUMN_MAJOR)).build(SCALING));
    Program program = open(dispatcher, graph(SCALE, FLOAT32, 2, 3, 4));
    assertThat(calls(program))
        .containsExactly(
            "transpose(float32[2, 3, 4])",
            "cast{to=float64}(float32[4, 3, 2])",
            "scale{factor=2.0}(float64[2, 3, 4])",
            "cast{to=float32}(float64[4, 3, 2])",
            "transpose(float32[4, 3, 2])");
    int rows = 1000;
    try (Batch batch = program.newBatch(rows)) {
      IntStream.range(0, rows * 24).forEach(index -> batch.input(0).set(index, index));
      batch.submit(rows);
      batch.await();
      assertThat(IntStream.range(0, rows * 24))
          .allMatch(index -> batch.output(0).get(index) == 2 * index);
    }
  }

  @Test
  void eachOfSeveralOutputsIsAdaptedByItself() {
    Operator pair =
        Operator.of(
            Schema.named("pair").inputs("x: float32").outputs("a: float32", "b: int32").build(),
            arguments -> List.of(Shape.of(), Shape.of(2, 2)));
    KernelSpec<?> kernel =
        KernelSpec.of("pair", CpuKernels.CPU, "k")
            .port("b", Port.of(INT64).in(Layout.COLUMN_MAJOR))
            .build(
                request ->
                    context -> {
                      context.output(0).floats().put(0, 9);
                      context.output(1).longs().put(0, new long[] {1, 3, 2, 4});
                    });
    Program program = open(dispatcher(pair, kernel), graph(pair, FLOAT32));
    assertThat(Programs.runRow(program, List.of(Tensor.scalar(FLOAT32, 0))))
        .containsExactly(
            Tensor.scalar(FLOAT32, 9), Tensor.of(new int[] {1, 2, 3, 4}).reshape(Shape.of(2, 2)));
    assertThat(program.plan().explain())
        .contains("-> float32[], int64[2, 2]", "adapted: b as int64, column-major");
  }

  @Test
  void theFewestBytesWinWhateverThePriority() {
    Dispatcher dispatcher =
        dispatcher(
            scale("casts").priority(9).port("x", WIDE).build(SCALING),
            scale("transposes").priority(1).port(KernelSpec.ANY, COLUMNS).build(SCALING));
    Program program = open(dispatcher, graph(SCALE, FLOAT32, 2, 2));
    assertThat(program.kernels()).contains("scale: transposes");
    assertThat(program.plan().explain()).contains("moves more bytes to adapt each row");
    assertThat(row(program, 1, 2, 3, 4)).containsExactly(2, 4, 6, 8);
  }

  @Test
  void adaptingAConstantBeatsAdaptingEveryRowEvenIfItIsLarger() {
    Dispatcher dispatcher =
        dispatcher(SECOND, second("a", COLUMNS, Port.ANY), second("b", Port.ANY, COLUMNS));
    Program program =
        open(dispatcher, graph(TensorType.of(FLOAT32, 2, 2), x -> Call.of(SECOND, x, W)));
    assertThat(program.kernels()).containsExactly("second: b");
    assertThat(program.plan().explain()).contains("adapted: w as float32, column-major (once)");
    assertThat(row(program, 0, 0, 0, 0)).containsExactly(1, 4, 2, 5, 3, 6);
  }

  @Test
  void aConstantIsAdaptedOnceForAllProgramsAndRowShapes() {
    Dispatcher dispatcher = dispatcher(SECOND, second("k", WIDE, WIDE.in(Layout.COLUMN_MAJOR)));
    Graph graph = graph(TensorType.of(FLOAT32, Shape.FREE), x -> Call.of(SECOND, x, W));
    for (int length : new int[] {2, 2, 5}) {
      Program program = dispatcher.open(graph, List.of(Shape.of(length)), DeviceChoice.CPU);
      assertThat(row(program, new double[length])).containsExactly(1, 4, 2, 5, 3, 6);
    }
    List<Tensor> weights =
        requests.stream().map(request -> ((Constant) request.operands().get(1)).tensor()).toList();
    assertThat(weights).hasSize(3).allSatisfy(one -> assertThat(one).isSameAs(weights.get(0)));
    assertThat(weights.get(0).type()).hasToString("float64[2, 3]");
  }

  @Test
  void precisionIsLoweredOnlyWhereTheSettingAllows() {
    Dispatcher dispatcher = dispatcher(scale("single").port("y", Port.of(FLOAT32)).build(SCALING));
    Graph graph = graph(SCALE, FLOAT64, 1);
    assertFails(ErrorCode.NO_KERNEL, () -> open(dispatcher, graph))
        .hasMessageContaining("the precision setting does not allow lowering float64");
    assertThat(row(open(dispatcher, graph, LOWERED), 0.1)).containsExactly(2 * (double) 0.1f);
  }

  @ParameterizedTest
  @CsvSource({"INT64, INT32", "INT32, FLOAT64", "FLOAT32, INT64"})
  void integersAreNeverNarrowedNorSwappedWithFloats(ElementType own, ElementType taken) {
    Dispatcher dispatcher = dispatcher(scale("k").port("x", Port.of(taken)).build(SCALING));
    assertFails(ErrorCode.NO_KERNEL, () -> open(dispatcher, graph(SCALE, own, 1), LOWERED))
        .hasMessageContaining("no cast from " + own + " keeps the meaning");
  }
}
