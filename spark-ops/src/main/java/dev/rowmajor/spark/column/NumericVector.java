package dev.rowmajor.spark.column;

import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;

/** A read-only view of numbers, or of arrays or structs of them. It owns no memory. */
abstract class NumericVector extends ColumnVector {
  NumericVector(DataType type) {
    super(type);
  }

  @Override
  public final void close() {}

  @Override
  public boolean hasNull() {
    return numNulls() > 0;
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    throw wrongType();
  }

  @Override
  public final boolean getBoolean(int row) {
    return getInt(row) != 0;
  }

  @Override
  public final byte getByte(int row) {
    return (byte) getInt(row);
  }

  @Override
  public final short getShort(int row) {
    return (short) getInt(row);
  }

  @Override
  public final ColumnarMap getMap(int row) {
    throw wrongType();
  }

  @Override
  public final Decimal getDecimal(int row, int precision, int scale) {
    throw wrongType();
  }

  @Override
  public final UTF8String getUTF8String(int row) {
    throw wrongType();
  }

  @Override
  public final byte[] getBinary(int row) {
    throw wrongType();
  }

  final RuntimeException wrongType() {
    return new UnsupportedOperationException("the column's type is " + type.simpleString());
  }
}
