package dev.rowmajor.kernels.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.cpu.CpuDevice;
import dev.rowmajor.kernels.cpu.CpuKernels;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.registry.KernelRegistry;
import dev.rowmajor.kernels.runtime.FallbackProgram;
import dev.rowmajor.kernels.runtime.GpuOptions;
import dev.rowmajor.kernels.runtime.Planner;
import dev.rowmajor.kernels.runtime.Precision;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.testing.Simulator;
import dev.rowmajor.kernels.testing.TestGpu;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Fresh GPU state for a test, after which nothing may have been misused or leaked. */
final class GpuRig implements BeforeEachCallback, AfterEachCallback {
  static final int SIMULATED_DEVICES = 3;

  final Gpus gpus = new Gpus();
  private Optional<Simulator> simulator = Optional.empty();
  private long leakedBefore;
  private boolean lostADevice;

  /** The options for a task that was assigned these GPUs. */
  static GpuOptions on(String... addresses) {
    return GpuOptions.DEFAULT.with(new GpuOptions.Access.Assigned(List.of(addresses)));
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    simulator = TestGpu.start();
    simulator.ifPresent(
        machine -> {
          machine.setDeviceCount(SIMULATED_DEVICES);
          leakedBefore = machine.liveResources();
        });
  }

  @Override
  public void afterEach(ExtensionContext context) {
    gpus.releaseIdle();
    simulator.ifPresent(
        machine -> {
          machine.clearInjections();
          machine.setMemoryBytes(0, Simulator.DEFAULT_MEMORY_BYTES);
          assertThat(machine.takeViolations()).isEmpty();
          if (!lostADevice) {
            assertThat(machine.liveResources()).as("live resources").isEqualTo(leakedBefore);
          }
        });
  }

  Simulator simulator() {
    return simulator.orElseThrow();
  }

  void ifSimulated(Consumer<Simulator> setUp) {
    simulator.ifPresent(setUp);
  }

  /** Raises a fatal error at a device's next computation. What is on it then cannot be freed. */
  void breakDevice(int device) {
    lostADevice = true;
    simulator().failComputation(device, 1);
  }

  /** The options for the first GPU, with a budget of this many bytes. */
  GpuOptions withBudget(long bytes) {
    gpus.select(on("0"));
    return new GpuOptions(
        on("0").access(), Precision.FULL, 1.0 * bytes / Card.visible().get(0).totalBytes());
  }

  Program open(Graph graph) {
    return open(graph, on("0"));
  }

  Program open(Graph graph, GpuOptions options) {
    return gpus.select(options).open(graph, Planner.of(new KernelRegistry(gpus.kernels())));
  }

  /** A program that moves to the CPU when the GPUs fail it, as under {@code auto}. */
  Program openWithFallback(Graph graph, GpuOptions options) {
    CpuDevice cpu = new CpuDevice(Optional.empty());
    return new FallbackProgram(
        open(graph, options),
        failure -> cpu.open(graph, Planner.of(new KernelRegistry(CpuKernels.specs(cpu)))));
  }
}
