package dev.rowmajor.spark.column;

import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;

/** MLlib vectors whose fields are in decoded Parquet pages. */
public final class PageStruct extends NumericVector {
  private final PageVector[] fields;

  public PageStruct(DataType type, PageVector[] fields) {
    super(type);
    this.fields = fields.clone();
  }

  @Override
  public boolean hasNull() {
    return fields[0].hasNull();
  }

  /** The first field, a vector's kind, is null only where the vector is. */
  @Override
  public int numNulls() {
    return fields[0].numNulls();
  }

  @Override
  public boolean isNullAt(int row) {
    return fields[0].isParentNull(row);
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return fields[ordinal];
  }

  @Override
  public int getInt(int row) {
    throw wrongType();
  }

  @Override
  public long getLong(int row) {
    throw wrongType();
  }

  @Override
  public float getFloat(int row) {
    throw wrongType();
  }

  @Override
  public double getDouble(int row) {
    throw wrongType();
  }

  @Override
  public ColumnarArray getArray(int row) {
    throw wrongType();
  }
}
