package dev.rowmajor.kernels.cpu;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.loop.Mapping;
import dev.rowmajor.kernels.op.MatrixProduct;
import dev.rowmajor.kernels.runtime.Batch;
import dev.rowmajor.kernels.runtime.Gemm;
import dev.rowmajor.kernels.runtime.Plan;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.runtime.Programs;
import java.util.List;

/** A plan's kernels on the CPU. All its memory is on the heap, so closing it is optional. */
final class CpuProgram implements Program {
  /** What a tile's rows may take in all their buffers, so as to stay in a core's own cache. */
  private static final long TILE_BYTES = 256 << 10;

  /** A multiple of every kernel's register tile, and enough rows to repay a pass over weights. */
  private static final int TILE_STEP_ROWS = 120;

  /** Weights of this many values come from far away for each tile. */
  private static final int LARGE_MODEL_VALUES = 1 << 20;

  private static final int LARGE_MODEL_STEP_ROWS = 480;

  private static final long MAX_TILE_BYTES = 16 << 20;
  private static final int MAX_BATCH_ROWS = 4096;
  private static final long BATCH_BYTES = 512 << 10;

  private final CpuDevice device;
  private final Plan<CpuKernel.Factory> plan;
  private final List<CpuKernel> kernels;
  private final int tileRows;
  private final int preferredRows;

  CpuProgram(CpuDevice device, Plan<CpuKernel.Factory> plan) {
    this.device = device;
    this.plan = plan;
    this.kernels = plan.steps().stream().map(step -> create(step, device)).toList();
    long step = device.vectorUnit().isPresent() ? stepRows(plan) : PlainMultiplier.BLOCK_ROWS;
    long inCache = Math.min(MAX_BATCH_ROWS, TILE_BYTES / plan.bytesPerRow());
    long wanted =
        plan.steps().stream()
            .mapToLong(one -> one.request().mapping().tile())
            .filter(tile -> tile != Mapping.AUTO)
            .min()
            .orElse(Math.max(step, inCache / step * step));
    this.tileRows = (int) Math.max(1, Math.min(wanted, MAX_TILE_BYTES / plan.bytesPerRow()));
    long rows = Math.min(MAX_BATCH_ROWS, BATCH_BYTES / plan.graph().bytesPerRow());
    this.preferredRows = (int) Math.min(plan.maxRows(), Math.max(1, rows / tileRows) * tileRows);
  }

  /** The rows that give each layer enough of its own: a sequence has one for each position. */
  private static int stepRows(Plan<?> plan) {
    List<Gemm> layers =
        plan.steps().stream()
            .map(Plan.Step::request)
            .filter(request -> request.head().operator() instanceof MatrixProduct)
            .map(Gemm::of)
            .filter(Gemm::stacked)
            .toList();
    long weights = layers.stream().mapToLong(layer -> (long) layer.depth() * layer.columns()).sum();
    int rows = weights < LARGE_MODEL_VALUES ? TILE_STEP_ROWS : LARGE_MODEL_STEP_ROWS;
    return Math.max(
        1, rows / layers.stream().mapToInt(layer -> Math.max(1, layer.rows())).min().orElse(1));
  }

  private static CpuKernel create(Plan.Step<CpuKernel.Factory> step, CpuDevice device) {
    try {
      return step.kernel().factory().create(step.request());
    } catch (RuntimeException | LinkageError | AssertionError failure) {
      throw step.failure(device, failure);
    }
  }

  @Override
  public Graph graph() {
    return plan.graph();
  }

  @Override
  public String device() {
    return device.toString();
  }

  @Override
  public Plan<?> plan() {
    return plan;
  }

  @Override
  public int preferredRows() {
    return preferredRows;
  }

  @Override
  public int preferredBatches() {
    return 1;
  }

  @Override
  public Batch newBatch(int capacityRows) {
    int tile = Math.min(tileRows, capacityRows);
    Programs.checkCapacity(plan, capacityRows, tile);
    long bytes =
        plan.slots().stream()
            .mapToLong(slot -> slot.bytesPerRow() * slot.rows(capacityRows, tile))
            .sum();
    long limit = Runtime.getRuntime().maxMemory() / 2;
    if (bytes > limit) {
      throw new KernelException(
          ErrorCode.LIMIT_EXCEEDED,
          "%s needs %d bytes for %d rows, but may take only half of the heap, %d"
              .formatted(plan.kernelNames(), bytes, capacityRows, limit));
    }
    return new CpuBatch(device(), plan, kernels, capacityRows, tile);
  }

  @Override
  public void close() {}
}
