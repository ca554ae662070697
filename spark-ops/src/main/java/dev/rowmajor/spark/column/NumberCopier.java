package dev.rowmajor.spark.column;

import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.HostBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.util.Locale;
import java.util.Objects;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.unsafe.Platform;

/** Copies numbers of one SQL type into tensors, converting them to the tensor's element type. */
final class NumberCopier {
  private enum Kind {
    FLOAT,
    DOUBLE,
    LONG,
    INTEGER,
    SHORT,
    BYTE,
    DECIMAL,
    BOOLEAN,
    VOID
  }

  private final Kind kind;
  private final DecimalType decimal;

  /** A line on its way to a buffer, whose bulk operations take only arrays. */
  private float[] staged = new float[0];

  private double[] wide = new double[0];

  NumberCopier(DataType type) {
    decimal = type instanceof DecimalType given ? given : DecimalType.SYSTEM_DEFAULT();
    kind =
        type instanceof DecimalType
            ? Kind.DECIMAL
            : Kind.valueOf(type.typeName().toUpperCase(Locale.ROOT));
  }

  /** Copies one number that is not null. */
  void copy(SpecializedGetters source, int index, HostBuffer target, int at) {
    switch (kind) {
      case FLOAT -> target.set(at, source.getFloat(index));
      case DOUBLE -> target.set(at, source.getDouble(index));
      case INTEGER -> target.set(at, source.getInt(index));
      case SHORT -> target.set(at, source.getShort(index));
      case BYTE -> target.set(at, source.getByte(index));
      case DECIMAL ->
          target.set(at, source.getDecimal(index, decimal.precision(), decimal.scale()).toDouble());
      case LONG -> target.setLong(at, source.getLong(index));
      case BOOLEAN -> target.set(at, source.getBoolean(index) ? 1 : 0);
      case VOID -> throw new IllegalStateException("a value of type void is always null");
    }
  }

  /** Copies an array that has no nulls. */
  void copyArray(ArrayData source, HostBuffer target, int at) {
    int count = source.numElements();
    if (source instanceof UnsafeArrayData bytes && keepsType(target) && target.isOnHeap()) {
      Objects.checkFromIndexSize(at, count, target.size());
      copyBytes(bytes, target.array(), at);
    } else if (source instanceof UnsafeArrayData bytes && staysFloat(target)) {
      copyBytes(bytes, stage(count), 0);
      target.floats().put(at, staged, 0, count);
    } else if (kind == Kind.DOUBLE) {
      for (int index = 0; index < count; index++) {
        target.set(at + index, source.getDouble(index));
      }
    } else {
      for (int index = 0; index < count; index++) {
        copy(source, index, target, at + index);
      }
    }
  }

  private void copyBytes(UnsafeArrayData source, Object target, int at) {
    long width = kind == Kind.FLOAT ? Float.BYTES : Double.BYTES;
    Platform.copyMemory(
        source.getBaseObject(),
        source.getBaseOffset()
            + UnsafeArrayData.calculateHeaderPortionInBytes(source.numElements()),
        target,
        (kind == Kind.FLOAT ? Platform.FLOAT_ARRAY_OFFSET : Platform.DOUBLE_ARRAY_OFFSET)
            + at * width,
        source.numElements() * width);
  }

  /** Copies some fields that are not null to neighbouring places. */
  void copyFields(InternalRow source, int[] ordinals, HostBuffer target, int at) {
    if (source instanceof UnsafeRow bytes
        && (kind == Kind.DOUBLE || kind == Kind.FLOAT)
        && target.element() == ElementType.FLOAT32) {
      float[] line = stage(ordinals.length);
      Object base = bytes.getBaseObject();
      long first = bytes.getBaseOffset() + UnsafeRow.calculateBitSetWidthInBytes(bytes.numFields());
      for (int index = 0; index < ordinals.length; index++) {
        long field = first + (long) ordinals[index] * Long.BYTES;
        line[index] =
            kind == Kind.FLOAT
                ? Platform.getFloat(base, field)
                : (float) Platform.getDouble(base, field);
      }
      target.floats().put(at, line, 0, ordinals.length);
    } else {
      for (int index = 0; index < ordinals.length; index++) {
        copy(source, ordinals[index], target, at + index);
      }
    }
  }

  /** Copies a range that has no nulls, to places that are {@code stride} apart. */
  void copyRange(ColumnVector source, int from, int count, HostBuffer target, int at, int stride) {
    if (source instanceof PageVector page
        && stride == 1
        && page.numbers.element() == target.element()) {
      page.numbers.copyTo(page.first + from, target, at, count);
    } else if (source instanceof PageVector page
        && kind == Kind.DOUBLE
        && target.element() == ElementType.FLOAT32) {
      narrow(page.numbers.doubles(), page.first + from, count, target.floats(), at, stride);
    } else if (stride == 1 && staysFloat(target)) {
      float[] line = stage(count);
      for (int index = 0; index < count; index++) {
        line[index] = source.getFloat(from + index);
      }
      target.floats().put(at, line, 0, count);
    } else if (kind == Kind.DOUBLE) {
      for (int index = 0; index < count; index++) {
        target.set(at + index * stride, source.getDouble(from + index));
      }
    } else {
      ArrayData range = new ColumnarArray(source, from, count);
      for (int index = 0; index < count; index++) {
        copy(range, index, target, at + index * stride);
      }
    }
  }

  /** A bulk copy first, since a view of a page's bytes is slow to read value by value. */
  private void narrow(
      DoubleBuffer source, int from, int count, FloatBuffer target, int at, int stride) {
    if (wide.length < count) {
      wide = new double[count];
    }
    double[] values = wide;
    source.get(from, values, 0, count);
    for (int index = 0, to = at; index < count; index++, to += stride) {
      target.put(to, (float) values[index]);
    }
  }

  private boolean keepsType(HostBuffer target) {
    return staysFloat(target) || (kind == Kind.DOUBLE && target.element() == ElementType.FLOAT64);
  }

  private boolean staysFloat(HostBuffer target) {
    return kind == Kind.FLOAT && target.element() == ElementType.FLOAT32;
  }

  private float[] stage(int count) {
    if (staged.length < count) {
      staged = new float[count];
    }
    return staged;
  }
}
