package dev.rowmajor.spark.column;

import java.util.Arrays;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.jspecify.annotations.Nullable;

/**
 * One call's results for a sequence of rows. It copies none: for each row it notes which output
 * buffers hold the result, and where. That lets rows be null, or differ in shape.
 */
public final class ResultColumn {
  private static final TensorVector[] NULL = {};

  private final ColumnVector vector;
  private TensorVector[][] sources = new TensorVector[1][];
  private int[] positions = new int[1];

  /** While the rows are those of one lane from its start, as most are, they are not listed. */
  private TensorVector @Nullable [] only;

  private int size;
  private int nullCount;

  /** An empty column of a type that {@link ColumnType#sqlType(List)} gave. */
  public ResultColumn(DataType type) {
    vector = new View(type, 0);
  }

  public ColumnVector vector() {
    return vector;
  }

  public void clear() {
    size = 0;
    nullCount = 0;
    only = null;
  }

  public void addNull() {
    add(NULL, 0, 1);
    nullCount++;
  }

  /** Appends rows whose results will be in {@code outputs}, from {@code position} on. */
  @SuppressWarnings("ReferenceEquality") // The array itself stands for its lane.
  public void add(TensorVector[] outputs, int position, int rowCount) {
    if (position == size && (size == 0 || outputs == only)) {
      only = outputs;
      size += rowCount;
    } else {
      listAll();
      list(outputs, position, rowCount);
    }
  }

  private void listAll() {
    TensorVector[] lane = only;
    if (lane != null) {
      int count = size;
      only = null;
      size = 0;
      list(lane, 0, count);
    }
  }

  private TensorVector[] source(int row) {
    return only == null ? sources[row] : only;
  }

  private int position(int row) {
    return only == null ? positions[row] : row;
  }

  private void list(TensorVector[] outputs, int position, int rowCount) {
    if (size + rowCount > positions.length) {
      sources = Arrays.copyOf(sources, 2 * (size + rowCount));
      positions = Arrays.copyOf(positions, sources.length);
    }
    for (int row = 0; row < rowCount; row++) {
      sources[size] = outputs;
      positions[size++] = position + row;
    }
  }

  /** Makes null the rows whose results are at these positions in {@code outputs}. */
  @SuppressWarnings("ReferenceEquality") // The array itself stands for its lane.
  public void discard(TensorVector[] outputs, Set<Integer> discarded) {
    listAll();
    for (int row = 0; row < size; row++) {
      if (sources[row] == outputs && discarded.contains(positions[row])) {
        sources[row] = NULL;
        nullCount++;
      }
    }
  }

  /** One row's value, which stays valid when the buffers are reused. */
  public @Nullable Object copy(int row) {
    Object[] outputs = new Object[source(row).length];
    Arrays.setAll(outputs, output -> source(row)[output].copy(position(row)));
    return switch (outputs.length) {
      case 0 -> null;
      case 1 -> outputs[0];
      default -> new GenericInternalRow(outputs);
    };
  }

  private final class View extends NumericVector {
    private final int output;
    private final View[] fields;

    View(DataType type, int output) {
      super(type);
      this.output = output;
      StructField[] all = type instanceof StructType struct ? struct.fields() : new StructField[0];
      fields = new View[all.length];
      Arrays.setAll(fields, field -> new View(all[field].dataType(), field));
    }

    @Override
    public int numNulls() {
      return nullCount;
    }

    @Override
    public boolean isNullAt(int row) {
      return source(row).length == 0;
    }

    @Override
    public int getInt(int row) {
      return source(row)[output].getInt(position(row));
    }

    @Override
    public long getLong(int row) {
      return source(row)[output].getLong(position(row));
    }

    @Override
    public float getFloat(int row) {
      return source(row)[output].getFloat(position(row));
    }

    @Override
    public double getDouble(int row) {
      return source(row)[output].getDouble(position(row));
    }

    @Override
    public @Nullable ColumnarArray getArray(int row) {
      return isNullAt(row) ? null : source(row)[output].getArray(position(row));
    }

    @Override
    public ColumnVector getChild(int ordinal) {
      return fields[ordinal];
    }
  }
}
