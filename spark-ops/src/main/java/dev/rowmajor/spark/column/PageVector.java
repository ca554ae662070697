package dev.rowmajor.spark.column;

import dev.rowmajor.kernels.tensor.HostBuffer;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.jspecify.annotations.Nullable;

/**
 * Some rows of a decoded Parquet page: numbers, or arrays of them. Each entry has a place, even a
 * null.
 */
public final class PageVector extends NumericVector implements Lines {
  /**
   * What an entry's shortfall from a value's definition level means.
   *
   * @param slot up to this, it is a null value; one more is an empty array, and more a null one
   * @param parent past this, the struct around the column is null
   * @param nullValues whether any entry is a null value
   */
  public record Levels(int slot, int parent, boolean nullValues) {}

  final HostBuffer numbers;
  final int first;
  private final int @Nullable [] starts;
  private final byte @Nullable [] shortfalls;
  private final Levels levels;
  private final int rowCount;
  private final PageVector elements;

  /**
   * The rows from {@code first} on.
   *
   * @param starts for arrays, each row's first entry, and then the number of entries
   * @param shortfalls each entry's, unless all are 0
   */
  public PageVector(
      DataType number,
      HostBuffer numbers,
      int @Nullable [] starts,
      byte @Nullable [] shortfalls,
      Levels levels,
      int first,
      int rowCount) {
    super(starts == null ? number : DataTypes.createArrayType(number));
    this.numbers = numbers;
    this.starts = starts;
    this.shortfalls = shortfalls;
    this.levels = levels;
    this.first = first;
    this.rowCount = rowCount;
    this.elements =
        starts == null
            ? this
            : new PageVector(
                number,
                numbers,
                null,
                levels.nullValues ? shortfalls : null,
                levels,
                0,
                numbers.size());
  }

  /** Whether a column, or the one that it is a part of, came from the tensor scan. */
  public static boolean underlies(ColumnVector column) {
    return column instanceof SliceVector slice
        ? underlies(slice.source)
        : column instanceof PageVector || column instanceof PageStruct;
  }

  boolean isParentNull(int row) {
    return shortfall(row) > levels.parent;
  }

  /** It may say so of a page whose nulls are all in other rows. */
  @Override
  public boolean hasNull() {
    return shortfalls != null;
  }

  @Override
  public int numNulls() {
    return (int) IntStream.range(0, rowCount).filter(this::isNullAt).count();
  }

  @Override
  public boolean isNullAt(int row) {
    return shortfalls != null && shortfall(row) > (starts == null ? 0 : levels.slot + 1);
  }

  @Override
  public ColumnVector values() {
    return elements;
  }

  @Override
  public int offset(int row) {
    return starts == null ? first + row : starts[first + row];
  }

  @Override
  public int length(int row) {
    return shortfall(row) > levels.slot ? 0 : offset(row + 1) - offset(row);
  }

  @Override
  public @Nullable ColumnarArray getArray(int row) {
    return isNullAt(row) ? null : new ColumnarArray(elements, offset(row), length(row));
  }

  @Override
  public int getInt(int row) {
    return numbers.ints().get(first + row);
  }

  @Override
  public long getLong(int row) {
    return numbers.longs().get(first + row);
  }

  @Override
  public float getFloat(int row) {
    return numbers.floats().get(first + row);
  }

  @Override
  public double getDouble(int row) {
    return numbers.doubles().get(first + row);
  }

  private int shortfall(int row) {
    return shortfalls == null ? 0 : shortfalls[offset(row)];
  }
}
