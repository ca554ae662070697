package dev.rowmajor.spark.executor;

import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.runtime.Batch;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.tensor.HostBuffer;
import dev.rowmajor.kernels.tensor.TensorType;
import dev.rowmajor.spark.column.ResultColumn;
import dev.rowmajor.spark.column.TensorVector;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** A program for one set of row shapes, and the batch that takes such rows through it. */
final class Lane implements AutoCloseable {
  private static final int GROWTH = 8;

  /** About how many rows have intermediates on the heap at once. */
  private static final int TILE_ROWS = 128;

  /** About what a program, its plan and its views take, however few its rows. */
  private static final int OWN_BYTES = 16 << 10;

  /** With fewer rows, a full lane would end each window almost as soon as it began. */
  private static final int MIN_SHARE = 32;

  /** From about 5 microseconds a row, a pass over the weights for a few rows is a real loss. */
  private static final double HEAVY_OPERATIONS = 4e5;

  private final Program program;
  private final boolean heavy;
  private final int[] valuesPerRow;
  private final long bytesPerRow;
  private final long workBytesPerRow;
  private final Set<String> devicesSeen = new HashSet<>();
  private Batch batch;

  /** Where results are read: on the heap, so that no reader can outlive a GPU's pinned memory. */
  private HostBuffer[] results;

  private TensorVector[] outputs;
  private int rowCount;

  /** Takes over a program, as one of {@code laneCount} lanes, for up to {@code rowLimit} rows. */
  Lane(Program program, int rowLimit, int laneCount) {
    this.program = program;
    this.heavy = program.graph().operationsPerRow() >= HEAVY_OPERATIONS;
    this.bytesPerRow = program.graph().bytesPerRow();
    this.workBytesPerRow = Math.max(0, program.plan().bytesPerRow() - bytesPerRow);
    try {
      batch = program.newBatch(usefulRows(rowLimit, laneCount));
    } catch (RuntimeException | Error failure) {
      program.close();
      throw failure;
    }
    boolean ready = false;
    try {
      viewOutputs();
      ready = true;
    } finally {
      if (!ready) {
        close();
      }
    }
    valuesPerRow =
        program.graph().inputs().stream().mapToInt(input -> input.type().shape().size()).toArray();
  }

  HostBuffer input(int index) {
    return batch.input(index);
  }

  int valuesPerRow(int input) {
    return valuesPerRow[input];
  }

  int rowCount() {
    return rowCount;
  }

  boolean isHeavy() {
    return heavy;
  }

  int preferredBatches() {
    return program.preferredBatches();
  }

  /** About how much memory its batch takes. */
  long bytes() {
    int rows = batch.capacityRows();
    return OWN_BYTES + bytesPerRow * rows + workBytesPerRow * Math.min(rows, TILE_ROWS);
  }

  int room() {
    return batch.capacityRows() - rowCount;
  }

  /**
   * Accepts the rows that were just packed, and tells {@code column} where their results will be.
   */
  void commit(int rows, ResultColumn column) {
    column.add(outputs, rowCount, rows);
    rowCount += rows;
  }

  void submit() {
    if (rowCount > 0) {
      batch.submit(rowCount);
    }
  }

  /** Waits for the rows, and gives the faults of those that failed a check, by position. */
  Map<Integer, Supplier<KernelException>> await(Metrics metrics) {
    if (rowCount == 0) {
      return Map.of();
    }
    Batch.Report report = batch.await();
    for (int index = 0; index < results.length; index++) {
      HostBuffer values = batch.output(index);
      if (!values.isOnHeap()) {
        values.copyTo(0, results[index], 0, rowCount * outputType(index).shape().size());
      }
    }
    if (devicesSeen.add(report.device())) {
      metrics.ran(report.device(), program.kernels());
    }
    int scored = rowCount - report.faults().size();
    metrics.rowsScored.add(scored);
    metrics.rowsOnGpu.add(report.onGpu() ? scored : 0);
    metrics.copyNanos.add(report.copyNanos());
    metrics.computeNanos.add(report.computeNanos());
    metrics.timed(report.kernelNanos());
    return report.faults();
  }

  void discard(Set<Integer> positions, ResultColumn column) {
    column.discard(outputs, positions);
  }

  /** Forgets the rows and their results. A lane that was full grows. */
  void clear(int rowLimit, int laneCount) {
    int useful = usefulRows(rowLimit, laneCount);
    if (room() == 0 && rowCount < useful) {
      Batch outgrown = batch;
      batch = program.newBatch((int) Math.min(useful, (long) GROWTH * rowCount));
      outgrown.close();
      viewOutputs();
    }
    rowCount = 0;
  }

  @Override
  public void close() {
    try (program) {
      batch.close();
    }
  }

  /** Lanes share out one batch's worth of memory, since rows of many shapes fill none of them. */
  private int usefulRows(int rowLimit, int laneCount) {
    int preferred = program.preferredRows();
    return Math.min(rowLimit, Math.max(Math.min(preferred, MIN_SHARE), preferred / laneCount));
  }

  private void viewOutputs() {
    results = new HostBuffer[program.graph().outputs().size()];
    outputs = new TensorVector[results.length];
    for (int index = 0; index < results.length; index++) {
      HostBuffer values = batch.output(index);
      results[index] =
          values.isOnHeap() ? values : HostBuffer.allocate(values.element(), values.size());
      outputs[index] = new TensorVector(outputType(index), results[index]);
    }
  }

  private TensorType outputType(int index) {
    return program.graph().outputs().get(index).value().type();
  }
}
