package dev.rowmajor.spark.execution;

import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.spark.executor.Metrics;
import dev.rowmajor.spark.executor.Placement;
import dev.rowmajor.spark.executor.Window;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/**
 * Takes a partition through windows, in order. For a GPU it keeps a few of them under way, so that
 * packing one overlaps the copying and computing of others. For the CPU there is only ever one.
 */
final class Pipeline<S extends Pipeline.Stage> {
  /** Ends a window early when the columns that wait for its results are wide. */
  static final int MAX_WAITING_BYTES = 16 << 20;

  /** A window, with whatever waits beside it for its results. */
  interface Stage {
    Window window();

    /** Takes the next of the source's rows, at least one. */
    void fill();

    /** The bytes in its copies of the columns that pass through. */
    long waitingBytes();

    /** Whether the source may move on while this stage's rows are still wanted. */
    boolean ownsItsRows();
  }

  /** The partition. */
  interface Source<S> {
    boolean hasRows();

    S newStage();
  }

  private final Source<S> source;
  private final Metrics metrics;
  private final Deque<S> idle = new ArrayDeque<>();
  private final Deque<S> underWay = new ArrayDeque<>();
  private final List<Window> windows = new ArrayList<>();
  private final TaskScope scope = new TaskScope(() -> Window.closeAll(windows));
  private @Nullable S current;

  /** Starts at one and grows with each window, so that a small limit reads little ahead. */
  private int maxUnderWay;

  Pipeline(Source<S> source, Metrics metrics) {
    this.metrics = metrics;
    this.source = source;
  }

  /** Whether there is another stage. Asking ends the life of the one that was last given. */
  boolean hasNext() {
    return scope.use(this::hasStage);
  }

  /** The next stage, with its results. They are on the heap, so they outlast the task. */
  S next() {
    return scope.use(this::nextStage);
  }

  private boolean hasStage() {
    if (current != null) {
      idle.push(current);
      current = null;
    }
    if (!underWay.isEmpty() || source.hasRows()) {
      return true;
    }
    // After a coalesce, a task has more partitions to come, which can use the memory.
    Window.closeAll(windows);
    return false;
  }

  private S nextStage() {
    if (!hasStage()) {
      throw new NoSuchElementException();
    }
    try {
      maxUnderWay++;
      while (underWay.isEmpty() || (canReadAhead() && source.hasRows())) {
        S stage = idle.isEmpty() ? newStage() : idle.pop();
        stage.fill();
        stage.window().submit();
        underWay.add(stage);
      }
      maxUnderWay = underWay.size();
      metrics.holding(bytes(underWay) + bytes(idle));
      S oldest = underWay.remove();
      oldest.window().await();
      current = oldest;
      return oldest;
    } catch (KernelException failure) {
      Placement.escalate(failure);
      throw failure;
    }
  }

  private long bytes(Deque<S> stages) {
    return stages.stream().mapToLong(stage -> stage.window().bytes() + stage.waitingBytes()).sum();
  }

  private S newStage() {
    S stage = source.newStage();
    windows.add(stage.window());
    return stage;
  }

  private boolean canReadAhead() {
    S newest = underWay.getLast();
    return newest.ownsItsRows()
        && underWay.size() < Math.min(maxUnderWay, newest.window().preferredUnderWay());
  }
}
