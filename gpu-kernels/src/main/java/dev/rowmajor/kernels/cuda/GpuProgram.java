package dev.rowmajor.kernels.cuda;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.runtime.Batch;
import dev.rowmajor.kernels.runtime.GpuOptions;
import dev.rowmajor.kernels.runtime.OwnedCache;
import dev.rowmajor.kernels.runtime.Plan;
import dev.rowmajor.kernels.runtime.Planner;
import dev.rowmajor.kernels.runtime.Precision;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.runtime.Programs;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A graph on some GPUs, which take its batches in turn. It loads onto each at that GPU's first
 * batch, and gives up on any that fails it. When none is left, its methods throw.
 */
final class GpuProgram implements Program {
  private record Planned(Narrowing narrowing, Plan<CudaKernel.Factory> plan) {
    static Planned of(Graph graph, Planner planner, Precision precision) {
      Narrowing narrowing = new Narrowing(planner.adapt(graph, CudaKernels.CUDA), precision);
      return new Planned(narrowing, planner.schedule(narrowing.graph(), CudaKernels.CUDA));
    }
  }

  private static final OwnedCache<Graph, Planned> PLANS = new OwnedCache<>();

  /** Enough to reach the bus's speed, and to make a launch's fixed cost vanish. */
  private static final long BATCH_HOST_BYTES = 8 << 20;

  private static final long BATCH_DEVICE_BYTES = 256 << 20;
  private static final int MAX_BATCH_ROWS = 1 << 16;

  private final Graph graph;
  private final Narrowing narrowing;
  private final Plan<CudaKernel.Factory> plan;
  private final double memoryFraction;
  private final List<Gpu> gpus;
  private final List<Gpu> candidates;
  private final Map<Gpu, LoadedProgram> loaded = new HashMap<>();
  private final Cleanup cleanup = new Cleanup();
  private @Nullable KernelException lastFailure;

  GpuProgram(
      List<Gpu> gpus, Graph graph, Planner planner, GpuOptions options, Runnable whenClosed) {
    boolean tensorCores =
        gpus.stream()
            .allMatch(
                gpu ->
                    gpu.toolkit().blas().isPresent()
                        && (options.precision() == Precision.FP16
                            || gpu.card().hasAllTensorFormats()));
    this.graph = graph;
    Precision precision = tensorCores ? options.precision() : Precision.FULL;
    Planned planned =
        PLANS.get(graph, List.of(planner, precision), () -> Planned.of(graph, planner, precision));
    this.narrowing = planned.narrowing();
    this.plan = planned.plan();
    this.memoryFraction = options.memoryFraction();
    this.gpus = List.copyOf(gpus);
    this.candidates = new ArrayList<>(gpus);
    cleanup.add(whenClosed);
  }

  /** Queues a batch's first rows on the GPU that has waited longest for work. */
  Flight start(HostSlots host, int rows) {
    return onSomeGpu(
        gpu -> {
          gpu.takeTurn();
          return gpu.exclusively(() -> loaded.computeIfAbsent(gpu, this::load).start(host, rows));
        });
  }

  private LoadedProgram load(Gpu gpu) {
    long budgetBytes = (long) (memoryFraction * gpu.card().totalBytes());
    LoadedProgram program = new LoadedProgram(gpu, plan, narrowing, budgetBytes);
    cleanup.add(() -> gpu.release(program));
    return program;
  }

  void giveUpOn(Gpu gpu, KernelException failure) {
    candidates.remove(gpu);
    lastFailure = failure;
  }

  private <T> T onSomeGpu(Function<Gpu, T> work) {
    while (true) {
      Gpu gpu =
          candidates.stream()
              .filter(Gpu::inService)
              .min(Comparator.comparingLong(Gpu::lastTurnNanos))
              .orElseThrow(this::noGpuLeft);
      try {
        return work.apply(gpu);
      } catch (KernelException failure) {
        giveUpOn(gpu, failure);
      }
    }
  }

  private KernelException noGpuLeft() {
    if (lastFailure == null) {
      return Gpus.lost(gpus);
    }
    KernelException last =
        new KernelException(lastFailure.code(), lastFailure.detail(), lastFailure);
    return gpus.stream().anyMatch(Gpu::inService)
        ? last
        : new KernelException(
            ErrorCode.DEVICE_LOST, Gpus.lost(gpus).detail() + "; " + last.detail(), last);
  }

  @Override
  public Graph graph() {
    return graph;
  }

  @Override
  public String device() {
    return gpus.stream().map(Gpu::toString).collect(Collectors.joining(", "));
  }

  @Override
  public Plan<?> plan() {
    return plan;
  }

  @Override
  public int preferredRows() {
    long rows =
        Math.min(BATCH_HOST_BYTES / graph().bytesPerRow(), BATCH_DEVICE_BYTES / plan.bytesPerRow());
    // Whole tiles of cuBLAS's kernels.
    return (int)
        Math.max(
            1,
            Math.min(
                Math.min(MAX_BATCH_ROWS, plan.maxRows()), rows < 256 ? rows : rows / 256 * 256));
  }

  /** While one is being packed, each GPU has one to copy and one to compute. */
  @Override
  public int preferredBatches() {
    return 1 + 2 * gpus.size();
  }

  @Override
  public Batch newBatch(int capacityRows) {
    Programs.checkCapacity(plan, capacityRows);
    return new GpuBatch(this, onSomeGpu(gpu -> new HostSlots(gpu, graph, capacityRows)));
  }

  @Override
  public void close() {
    cleanup.close();
  }
}
