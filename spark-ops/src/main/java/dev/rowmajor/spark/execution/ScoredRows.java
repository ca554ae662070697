package dev.rowmajor.spark.execution;

import dev.rowmajor.spark.executor.Window;
import dev.rowmajor.spark.shim.Scala;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * Scores a partition of rows. Arguments are packed as they arrive, so only the columns that pass
 * through wait here for their results.
 */
final class ScoredRows implements Iterator<InternalRow>, Pipeline.Source<ScoredRows.Stage> {
  private final scala.collection.Iterator<InternalRow> input;
  private final Assignment assignment;
  private final Pipeline<Stage> pipeline;
  private final boolean keepsColumns;
  private final UnsafeProjection keep;
  private final JoinedRow joined = new JoinedRow();
  private final UnsafeProjection output;
  private @Nullable Stage current;
  private int rowCount;
  private int nextRow;

  ScoredRows(scala.collection.Iterator<InternalRow> input, Assignment assignment) {
    this.input = input;
    this.assignment = assignment;
    pipeline = new Pipeline<>(this, assignment.metrics());
    keepsColumns = !assignment.kept().isEmpty();
    keep = UnsafeProjection.create(Scala.<Expression>seq(assignment.kept()));
    List<Expression> columns = new ArrayList<>();
    for (BoundReference column : assignment.kept()) {
      columns.add(new BoundReference(columns.size(), column.dataType(), true));
    }
    for (Window.Work call : assignment.calls()) {
      Expression result = new BoundReference(columns.size(), call.routine().resultType(), true);
      columns.add(BulkCopy.pays(call.routine()) ? new BulkCopy(result) : result);
    }
    output = UnsafeProjection.create(Scala.seq(columns));
  }

  @Override
  public boolean hasNext() {
    return nextRow < rowCount || pipeline.hasNext();
  }

  @Override
  public InternalRow next() {
    if (current == null || nextRow == rowCount) {
      current = pipeline.next();
      rowCount = current.window.size();
      current.results.setNumRows(rowCount);
      nextRow = 0;
    }
    int row = nextRow++;
    InternalRow results = current.results.getRow(row);
    return output.apply(keepsColumns ? joined.apply(current.waiting.get(row), results) : results);
  }

  @Override
  public boolean hasRows() {
    return input.hasNext();
  }

  @Override
  public Stage newStage() {
    return new Stage();
  }

  final class Stage implements Pipeline.Stage {
    private final Window window = assignment.openWindow();
    private final RowBuffer waiting = new RowBuffer(assignment.kept().size());
    private final ColumnarBatch results = new ColumnarBatch(window.vectors());

    @Override
    public Window window() {
      return window;
    }

    @Override
    public void fill() {
      window.clear(Window.MAX_ROWS);
      waiting.clear();
      do {
        InternalRow row = input.next();
        window.add(row);
        if (keepsColumns) {
          waiting.add(keep.apply(row));
        }
      } while (!window.isFull() && waiting.sizeBytes() < Pipeline.MAX_WAITING_BYTES && hasRows());
    }

    @Override
    public long waitingBytes() {
      return waiting.sizeBytes();
    }

    @Override
    public boolean ownsItsRows() {
      return true;
    }
  }
}
