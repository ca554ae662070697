package dev.rowmajor.spark.parquet;

import dev.rowmajor.spark.column.PageStruct;
import dev.rowmajor.spark.column.PageVector;
import dev.rowmajor.spark.column.SliceVector;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.SortedMap;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;
import scala.collection.AbstractIterator;

/**
 * The batches of one split. Spark's reader gives the other columns and each row's number in the
 * file, and so it alone decides which row groups and pages a split or a filter leaves. A batch is a
 * range of one of its batches that lies within one page of each of our columns.
 */
final class FileBatches extends AbstractIterator<Object> implements Closeable {
  private record Column(int position, StructField field, List<LeafReader> leaves) {}

  private final OpenFile file;
  private final scala.collection.Iterator<?> others;
  private final List<Column> columns = new ArrayList<>();
  private final int rowNumbers;
  private ColumnarBatch source = new ColumnarBatch(new ColumnVector[0]);
  private int sourceRows;
  private int nextRow;
  private @Nullable ColumnarBatch ready;

  /**
   * Takes over a file and Spark's reader of it.
   *
   * @param ours the columns to decode, by their positions in a batch
   * @param rowNumbers the position in Spark's batches of the rows' numbers
   */
  FileBatches(
      OpenFile file,
      SortedMap<Integer, StructField> ours,
      scala.collection.Iterator<?> others,
      int rowNumbers) {
    this.file = file;
    this.others = others;
    this.rowNumbers = rowNumbers;
    ours.forEach(
        (position, field) ->
            columns.add(
                new Column(
                    position,
                    field,
                    file.leaves(field).stream().map(leaf -> new LeafReader(file, leaf)).toList())));
  }

  /** It does the reading, since this is where Spark names a broken file, or skips it. */
  @Override
  public boolean hasNext() {
    while (ready == null && nextRow == sourceRows) {
      if (!others.hasNext()) {
        return false;
      }
      source = (ColumnarBatch) others.next();
      sourceRows = source.numRows();
      nextRow = 0;
    }
    try {
      ready = ready == null ? read() : ready;
    } catch (IOException failure) {
      Platform.throwException(failure);
    }
    return true;
  }

  @Override
  public Object next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    ColumnarBatch batch = Objects.requireNonNull(ready);
    ready = null;
    return batch;
  }

  @Override
  public void close() throws IOException {
    try (file) {
      if (others instanceof Closeable reader) {
        reader.close();
      }
    }
  }

  private ColumnarBatch read() throws IOException {
    ColumnVector numbers = source.column(rowNumbers);
    long first = numbers.getLong(nextRow);
    int count = sourceRows - nextRow;
    for (Column column : columns) {
      for (LeafReader leaf : column.leaves) {
        count = Math.min(count, leaf.seek(first));
      }
    }
    while (numbers.getLong(nextRow + count - 1) != first + count - 1) {
      count--;
    }
    List<ColumnVector> vectors = new ArrayList<>();
    for (int index = 0; index < source.numCols(); index++) {
      if (index != rowNumbers) {
        vectors.add(new SliceVector(source.column(index), nextRow, count));
      }
    }
    for (Column column : columns) {
      PageVector[] parts =
          column.leaves.stream().map(leaf -> leaf.view(first)).toArray(PageVector[]::new);
      vectors.add(
          column.position,
          column.field.dataType() instanceof UserDefinedType<?>
              ? new PageStruct(column.field.dataType(), parts)
              : parts[0]);
    }
    nextRow += count;
    return new ColumnarBatch(vectors.toArray(ColumnVector[]::new), count);
  }
}
