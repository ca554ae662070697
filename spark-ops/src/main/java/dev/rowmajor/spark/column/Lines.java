package dev.rowmajor.spark.column;

import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.jspecify.annotations.Nullable;

/** A column of arrays, as ranges of one vector of values. */
interface Lines {
  ColumnVector values();

  int offset(int row);

  int length(int row);

  /** The lines of a column, unless it hides them. */
  static @Nullable Lines of(ColumnVector column) {
    if (column instanceof SliceVector slice) {
      Lines all = of(slice.source);
      return all == null ? null : new OfSlice(slice, all);
    }
    return column instanceof WritableColumnVector arrays
        ? new OfSpark(arrays)
        : column instanceof Lines own ? own : null;
  }

  /** Those of one of Spark's own vectors. */
  record OfSpark(WritableColumnVector arrays) implements Lines {
    @Override
    public ColumnVector values() {
      return arrays.arrayData();
    }

    @Override
    public int offset(int row) {
      return arrays.getArrayOffset(row);
    }

    @Override
    public int length(int row) {
      return arrays.getArrayLength(row);
    }
  }

  /** Those of some of another column's rows. */
  record OfSlice(SliceVector slice, Lines all) implements Lines {
    @Override
    public ColumnVector values() {
      return all.values();
    }

    @Override
    public int offset(int row) {
      return all.offset(slice.sourceRow(row));
    }

    @Override
    public int length(int row) {
      return all.length(slice.sourceRow(row));
    }
  }
}
