package dev.rowmajor.kernels;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.rowmajor.kernels.cpu.CpuDevice;
import dev.rowmajor.kernels.cpu.CpuKernels;
import dev.rowmajor.kernels.cuda.CudaKernels;
import dev.rowmajor.kernels.cuda.Gpus;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.registry.DeviceType;
import dev.rowmajor.kernels.registry.Wishes;
import dev.rowmajor.kernels.runtime.CheckedProgram;
import dev.rowmajor.kernels.runtime.Device;
import dev.rowmajor.kernels.runtime.DeviceProvider;
import dev.rowmajor.kernels.runtime.FallbackProgram;
import dev.rowmajor.kernels.runtime.Planner;
import dev.rowmajor.kernels.runtime.Precision;
import dev.rowmajor.kernels.runtime.Program;
import java.util.Locale;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** The choice of a device for one graph, with the reason whenever it is not a GPU. */
final class Opening {
  /**
   * The arithmetic that a byte's trip to a GPU must save. In a Spark job on 16 cores and an H100,
   * the CPU is level with the GPU at 32 operations a byte, and behind it at 160.
   */
  private static final double MIN_OPERATIONS_PER_BYTE = 40;

  private static final int MAX_REMEMBERED_REASONS = 256;
  private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
  private static final Cache<String, Level> REASONS_GIVEN =
      Caffeine.newBuilder().maximumSize(MAX_REMEMBERED_REASONS).build();

  private final CpuDevice cpu;
  private final Gpus gpus;
  private final Catalog catalog;
  private final Prepared prepared;
  private final Graph graph;
  private final RunOptions options;
  private final Planner planner;
  private String notes = "";
  private String whyNotGpu = "";

  Opening(
      CpuDevice cpu,
      Gpus gpus,
      Catalog catalog,
      Prepared prepared,
      Graph graph,
      RunOptions options) {
    this.cpu = cpu;
    this.gpus = gpus;
    this.catalog = catalog;
    this.prepared = prepared;
    this.graph = graph;
    this.options = options;
    Wishes wishes =
        options.wishes().withLowerPrecision(options.gpu().precision() != Precision.FULL);
    this.planner = new Planner(catalog.registry(), wishes, prepared.folder, options.profiled());
  }

  Program open() {
    DeviceChoice choice = options.device();
    if (choice.equals(DeviceChoice.AUTO)) {
      return openWhereItPays();
    } else if (choice.equals(DeviceChoice.GPU)) {
      return onGpu();
    }
    whyNotGpu =
        options.wishes().maxRows() == 1
            ? "single rows never repay the trip"
            : "the device is set to " + choice;
    if (choice.equals(DeviceChoice.CPU)) {
      return on(cpu, CpuKernels.CPU);
    }
    DeviceProvider provider = catalog.devices().get(choice.name());
    if (provider == null) {
      throw new KernelException(
          ErrorCode.NO_DEVICE,
          "there is no type of device '%s'; plugins have %s"
              .formatted(choice, catalog.devices().keySet()));
    }
    return on(provider.device(), provider.type());
  }

  String explain() {
    try (Program program = open()) {
      return "device: %s\n%s%s%s"
          .formatted(
              program.device(),
              whyNotGpu.isEmpty() ? "" : "not on a GPU: " + whyNotGpu + "\n",
              notes,
              program.plan().explain());
    }
  }

  private Program openWhereItPays() {
    double operationsPerByte = graph.operationsPerRow() / graph.bytesPerRow();
    if (operationsPerByte >= MIN_OPERATIONS_PER_BYTE) {
      try {
        return new FallbackProgram(onGpu(), this::insteadOfGpu);
      } catch (KernelException unusable) {
        return insteadOfGpu(unusable);
      }
    }
    String reason =
        String.format(
            Locale.ROOT,
            "a trip to a GPU pays from %.0f operations for each byte of a row, and this has %.0f",
            MIN_OPERATIONS_PER_BYTE,
            Math.floor(operationsPerByte));
    try {
      return onCpu(Level.INFO, reason, reason);
    } catch (KernelException failure) {
      if (failure.code() != ErrorCode.NO_KERNEL) {
        throw failure;
      }
      try {
        return onGpu();
      } catch (KernelException unusable) {
        throw neither(failure, unusable);
      }
    }
  }

  private Program insteadOfGpu(KernelException unusable) {
    try {
      return onCpu(Level.WARN, unusable.code().name(), unusable.detail());
    } catch (KernelException failure) {
      throw failure.code() == ErrorCode.NO_KERNEL ? neither(failure, unusable) : failure;
    }
  }

  private static KernelException neither(KernelException onCpu, KernelException onGpu) {
    return new KernelException(
        onCpu.code(), onCpu.detail() + ". On a GPU: " + onGpu.detail(), onGpu);
  }

  /** Gives each kind of reason once, since every task of a query has the same one. */
  private Program onCpu(Level level, String kind, String reason) {
    Program program = on(cpu, CpuKernels.CPU);
    whyNotGpu = reason;
    if (REASONS_GIVEN.asMap().putIfAbsent(kind, level) == null) {
      LOG.atLevel(level).log("Scoring on the CPU: {}", reason);
    }
    return program;
  }

  private Program onGpu() {
    return on(gpus.select(options.gpu()), CudaKernels.CUDA);
  }

  private Program on(Device device, DeviceType<?> type) {
    Prepared.Expanded expanded = prepared.expand(graph, type, planner.wishes());
    notes = expanded.notes();
    return new CheckedProgram(
        device.open(expanded.checked().graph(), planner), graph, expanded.checked());
  }
}
