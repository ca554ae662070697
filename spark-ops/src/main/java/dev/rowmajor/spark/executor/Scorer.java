package dev.rowmajor.spark.executor;

import dev.rowmajor.kernels.Dispatcher;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.spark.column.ResultColumn;
import dev.rowmajor.spark.executor.Settings.BadRows;
import java.nio.IntBuffer;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Scores one call in one task. It sorts rows into lanes by shape, and sets bad rows aside. */
final class Scorer {
  /** Enough for every length of a ragged column, as long as their buffers stay within the bytes. */
  private static final int MAX_LANES = 1024;

  /** For all the calls of a window together. */
  private static final long MAX_LANE_BYTES = 32 << 20;

  /** The first size of a lane. It is small, since a limit may want few rows or a shape be rare. */
  private static final int CAUTIOUS_ROWS = 256;

  private final Routine routine;
  private final Packer packer;
  private final ResultColumn results;
  private final Placement placement;
  private final BadRows badRows;
  private final Metrics metrics;
  private long maxBytes;

  /**
   * By their rows' lengths. In order of use, so the first is the one to close when there are too
   * many.
   */
  private final Map<IntBuffer, Lane> lanes = new LinkedHashMap<>(16, 0.75f, true);

  /** The lane for the shapes that the packer last measured. */
  private @Nullable Lane current;

  private int busyLanes;
  private long busyBytes;
  private int rowLimit;

  Scorer(Window.Work work, Placement placement, BadRows badRows, Metrics metrics, int callCount) {
    this.maxBytes = MAX_LANE_BYTES / callCount;
    this.routine = work.routine();
    this.packer = new Packer(routine, work.columns());
    this.results = new ResultColumn(routine.resultType());
    this.placement = placement;
    this.badRows = badRows;
    this.metrics = metrics;
  }

  ResultColumn results() {
    return results;
  }

  Collection<Lane> lanes() {
    return lanes.values();
  }

  void clear(int newRowLimit) {
    rowLimit = newRowLimit;
    busyLanes = 0;
    busyBytes = 0;
    results.clear();
    lanes.values().forEach(lane -> lane.clear(newRowLimit, lanes.size()));
  }

  /** Whether some row might find no place. Ask after each addition. */
  boolean isFull() {
    return busyLanes == MAX_LANES
        || busyBytes > maxBytes
        || (current != null && current.room() == 0);
  }

  void add(InternalRow row) {
    if (packer.hasNull(row)) {
      results.addNull();
      return;
    }
    try {
      if (packer.measure(row) || current == null) {
        current = laneForMeasuredRow();
      }
      packer.pack(row, current);
      commit(current, 1);
    } catch (KernelException failure) {
      current = null;
      if (failure.code() != ErrorCode.BAD_ROW || badRows == BadRows.FAIL) {
        throw failure;
      }
      metrics.badRows.add(1);
      results.addNull();
    }
  }

  /** Waits for every lane, and treats the rows that failed a check as bad. */
  void await() {
    for (Lane lane : lanes()) {
      Map<Integer, Supplier<KernelException>> faults = lane.await(metrics);
      if (!faults.isEmpty()) {
        if (badRows == BadRows.FAIL) {
          throw packer.badRow(faults.values().iterator().next().get());
        }
        metrics.badRows.add(faults.size());
        lane.discard(faults.keySet(), results);
      }
    }
  }

  /** How many rows from {@code from} on, up to {@code limit}, {@link #addRun} can take. */
  int runLength(ColumnarBatch batch, int from, int limit) {
    return current == null ? 0 : packer.runLength(batch, from, Math.min(limit, current.room()));
  }

  void addRun(ColumnarBatch batch, int from, int rowCount) {
    Lane lane = Objects.requireNonNull(current);
    packer.packRun(batch, from, rowCount, lane);
    commit(lane, rowCount);
  }

  private void commit(Lane lane, int rowCount) {
    if (lane.rowCount() == 0) {
      busyLanes++;
      busyBytes += lane.bytes();
      // However wide the rows are, a few shapes can take turns in one window.
      maxBytes = Math.max(maxBytes, 4 * lane.bytes());
    }
    lane.commit(rowCount, results);
  }

  private Lane laneForMeasuredRow() {
    IntBuffer lengths = packer.lengths();
    Lane lane = lanes.get(lengths);
    if (lane == null) {
      Layout layout = packer.layout();
      closeIdleLanesOverTheLimits();
      Program program =
          Dispatcher.shared().open(layout.graph(routine), layout.shapes(), placement.options());

      lane = new Lane(program, Math.min(rowLimit, CAUTIOUS_ROWS), lanes.size() + 1);
      lanes.put(lengths, lane);
    }
    return lane;
  }

  private void closeIdleLanesOverTheLimits() {
    long bytes = lanes().stream().mapToLong(Lane::bytes).sum();
    for (Iterator<Lane> oldest = lanes().iterator();
        oldest.hasNext() && (lanes.size() == MAX_LANES || bytes > maxBytes); ) {
      Lane lane = oldest.next();
      if (lane.rowCount() == 0) {
        bytes -= lane.bytes();
        oldest.remove();
        lane.close();
      }
    }
  }

  /** Gives up the lanes, for the caller to close. */
  List<Lane> takeLanes() {
    current = null;
    List<Lane> open = List.copyOf(lanes());
    lanes.clear();
    return open;
  }
}
