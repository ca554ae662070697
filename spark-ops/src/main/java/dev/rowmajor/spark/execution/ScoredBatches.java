package dev.rowmajor.spark.execution;

import dev.rowmajor.spark.column.ColumnBuffer;
import dev.rowmajor.spark.column.PageVector;
import dev.rowmajor.spark.column.SliceVector;
import dev.rowmajor.spark.executor.Window;
import java.util.Iterator;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Scores a partition of column batches. Like the input's, an output batch is valid until the next
 * call here. For light work it is part of one input batch, and made only of views. For heavy work
 * or a GPU, input batches are coalesced, so the columns that pass through are copied.
 */
final class ScoredBatches implements Iterator<ColumnarBatch>, Pipeline.Source<ScoredBatches.Stage> {
  private final scala.collection.Iterator<ColumnarBatch> input;
  private final Assignment assignment;
  private final Pipeline<Stage> pipeline;
  private ColumnarBatch batch = new ColumnarBatch(new ColumnVector[0]);
  private int batchRows;
  private int nextRow;

  /** Set for good once a window turns out to repay it. */
  private boolean coalescing;

  ScoredBatches(scala.collection.Iterator<ColumnarBatch> input, Assignment assignment) {
    this.input = input;
    this.assignment = assignment;
    pipeline = new Pipeline<>(this, assignment.metrics());
  }

  @Override
  public boolean hasNext() {
    return pipeline.hasNext();
  }

  @Override
  public ColumnarBatch next() {
    Stage stage = pipeline.next();
    return new ColumnarBatch(
        Stream.concat(Stream.of(stage.passing), Stream.of(stage.window.vectors()))
            .toArray(ColumnVector[]::new),
        stage.window.size());
  }

  @Override
  public boolean hasRows() {
    while (nextRow == batchRows) {
      if (!input.hasNext()) {
        return false;
      }
      batch = input.next();
      batchRows = batch.numRows();
      if (IntStream.range(0, batch.numCols())
          .mapToObj(batch::column)
          .anyMatch(PageVector::underlies)) {
        assignment.metrics().readFromPages(batchRows);
      }
      nextRow = 0;
    }
    return true;
  }

  @Override
  public Stage newStage() {
    return new Stage();
  }

  final class Stage implements Pipeline.Stage {
    private final Window window = assignment.openWindow();
    private final Optional<ColumnBuffer> buffer =
        ColumnBuffer.of(assignment.kept().stream().map(BoundReference::dataType).toList());
    private ColumnVector[] passing = {};

    @Override
    public Window window() {
      return window;
    }

    @Override
    public void fill() {
      window.clear(Window.MAX_ROWS);
      ColumnarBatch part = takeRows();
      coalescing |= window.repaysFullBatches() && buffer.isPresent();
      if (coalescing) {
        coalesce(part, buffer.orElseThrow());
      }
    }

    private void coalesce(ColumnarBatch first, ColumnBuffer copies) {
      copies.clear();
      copies.addAll(first);
      while (!window.isFull() && copies.sizeBytes() < Pipeline.MAX_WAITING_BYTES && hasRows()) {
        copies.addAll(takeRows());
      }
      passing = copies.vectors();
    }

    /** Packs what fits of the input batch, and gives views of those rows' other columns. */
    private ColumnarBatch takeRows() {
      int from = nextRow;
      int before = window.size();
      window.addAll(batch, from);
      int count = window.size() - before;
      nextRow += count;
      passing =
          assignment.kept().stream()
              .map(column -> new SliceVector(batch.column(column.ordinal()), from, count))
              .toArray(ColumnVector[]::new);
      return new ColumnarBatch(passing, count);
    }

    @Override
    public long waitingBytes() {
      return coalescing ? buffer.orElseThrow().sizeBytes() : 0;
    }

    @Override
    public boolean ownsItsRows() {
      return coalescing;
    }
  }
}
