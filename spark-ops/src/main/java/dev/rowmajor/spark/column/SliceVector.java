package dev.rowmajor.spark.column;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Some of the rows of another vector, of any type. Closing it leaves that vector open. */
public final class SliceVector extends ColumnVector {
  final ColumnVector source;
  private final int @Nullable [] selection;
  private final int from;
  private final int rowCount;
  private @Nullable SliceVector[] children = new SliceVector[0];

  /** A range of rows. */
  public SliceVector(ColumnVector source, int from, int rowCount) {
    this(source, null, from, rowCount);
  }

  /** The rows whose numbers start {@code selection}, which must not change while this is in use. */
  public SliceVector(ColumnVector source, int[] selection, int rowCount) {
    this(source, selection, 0, rowCount);
  }

  private SliceVector(ColumnVector source, int @Nullable [] selection, int from, int rowCount) {
    super(source.dataType());
    this.selection = selection;
    this.source = source;
    this.from = from;
    this.rowCount = rowCount;
  }

  int sourceRow(int row) {
    return selection == null ? from + row : selection[row];
  }

  @Override
  public void close() {}

  @Override
  public boolean hasNull() {
    return source.hasNull();
  }

  @Override
  public int numNulls() {
    return (int) IntStream.range(0, rowCount).filter(this::isNullAt).count();
  }

  @Override
  public boolean isNullAt(int row) {
    return source.isNullAt(sourceRow(row));
  }

  @Override
  public boolean getBoolean(int row) {
    return source.getBoolean(sourceRow(row));
  }

  @Override
  public byte getByte(int row) {
    return source.getByte(sourceRow(row));
  }

  @Override
  public short getShort(int row) {
    return source.getShort(sourceRow(row));
  }

  @Override
  public int getInt(int row) {
    return source.getInt(sourceRow(row));
  }

  @Override
  public long getLong(int row) {
    return source.getLong(sourceRow(row));
  }

  @Override
  public float getFloat(int row) {
    return source.getFloat(sourceRow(row));
  }

  @Override
  public double getDouble(int row) {
    return source.getDouble(sourceRow(row));
  }

  @Override
  public ColumnarArray getArray(int row) {
    return source.getArray(sourceRow(row));
  }

  @Override
  public ColumnarMap getMap(int row) {
    return source.getMap(sourceRow(row));
  }

  @Override
  public Decimal getDecimal(int row, int precision, int scale) {
    return source.getDecimal(sourceRow(row), precision, scale);
  }

  @Override
  public UTF8String getUTF8String(int row) {
    return source.getUTF8String(sourceRow(row));
  }

  @Override
  public byte[] getBinary(int row) {
    return source.getBinary(sourceRow(row));
  }

  /** A field of a struct, an interval or a variant, whose rows line up with their parent's. */
  @Override
  public ColumnVector getChild(int ordinal) {
    if (ordinal >= children.length) {
      children = Arrays.copyOf(children, ordinal + 1);
    }
    SliceVector child = children[ordinal];
    if (child == null) {
      child = new SliceVector(source.getChild(ordinal), selection, from, rowCount);
      children[ordinal] = child;
    }
    return child;
  }
}
