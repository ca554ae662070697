package dev.rowmajor.kernels;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowmajor.kernels.cpu.CpuKernel;
import dev.rowmajor.kernels.cpu.CpuKernels;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Schema;
import dev.rowmajor.kernels.registry.KernelBuilder;
import dev.rowmajor.kernels.registry.KernelSpec;
import dev.rowmajor.kernels.registry.Wishes;
import dev.rowmajor.kernels.runtime.DeviceProvider;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.runtime.Programs;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.HostBuffer;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.List;
import java.util.function.Function;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** A user's operator, kernels and plugin, for the tests of the registry. */
final class Fakes {
  /** Multiplies by {@code factor}. It has no definition, so only a test's kernels can run it. */
  static final Operator SCALE =
      Operator.of(
          Schema.named("scale")
              .type("T: number")
              .inputs("x: T")
              .outputs("y: T")
              .attribute("factor: float = 2")
              .build(),
          arguments -> List.of(arguments.shape(0)));

  static final CpuKernel.Factory SCALING =
      request ->
          context -> {
            HostBuffer y = context.output(0);
            for (int index = 0; index < y.size(); index++) {
              y.set(index, context.input(0).get(index) * context.attributes().number("factor"));
            }
          };

  record Bundle(List<Operator> operators, List<KernelSpec<?>> kernels, List<DeviceProvider> devices)
      implements Plugin {}

  private Fakes() {}

  static KernelBuilder<CpuKernel.Factory> scale(String engine) {
    return KernelSpec.of("scale", CpuKernels.CPU, engine);
  }

  /** A dispatcher that has {@link #SCALE}. */
  static Dispatcher dispatcher(KernelSpec<?>... kernels) {
    return dispatcher(SCALE, kernels);
  }

  static Dispatcher dispatcher(Operator operator, KernelSpec<?>... kernels) {
    return Dispatcher.with(List.of(new Bundle(List.of(operator), List.of(kernels), List.of())));
  }

  static Graph graph(Operator operator, ElementType element, int... dims) {
    return graph(TensorType.of(element, dims), x -> Call.of(operator, x));
  }

  static Graph graph(TensorType type, Function<Value, Call> body) {
    Input x = new Input("x", type);
    return new Graph(List.of(x), body.apply(x).outputs());
  }

  static List<Shape> shapes(Graph graph) {
    return graph.inputs().stream().map(input -> input.type().shape()).toList();
  }

  static Program open(Dispatcher dispatcher, Graph graph) {
    return open(dispatcher, graph, Wishes.NONE);
  }

  static Program open(Dispatcher dispatcher, Graph graph, Wishes wishes) {
    return open(dispatcher, graph, RunOptions.on(DeviceChoice.CPU).with(wishes));
  }

  static Program open(Dispatcher dispatcher, Graph graph, RunOptions options) {
    return dispatcher.open(graph, shapes(graph), options);
  }

  /** The first output for one row of a program with one input. */
  static double[] row(Program program, double... values) {
    TensorType type = program.graph().inputs().get(0).type();
    Tensor input = Tensor.of(values).cast(type.element()).reshape(type.shape());
    return Programs.runRow(program, List.of(input)).get(0).toDoubles();
  }

  static AbstractThrowableAssert<?, ? extends Throwable> assertFails(
      ErrorCode code, ThrowingCallable action) {
    return assertThatThrownBy(action)
        .isInstanceOf(KernelException.class)
        .hasMessageStartingWith("[" + code + "]");
  }
}
