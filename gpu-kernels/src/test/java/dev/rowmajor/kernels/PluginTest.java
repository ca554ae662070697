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

import dev.rowmajor.kernels.cpu.CpuKernels;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.lang.Comprehension;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.registry.DeviceType;
import dev.rowmajor.kernels.registry.KernelSpec;
import dev.rowmajor.kernels.registry.Port;
import dev.rowmajor.kernels.registry.Wishes;
import dev.rowmajor.kernels.runtime.GpuOptions;
import dev.rowmajor.kernels.runtime.Program;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Finding plugins, and what they may add. */
public class PluginTest {
  private static final Comprehension TWICE =
      Comprehension.of("def twice(float(N) X) -> (Y) { Y(n) = X(n) + X(n) }");

  @TempDir Path folder;

  /** Found only where a test's class loader names it. */
  public static final class First implements Plugin {
    @Override
    public List<Operator> operators() {
      return List.of(SCALE);
    }
  }

  /** Has the same operator as {@link First}. */
  public static final class Second implements Plugin {
    @Override
    public List<Operator> operators() {
      return List.of(SCALE);
    }
  }

  private Dispatcher discover(String... classes) throws IOException {
    Path services = Files.createDirectories(folder.resolve("META-INF/services"));
    Files.write(services.resolve(Plugin.class.getName()), List.of(classes));
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {folder.toUri().toURL()}, before)) {
      thread.setContextClassLoader(loader);
      return Dispatcher.shared();
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  @Test
  void theContextClassLoaderDecidesWhichPluginsAThreadHas() throws IOException {
    assertThat(Dispatcher.shared().catalog().findOperator("scale")).isEmpty();
    Dispatcher found = discover(First.class.getName());
    assertThat(found.catalog().source(SCALE)).startsWith(First.class.getName() + " in file:");
    assertThat(discover(First.class.getName())).isSameAs(found);
    assertFails(ErrorCode.INVALID_ARGUMENT, () -> Dispatcher.shared().catalog().operator("scale"))
        .hasMessageContainingAll("no operator 'scale'", "dense", "plugin's jar");
  }

  @Test
  void aPluginThatCannotBeLoadedIsNamed() {
    assertFails(ErrorCode.INVALID_PLUGIN, () -> discover("com.example.Missing"))
        .hasMessageContaining("com.example.Missing");
  }

  @Test
  void aDuplicateNamesBothSources() {
    assertFails(
            ErrorCode.INVALID_PLUGIN, () -> discover(First.class.getName(), Second.class.getName()))
        .hasMessageContainingAll(
            "PluginTest$Second in file:",
            "the operator scale is already registered by " + First.class.getName());
    assertFails(ErrorCode.INVALID_PLUGIN, () -> dispatcher(Operators.RELU))
        .hasMessageContainingAll(
            "Fakes$Bundle", "the operator relu is already registered by Rowmajor");
    assertFails(
            ErrorCode.INVALID_PLUGIN,
            () ->
                dispatcher(KernelSpec.of("dense", CpuKernels.CPU, "plain-product").build(SCALING)))
        .hasMessageContainingAll(
            "Fakes$Bundle", "kernel dense/cpu/plain-product is already registered by Rowmajor");
    Plugin abacus = new Fakes.Bundle(List.of(), List.of(), List.of(new Abacus()));
    assertFails(ErrorCode.INVALID_PLUGIN, () -> Dispatcher.with(List.of(abacus, abacus)))
        .hasMessageContaining("device type abacus is already registered");
  }

  @Test
  void aKernelMustNameWhatExists() {
    Map.of(
            "no operator scael", KernelSpec.of("scael", CpuKernels.CPU, "k").build(SCALING),
            "no device type abacus", KernelSpec.of("scale", Abacus.TYPE, "k").build(x -> x),
            "no device type cpu",
                KernelSpec.of("scale", new DeviceType<>("cpu", String.class), "k").build(""),
            "no input or output z", scale("k").port("z", Port.ANY).build(SCALING))
        .forEach(
            (problem, kernel) ->
                assertFails(ErrorCode.INVALID_PLUGIN, () -> dispatcher(kernel))
                    .hasMessageContainingAll("Fakes$Bundle", problem));
  }

  @Test
  void aPluginsDeviceRunsItsOwnKernelsWhenChosenByName() {
    KernelSpec<?> beads = KernelSpec.of("scale", Abacus.TYPE, "beads").build(x -> 2 * x);
    Dispatcher dispatcher =
        Dispatcher.with(
            List.of(new Fakes.Bundle(List.of(SCALE), List.of(beads), List.of(new Abacus()))));
    RunOptions options = RunOptions.on(new DeviceChoice("abacus"));
    Program program = open(dispatcher, graph(SCALE, FLOAT64, 2), options);
    assertThat(program.device()).isEqualTo("abacus 0");
    assertThat(program.kernels()).containsExactly("scale: beads");
    assertThat(row(program, 1, 2)).containsExactly(2, 4);
    assertThat(dispatcher.devices(new GpuOptions.Access.Denied("not here")))
        .map(device -> device.type() + " " + device.problem().orElse("works"))
        .containsExactly("cpu works", "cuda not here", "abacus works");
    assertFails(
            ErrorCode.NO_KERNEL, () -> open(dispatcher, graph(Operators.RELU, FLOAT64, 2), options))
        .hasMessageContainingAll("no abacus kernel takes relu", "plain-loop is for cpu");
  }

  /** Its answer is wrong, so that a test can tell that it ran. */
  private static Dispatcher withKernelForTwice() {
    return dispatcher(
        TWICE,
        KernelSpec.of("twice", CpuKernels.CPU, "tuned")
            .port("X", Port.ANY.length(0, 1, 1))
            .build(request -> context -> context.output(0).set(0, 42)));
  }

  @Test
  void aKernelTakesTheCallsOfAComprehensionThatItAcceptsAndTheRestAreCompiled() {
    Dispatcher dispatcher = withKernelForTwice();
    assertThat(row(open(dispatcher, graph(TWICE, FLOAT32, 1)), 1)).containsExactly(42);
    Graph longer = graph(TWICE, FLOAT32, 2);
    assertThat(row(open(dispatcher, longer), 1, 2)).containsExactly(2, 4);
    assertThat(dispatcher.explain(longer, Fakes.shapes(longer), RunOptions.on(DeviceChoice.CPU)))
        .containsPattern(
            "twice is compiled from its definition: tuned needs X with 1 along axis 0, not \\[2]");
  }

  @Test
  void aPinnedKernelOfAComprehensionFailsWhereItCannotRun() {
    assertFails(
            ErrorCode.NO_KERNEL,
            () ->
                open(
                    withKernelForTwice(),
                    graph(TWICE, FLOAT32, 2),
                    Wishes.NONE.pinning("twice", "tuned")))
        .hasMessageContaining("needs X with 1 along axis 0");
  }

  @Test
  void aDefinitionOfTheSameNameDoesNotGetThatKernel() {
    Operator other = Comprehension.of("def twice(float(N) X) -> (Y) { Y(n) = X(n) * X(n) }");
    assertThat(row(open(withKernelForTwice(), graph(other, FLOAT32, 1)), 3)).containsExactly(9);
  }
}
