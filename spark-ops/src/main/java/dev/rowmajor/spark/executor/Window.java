package dev.rowmajor.spark.executor;

import dev.rowmajor.spark.column.ResultColumn;
import dev.rowmajor.spark.executor.Settings.BadRows;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Consecutive rows that are scored together, for each of some calls: {@link #clear}, add rows until
 * it {@link #isFull}, {@link #submit}, {@link #await}, and read the results until it is cleared
 * again.
 */
public final class Window {
  /** A call, and where the rows have its columns. */
  public record Work(Routine routine, List<BoundReference> columns) implements Serializable {
    /** The layout of the first of some rows that is neither null nor bad. */
    public Optional<Layout> firstLayout(List<InternalRow> rows) {
      Packer packer = new Packer(routine, columns);
      return rows.stream().flatMap(row -> packer.layoutIfGood(row).stream()).findFirst();
    }
  }

  /** The most rows in a window, and the limit to give when the number to come is unknown. */
  public static final int MAX_ROWS = 1 << 18;

  /** Reading the clock costs as much as packing a row, so one row in this many is timed. */
  private static final int TIMING_INTERVAL = 16;

  /** Keeps the rows of a run in cache while one column after another is written into them. */
  private static final int MAX_RUN = 128;

  private final Scorer[] scorers;
  private final Metrics metrics;
  private int size;
  private int singleRows;
  private int lastRun;

  public Window(List<Work> calls, Placement placement, BadRows badRows, Metrics metrics) {
    this.metrics = metrics;
    scorers =
        calls.stream()
            .map(work -> new Scorer(work, placement, badRows, metrics, calls.size()))
            .toArray(Scorer[]::new);
  }

  /** Starts again. No buffer is made for more than {@code rowLimit} rows. */
  public void clear(int rowLimit) {
    size = 0;
    for (Scorer scorer : scorers) {
      scorer.clear(rowLimit);
    }
  }

  public int size() {
    return size;
  }

  public boolean isFull() {
    for (Scorer scorer : scorers) {
      if (scorer.isFull()) {
        return true;
      }
    }
    return size >= MAX_ROWS;
  }

  /** Packs a row, which the caller may then reuse. */
  public void add(InternalRow row) {
    boolean timed = ++singleRows % TIMING_INTERVAL == 0;
    long start = timed ? System.nanoTime() : 0;
    for (Scorer scorer : scorers) {
      scorer.add(row);
    }
    size++;
    if (timed) {
      metrics.packNanos.add((System.nanoTime() - start) * TIMING_INTERVAL);
    }
  }

  /** Packs a batch's rows from {@code from} on, until they end or the window is full. */
  public void addAll(ColumnarBatch batch, int from) {
    for (int row = from; row < batch.numRows() && !isFull(); row += Math.max(1, lastRun)) {
      // Looking ahead only twice as far as last time bounds the checks that a short run wastes.
      int limit = Math.min(batch.numRows() - row, Math.min(2 * lastRun + 1, MAX_RUN));
      lastRun = addRun(batch, row, limit);
      if (lastRun == 0) {
        add(batch.getRow(row));
      }
    }
  }

  private int addRun(ColumnarBatch batch, int from, int limit) {
    int length = limit;
    for (Scorer scorer : scorers) {
      length = scorer.runLength(batch, from, length);
    }
    if (length > 0) {
      long start = System.nanoTime();
      for (Scorer scorer : scorers) {
        scorer.addRun(batch, from, length);
      }
      size += length;
      metrics.packNanos.add(System.nanoTime() - start);
    }
    return length;
  }

  /** How many windows like this one to have under way at once. */
  public int preferredUnderWay() {
    return Arrays.stream(scorers)
        .flatMap(scorer -> scorer.lanes().stream())
        .mapToInt(Lane::preferredBatches)
        .max()
        .orElse(1);
  }

  /** Whether a short batch would waste more than it costs to copy the columns that wait. */
  public boolean repaysFullBatches() {
    return preferredUnderWay() > 1
        || Arrays.stream(scorers)
            .flatMap(scorer -> scorer.lanes().stream())
            .anyMatch(Lane::isHeavy);
  }

  /** About how much memory its lanes take. */
  public long bytes() {
    long bytes = 0;
    for (Scorer scorer : scorers) {
      for (Lane lane : scorer.lanes()) {
        bytes += lane.bytes();
      }
    }
    return bytes;
  }

  /** Starts on the rows. */
  public void submit() {
    for (Scorer scorer : scorers) {
      scorer.lanes().forEach(Lane::submit);
    }
  }

  public void await() {
    for (Scorer scorer : scorers) {
      scorer.await();
    }
  }

  public ResultColumn results(int call) {
    return scorers[call].results();
  }

  /** A view of each call's results, which shows those of every later window too. */
  public ColumnVector[] vectors() {
    return Arrays.stream(scorers).map(s -> s.results().vector()).toArray(ColumnVector[]::new);
  }

  /** Releases all programs and buffers. Using a window again opens new ones. */
  public static void closeAll(List<Window> windows) {
    List<Lane> lanes = new ArrayList<>();
    for (Window window : windows) {
      Arrays.stream(window.scorers).forEach(scorer -> lanes.addAll(scorer.takeLanes()));
    }
    // It goes on after a failure, since the lanes of a failed device still hold memory.
    RuntimeException first = null;
    for (Lane lane : lanes) {
      try {
        lane.close();
      } catch (RuntimeException failure) {
        first = first == null ? failure : first;
      }
    }
    if (first != null) {
      throw first;
    }
  }
}
