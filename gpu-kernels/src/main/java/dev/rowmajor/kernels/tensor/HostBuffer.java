package dev.rowmajor.kernels.tensor;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;

/**
 * Values of one type in host memory, on or off the heap. All access is by absolute index: nobody
 * moves the position of the buffer underneath.
 */
public final class HostBuffer {
  private final ElementType element;
  private final Buffer values;

  private HostBuffer(ElementType element, Buffer values) {
    this.element = element;
    this.values = values;
  }

  /** Zeros in a new heap array. */
  public static HostBuffer allocate(ElementType element, int size) {
    return new HostBuffer(
        element,
        switch (element) {
          case FLOAT32 -> FloatBuffer.allocate(size);
          case FLOAT64 -> DoubleBuffer.allocate(size);
          case INT64 -> LongBuffer.allocate(size);
          case BOOL, INT32 -> IntBuffer.allocate(size);
        });
  }

  /** A view of the remaining bytes, in their buffer's byte order. */
  public static HostBuffer view(ElementType element, ByteBuffer bytes) {
    return new HostBuffer(
        element,
        switch (element) {
          case FLOAT32 -> bytes.asFloatBuffer();
          case FLOAT64 -> bytes.asDoubleBuffer();
          case INT64 -> bytes.asLongBuffer();
          case BOOL, INT32 -> bytes.asIntBuffer();
        });
  }

  public ElementType element() {
    return element;
  }

  public int size() {
    return values.capacity();
  }

  public FloatBuffer floats() {
    return (FloatBuffer) values;
  }

  public DoubleBuffer doubles() {
    return (DoubleBuffer) values;
  }

  public LongBuffer longs() {
    return (LongBuffer) values;
  }

  /** The values of an int32 or bool buffer. */
  public IntBuffer ints() {
    return (IntBuffer) values;
  }

  /** A view of some of the values, whose indices start at 0. */
  public HostBuffer slice(int from, int count) {
    return new HostBuffer(element, values.slice(from, count));
  }

  /** A view that refuses writes. */
  public HostBuffer readOnly() {
    return new HostBuffer(
        element,
        switch (element) {
          case FLOAT32 -> floats().asReadOnlyBuffer();
          case FLOAT64 -> doubles().asReadOnlyBuffer();
          case INT64 -> longs().asReadOnlyBuffer();
          case BOOL, INT32 -> ints().asReadOnlyBuffer();
        });
  }

  public boolean isOnHeap() {
    return values.hasArray();
  }

  /** The primitive array behind a buffer that came from {@link #allocate}. */
  public Object array() {
    return values.array();
  }

  /** One value, whatever the element type. */
  public double get(int index) {
    return switch (element) {
      case FLOAT32 -> floats().get(index);
      case FLOAT64 -> doubles().get(index);
      case INT64 -> (double) longs().get(index);
      case BOOL, INT32 -> ints().get(index);
    };
  }

  /** One value of an integer or bool buffer, exactly. */
  public long getLong(int index) {
    return element == ElementType.INT64 ? longs().get(index) : ints().get(index);
  }

  /** Stores one value, converted as a Java cast would. */
  public void set(int index, double value) {
    switch (element) {
      case FLOAT32 -> floats().put(index, (float) value);
      case FLOAT64 -> doubles().put(index, value);
      case INT64 -> longs().put(index, (long) value);
      case INT32 -> ints().put(index, (int) value);
      case BOOL -> ints().put(index, value != 0 ? 1 : 0);
    }
  }

  /**
   * Stores an integer without a detour through a float. An int32 buffer refuses what does not fit.
   */
  public void setLong(int index, long value) {
    if (element == ElementType.INT64) {
      longs().put(index, value);
    } else if (element == ElementType.INT32 && value != (int) value) {
      throw new KernelException(ErrorCode.OUT_OF_RANGE, "expected an int32, but got " + value);
    } else {
      set(index, (double) value);
    }
  }

  /** Copies values to another buffer of the same element type. */
  public void copyTo(int from, HostBuffer target, int to, int count) {
    switch (element) {
      case FLOAT32 -> target.floats().put(to, floats(), from, count);
      case FLOAT64 -> target.doubles().put(to, doubles(), from, count);
      case INT64 -> target.longs().put(to, longs(), from, count);
      case BOOL, INT32 -> target.ints().put(to, ints(), from, count);
    }
  }
}
