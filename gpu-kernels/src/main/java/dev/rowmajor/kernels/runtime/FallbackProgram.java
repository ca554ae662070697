package dev.rowmajor.kernels.runtime;

import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.Graph;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs on one program until that fails, and from then on, the failed batch included, on another.
 * Callers keep the buffers that they were given.
 */
public final class FallbackProgram implements Program {
  private final Program preferred;
  private final Function<KernelException, Program> opener;
  private @Nullable Program fallback;

  /**
   * Takes over a program; {@code opener} opens the other, for the same graph, given the failure.
   */
  public FallbackProgram(Program preferred, Function<KernelException, Program> opener) {
    this.preferred = preferred;
    this.opener = opener;
  }

  private Program current() {
    return fallback == null ? preferred : fallback;
  }

  private Program fallBack(KernelException failure) {
    if (fallback == null) {
      fallback = opener.apply(failure);
    }
    return fallback;
  }

  @Override
  public Graph graph() {
    return preferred.graph();
  }

  @Override
  public String device() {
    return current().device();
  }

  @Override
  public Plan<?> plan() {
    return current().plan();
  }

  @Override
  public int preferredRows() {
    return current().preferredRows();
  }

  @Override
  public int preferredBatches() {
    return current().preferredBatches();
  }

  @Override
  public Batch newBatch(int capacityRows) {
    try {
      return fallback == null
          ? new Guarded(preferred.newBatch(capacityRows))
          : fallback.newBatch(capacityRows);
    } catch (KernelException failure) {
      return fallBack(failure).newBatch(capacityRows);
    }
  }

  @Override
  public void close() {
    try (preferred) {
      if (fallback != null) {
        fallback.close();
      }
    }
  }

  /** A batch of the preferred program, whose rows are copied to the other when they must be. */
  private final class Guarded extends ForwardingBatch {
    private @Nullable Batch spare;
    private boolean inFlight;
    private int rows;

    Guarded(Batch batch) {
      super(batch);
    }

    @Override
    public void submit(int rowCount) {
      rows = rowCount;
      if (fallback == null) {
        try {
          batch.submit(rowCount);
          inFlight = true;
        } catch (KernelException failure) {
          fallBack(failure);
        }
      }
    }

    @Override
    public Report await() {
      if (inFlight) {
        inFlight = false;
        try {
          return batch.await();
        } catch (KernelException failure) {
          fallBack(failure);
        }
      }
      return runOnFallback();
    }

    private Report runOnFallback() {
      if (spare == null) {
        spare = current().newBatch(capacityRows());
      }
      for (int index = 0; index < graph().inputs().size(); index++) {
        int size = graph().inputs().get(index).type().shape().size();
        input(index).copyTo(0, spare.input(index), 0, rows * size);
      }
      spare.submit(rows);
      Report report = spare.await();
      for (int index = 0; index < graph().outputs().size(); index++) {
        int size = graph().outputs().get(index).value().type().shape().size();
        spare.output(index).copyTo(0, output(index), 0, rows * size);
      }
      return report;
    }

    @Override
    public void close() {
      try (batch) {
        if (spare != null) {
          spare.close();
        }
      }
    }
  }
}
