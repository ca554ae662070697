package dev.rowmajor.spark.column;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.RowToColumnConverter;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Copies of the rows of several column batches, in vectors that are reused. */
public final class ColumnBuffer {
  private static final int INITIAL_ROWS = 16;

  private final RowToColumnConverter converter;
  private final WritableColumnVector[] vectors;
  private int size;

  private ColumnBuffer(StructType schema) {
    converter = new RowToColumnConverter(schema);
    vectors = OnHeapColumnVector.allocateColumns(INITIAL_ROWS, schema);
  }

  /** A buffer for columns of these types, unless Spark cannot write one of them to a vector. */
  public static Optional<ColumnBuffer> of(List<DataType> types) {
    try {
      return Optional.of(new ColumnBuffer(storedFields(types.stream())));
    } catch (UnsupportedOperationException unsupported) {
      return Optional.empty();
    }
  }

  public void clear() {
    size = 0;
    Stream.of(vectors).forEach(WritableColumnVector::reset);
  }

  public void add(InternalRow row) {
    converter.convert(row, vectors);
    size++;
  }

  public void addAll(ColumnarBatch batch) {
    for (int row = 0; vectors.length > 0 && row < batch.numRows(); row++) {
      converter.convert(batch.getRow(row), vectors);
    }
    size += batch.numRows();
  }

  /** About how much memory the rows take. */
  public long sizeBytes() {
    return Stream.of(vectors).mapToLong(ColumnBuffer::sizeBytes).sum();
  }

  /** Views of the rows, which whoever reads them may close. */
  public ColumnVector[] vectors() {
    return Stream.of(vectors)
        .map(all -> new SliceVector(all, 0, size))
        .toArray(ColumnVector[]::new);
  }

  private static long sizeBytes(WritableColumnVector vector) {
    long bytes =
        (long) vector.getElementsAppended() * Math.min(Long.BYTES, vector.dataType().defaultSize());
    // Spark's count of children throws where there are none.
    DataType type = vector.dataType();
    boolean nested =
        type instanceof ArrayType
            || type instanceof MapType
            || type instanceof StructType
            || type instanceof StringType
            || type instanceof BinaryType
            || type.typeName().equals("variant");
    for (int child = 0; nested && child < vector.getNumChildren(); child++) {
      bytes += sizeBytes(vector.getChild(child));
    }
    return bytes;
  }

  /** The type as it is stored: without user-defined types, and with room for nulls everywhere. */
  private static DataType stored(DataType type) {
    if (type instanceof UserDefinedType<?> defined) {
      return stored(defined.sqlType());
    } else if (type instanceof ArrayType array) {
      return DataTypes.createArrayType(stored(array.elementType()));
    } else if (type instanceof MapType map) {
      return DataTypes.createMapType(stored(map.keyType()), stored(map.valueType()));
    } else if (type instanceof StructType struct) {
      return storedFields(Stream.of(struct.fields()).map(StructField::dataType));
    }
    return type;
  }

  private static StructType storedFields(Stream<DataType> types) {
    return new StructType(
        types
            .map(type -> DataTypes.createStructField("", stored(type), true))
            .toArray(StructField[]::new));
  }
}
