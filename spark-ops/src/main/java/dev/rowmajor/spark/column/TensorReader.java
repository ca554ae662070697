package dev.rowmajor.spark.column;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.HostBuffer;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import java.nio.IntBuffer;
import java.util.Objects;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.bitset.BitSetMethods;
import org.jspecify.annotations.Nullable;

/**
 * Packs one column's values into tensors. A row is first measured, so that the caller can find it a
 * place, and then copied. Rows of a column batch that are like the measured one are copied in runs.
 */
public final class TensorReader {
  // An MLlib vector is stored as struct<type, size, indices, values>.
  private static final int VECTOR_TYPE = 0;
  private static final int VECTOR_SIZE = 1;
  private static final int VECTOR_INDICES = 2;
  private static final int VECTOR_VALUES = 3;
  private static final int VECTOR_FIELDS = 4;
  private static final byte DENSE = 1;

  /** A sparse vector stays so if at most one in this many of its values is stored. */
  private static final int MIN_SPARSITY = 4;

  private static final int MIN_ENTRY_ROOM = 16;

  private final int ordinal;
  private final boolean vector;
  private final boolean narrows;
  private final NumberCopier numbers;
  private final int[] dims;
  private boolean keepsSparse;

  /** A power of two that holds the measured vector's entries if it stays sparse, or else 0. */
  private int entryRoom;

  // Reused, because an UnsafeRow would allocate a view for each value that is asked of it.
  private final UnsafeArrayData arrayView = new UnsafeArrayData();
  private final UnsafeRow vectorView = new UnsafeRow(VECTOR_FIELDS);

  /** A reader of the column at {@code ordinal}, whose type must be a {@link ColumnType}. */
  public TensorReader(DataType type, int ordinal, ElementType element) {
    ColumnType layout = ColumnType.of(type).orElseThrow();
    this.ordinal = ordinal;
    this.vector = layout.vector();
    this.narrows = layout.number() instanceof LongType && element == ElementType.INT32;
    this.numbers = new NumberCopier(layout.number());
    this.dims = new int[layout.rank()];
  }

  /** The tensor that one of Catalyst's values holds. */
  public static Tensor read(Object value, DataType type, ElementType element) {
    InternalRow row = new GenericInternalRow(new Object[] {value});
    TensorReader reader = new TensorReader(type, 0, element);
    reader.measure(row);
    return Tensor.fill(
        new TensorType(element, reader.shape()), buffer -> reader.copy(row, buffer, 0));
  }

  public boolean isNull(InternalRow row) {
    return row.isNullAt(ordinal);
  }

  /** Takes the shape of a value that is not null, and tells whether it differs from the last. */
  public boolean measure(InternalRow row) {
    if (vector) {
      return measureVector(vectorIn(row));
    }
    boolean changed = false;
    ArrayData line = dims.length == 0 ? null : arrayIn(row, ordinal);
    for (int axis = 0; axis < dims.length; axis++) {
      changed |= resize(axis, line == null ? 0 : line.numElements());
      line = line != null && axis + 1 < dims.length && dims[axis] > 0 ? inner(line, 0) : null;
    }
    return changed;
  }

  private boolean measureVector(InternalRow fields) {
    int stored = arrayIn(fields, VECTOR_VALUES).numElements();
    int size = fields.getByte(VECTOR_TYPE) == DENSE ? stored : fields.getInt(VECTOR_SIZE);
    int room = Math.max(MIN_ENTRY_ROOM, Integer.highestOneBit(stored) * 2);
    int previous = entryRoom;
    entryRoom = keepsSparse && Math.max(stored, MIN_ENTRY_ROOM) <= size / MIN_SPARSITY ? room : 0;
    return resize(0, size) || entryRoom != previous;
  }

  /** Lets vectors with few entries be packed as those, by {@link #copyEntries}. */
  public void keepSparse() {
    keepsSparse = true;
  }

  public boolean isVector() {
    return vector;
  }

  public boolean isSparse() {
    return entryRoom > 0;
  }

  /** The measured value's size, zeros included. */
  public int size() {
    int size = 1;
    for (int length : dims) {
      size *= length;
    }
    return size;
  }

  /** The room for {@link #copyEntries}, of which a sparse vector leaves some unused. */
  public int entryCount() {
    return isSparse() ? entryRoom : size();
  }

  /** Puts one more number than the rank: all that decides where the measured row can be packed. */
  public void putLengths(IntBuffer target) {
    target.put(dims).put(entryRoom);
  }

  /** Copies the measured row as entries whose indices start at {@code first}, and gives the end. */
  public int copyEntries(InternalRow row, HostBuffer values, IntBuffer indices, int at, int first) {
    if (!isSparse()) {
      int end = copy(row, values, at);
      for (int entry = at; entry < end; entry++) {
        indices.put(entry, first + entry - at);
      }
      return end;
    }
    InternalRow fields = vectorIn(row);
    ArrayData stored = sparseIndices(fields);
    numbers.copyArray(arrayIn(fields, VECTOR_VALUES), values, at);
    for (int entry = 0; entry < stored.numElements(); entry++) {
      indices.put(at + entry, first + stored.getInt(entry));
    }
    return at + stored.numElements();
  }

  /** The measured shape. */
  public Shape shape() {
    return Shape.of(dims);
  }

  /**
   * Copies the measured row, and returns the position after it.
   *
   * @throws KernelException if the value is not a whole tensor
   */
  public int copy(InternalRow row, HostBuffer target, int at) {
    if (dims.length == 0) {
      numbers.copy(row, ordinal, target, at);
      return at + 1;
    }
    if (!vector) {
      return copyAxis(arrayIn(row, ordinal), 0, target, at);
    }
    InternalRow fields = vectorIn(row);
    return fields.getByte(VECTOR_TYPE) == DENSE
        ? copyAxis(arrayIn(fields, VECTOR_VALUES), 0, target, at)
        : copySparse(fields, target, at);
  }

  /** Whether its values are numbers that any tensor can take, so that no row of it is bad. */
  public boolean isPlainNumber() {
    return dims.length == 0 && !narrows;
  }

  /** Copies the numbers of some columns of this one's type, and returns the position after them. */
  public int copyNumbers(InternalRow row, int[] ordinals, HostBuffer target, int at) {
    numbers.copyFields(row, ordinals, target, at);
    return at + ordinals.length;
  }

  /** How many rows from {@code from} on, up to {@code limit}, {@link #copyRun} can take. */
  public int runLength(ColumnarBatch batch, int from, int limit) {
    ColumnVector column = batch.column(ordinal);
    int present = leadingValues(column, from, limit);
    if (dims.length == 0) {
      return leadingFits(column, from, present);
    }
    Lines lines = dims.length > 1 || isSparse() ? null : linesIn(column);
    if (lines == null) {
      return 0;
    }
    ColumnVector values = lines.values();
    boolean checksValues = narrows || values.hasNull();
    for (int row = from; row < from + present; row++) {
      if ((vector && column.getChild(VECTOR_TYPE).getByte(row) != DENSE)
          || lines.length(row) != dims[0]
          || (checksValues
              && leadingFits(
                      values, lines.offset(row), leadingValues(values, lines.offset(row), dims[0]))
                  < dims[0])) {
        return row - from;
      }
    }
    return present;
  }

  /** Copies rows to places {@code stride} apart, and returns the position after the first. */
  public int copyRun(
      ColumnarBatch batch, int from, int rowCount, HostBuffer target, int at, int stride) {
    ColumnVector column = batch.column(ordinal);
    if (dims.length == 0) {
      numbers.copyRange(column, from, rowCount, target, at, stride);
      return at + 1;
    }
    Lines lines = Objects.requireNonNull(linesIn(column));
    int length = dims[0];
    for (int row = 0, joined; row < rowCount; row += joined) {
      int offset = lines.offset(from + row);
      // Rows that lie end to end on both sides are copied as one.
      joined = 1;
      while (stride == length
          && row + joined < rowCount
          && lines.offset(from + row + joined) == offset + joined * length) {
        joined++;
      }
      numbers.copyRange(lines.values(), offset, joined * length, target, at + row * stride, 1);
    }
    return at + dims[0];
  }

  private int copyAxis(ArrayData line, int axis, HostBuffer target, int at) {
    int length = dims[axis];
    if (line.numElements() != length) {
      throw malformed(
          "expected nested arrays of one length, but got lengths %d and %d"
              .formatted(length, line.numElements()));
    }
    if (axis == dims.length - 1) {
      requireNoNulls(line);
      numbers.copyArray(line, target, at);
      return at + length;
    }
    int next = at;
    for (int index = 0; index < length; index++) {
      next = copyAxis(inner(line, index), axis + 1, target, next);
    }
    return next;
  }

  private int copySparse(InternalRow fields, HostBuffer target, int at) {
    int size = dims[0];
    for (int index = 0; index < size; index++) {
      target.set(at + index, 0);
    }
    ArrayData indices = sparseIndices(fields);
    ArrayData values = arrayIn(fields, VECTOR_VALUES);
    for (int entry = 0; entry < indices.numElements(); entry++) {
      target.set(at + indices.getInt(entry), values.getDouble(entry));
    }
    return at + size;
  }

  private ArrayData sparseIndices(InternalRow fields) {
    int size = dims[0];
    ArrayData indices = fields.getArray(VECTOR_INDICES);
    ArrayData values = arrayIn(fields, VECTOR_VALUES);
    if (indices.numElements() != values.numElements()) {
      throw malformed(
          "expected a value for each of a sparse vector's %d indices, but got %d"
              .formatted(indices.numElements(), values.numElements()));
    }
    for (int entry = 0; entry < indices.numElements(); entry++) {
      int index = indices.getInt(entry);
      if (index >= size || index <= (entry == 0 ? -1 : indices.getInt(entry - 1))) {
        throw malformed(
            "expected a sparse vector's indices in rising order and below %d, but got %d"
                .formatted(size, index));
      }
    }
    return indices;
  }

  private boolean resize(int axis, int length) {
    if (length < 0) {
      throw malformed("expected a vector's size, but got " + length);
    }
    boolean changed = dims[axis] != length;
    dims[axis] = length;
    return changed;
  }

  private ArrayData arrayIn(InternalRow row, int field) {
    if (!(row instanceof UnsafeRow bytes)) {
      return row.getArray(field);
    }
    long offsetAndSize = bytes.getLong(field);
    arrayView.pointTo(
        bytes.getBaseObject(), bytes.getBaseOffset() + (offsetAndSize >> 32), (int) offsetAndSize);
    return arrayView;
  }

  private InternalRow vectorIn(InternalRow row) {
    if (!(row instanceof UnsafeRow bytes)) {
      return row.getStruct(ordinal, VECTOR_FIELDS);
    }
    long offsetAndSize = bytes.getLong(ordinal);
    vectorView.pointTo(
        bytes.getBaseObject(), bytes.getBaseOffset() + (offsetAndSize >> 32), (int) offsetAndSize);
    return vectorView;
  }

  private @Nullable Lines linesIn(ColumnVector column) {
    return Lines.of(vector ? column.getChild(VECTOR_VALUES) : column);
  }

  /** How many values of a range come before its first null. */
  private static int leadingValues(ColumnVector values, int from, int count) {
    int index = values.hasNull() ? 0 : count;
    while (index < count && !values.isNullAt(from + index)) {
      index++;
    }
    return index;
  }

  /** How many values of a range come before the first that the tensor's type cannot hold. */
  private int leadingFits(ColumnVector values, int from, int count) {
    int index = narrows ? 0 : count;
    while (index < count && values.getLong(from + index) == (int) values.getLong(from + index)) {
      index++;
    }
    return index;
  }

  private static ArrayData inner(ArrayData line, int index) {
    if (line.isNullAt(index)) {
      throw malformed("expected an array at index %d, but got null".formatted(index));
    }
    return line.getArray(index);
  }

  private static void requireNoNulls(ArrayData line) {
    int length = line.numElements();
    // The null bits follow the length, and are tested a word at a time.
    if (line instanceof UnsafeArrayData bytes
        && !BitSetMethods.anySet(
            bytes.getBaseObject(), bytes.getBaseOffset() + Long.BYTES, (length + 63L) / 64)) {
      return;
    }
    for (int index = 0; index < length; index++) {
      if (line.isNullAt(index)) {
        throw malformed("expected a number at index %d, but got null".formatted(index));
      }
    }
  }

  private static KernelException malformed(String problem) {
    return new KernelException(ErrorCode.INVALID_ARGUMENT, problem);
  }
}
