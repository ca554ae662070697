package dev.rowmajor.kernels.tensor;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An immutable row-major tensor on the heap. Tensors are equal when their contents are. */
public final class Tensor {
  private static final int DIGEST_CHUNK_VALUES = 8192;

  private final TensorType type;
  private final HostBuffer values;
  private volatile @Nullable String digest;

  private Tensor(TensorType type, HostBuffer values) {
    this.type = type;
    this.values = values;
  }

  /** A tensor whose values {@code writer} stores. The writer must not keep the buffer. */
  public static Tensor fill(TensorType type, Consumer<HostBuffer> writer) {
    HostBuffer values = HostBuffer.allocate(type.element(), type.shape().size());
    writer.accept(values);
    return new Tensor(type, values);
  }

  /** A copy of a vector. */
  public static Tensor of(float[] values) {
    return fill(TensorType.of(ElementType.FLOAT32, values.length), b -> b.floats().put(0, values));
  }

  /** A copy of a vector. */
  public static Tensor of(double[] values) {
    return fill(TensorType.of(ElementType.FLOAT64, values.length), b -> b.doubles().put(0, values));
  }

  /** A copy of a vector. */
  public static Tensor of(int[] values) {
    return fill(TensorType.of(ElementType.INT32, values.length), b -> b.ints().put(0, values));
  }

  /** A copy of a vector. */
  public static Tensor of(long[] values) {
    return fill(TensorType.of(ElementType.INT64, values.length), b -> b.longs().put(0, values));
  }

  /** A copy of a matrix, whose rows must be equally long. */
  public static Tensor of(float[][] rows) {
    return matrix(ElementType.FLOAT32, rows);
  }

  /** A copy of a matrix, whose rows must be equally long. */
  public static Tensor of(double[][] rows) {
    return matrix(ElementType.FLOAT64, rows);
  }

  public static Tensor scalar(ElementType element, double value) {
    return fill(TensorType.of(element), buffer -> buffer.set(0, value));
  }

  private static Tensor matrix(ElementType element, Object[] rows) {
    int width = rows.length == 0 ? 0 : Array.getLength(rows[0]);
    return fill(
        TensorType.of(element, rows.length, width),
        buffer -> {
          for (int row = 0; row < rows.length; row++) {
            if (Array.getLength(rows[row]) != width) {
              throw new KernelException(
                  ErrorCode.SHAPE_MISMATCH,
                  "a matrix needs rows of one length, but row 0 has %d values and row %d has %d"
                      .formatted(width, row, Array.getLength(rows[row])));
            }
            System.arraycopy(rows[row], 0, buffer.array(), row * width, width);
          }
        });
  }

  public TensorType type() {
    return type;
  }

  public ElementType element() {
    return type.element();
  }

  public Shape shape() {
    return type.shape();
  }

  public int size() {
    return values.size();
  }

  /** The value at a row-major position. */
  public double get(int index) {
    return values.get(index);
  }

  /** The value of an integer or bool tensor at a row-major position, exactly. */
  public long getLong(int index) {
    return values.getLong(index);
  }

  /** Copies values to a buffer of the same element type. */
  public void copyTo(int from, HostBuffer target, int to, int count) {
    values.copyTo(from, target, to, count);
  }

  public double[] toDoubles() {
    double[] copy = new double[size()];
    for (int index = 0; index < copy.length; index++) {
      copy[index] = get(index);
    }
    return copy;
  }

  /** The same values under another shape of the same size. */
  public Tensor reshape(Shape shape) {
    if (!shape.isFixed() || shape.size() != size()) {
      throw new KernelException(
          ErrorCode.SHAPE_MISMATCH, "cannot reshape %s to %s".formatted(shape(), shape));
    }
    return shape.equals(shape()) ? this : new Tensor(type.withShape(shape), values);
  }

  /** The part of this shape from {@code start} on along an axis. Along the first, it is no copy. */
  public Tensor slice(int axis, int start, Shape part) {
    int inner = part.size(axis + 1, part.rank());
    int runs = part.size(0, axis);
    int length = part.dim(axis) * inner;
    return runs == 1
        ? new Tensor(type.withShape(part), values.slice(start * inner, length))
        : fill(
            type.withShape(part),
            target ->
                IntStream.range(0, runs)
                    .forEach(
                        run ->
                            copyTo(
                                (run * shape().dim(axis) + start) * inner,
                                target,
                                run * length,
                                length)));
  }

  /** The values converted to another element type. An int64 must fit to become an int32. */
  public Tensor cast(ElementType target) {
    if (target == element()) {
      return this;
    }
    return fill(
        new TensorType(target, shape()),
        buffer -> {
          for (int index = 0; index < size(); index++) {
            if (target == ElementType.INT32 && element() == ElementType.INT64) {
              buffer.setLong(index, getLong(index));
            } else {
              buffer.set(index, get(index));
            }
          }
        });
  }

  /** The SHA-256 of the type and the values, in hexadecimal. Computed once. */
  public String digest() {
    String known = digest;
    if (known == null) {
      known = computeDigest();
      digest = known;
    }
    return known;
  }

  private String computeDigest() {
    MessageDigest sha;
    try {
      sha = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every Java runtime has SHA-256", e);
    }
    sha.update(type.toString().getBytes(StandardCharsets.UTF_8));
    ByteBuffer bytes =
        ByteBuffer.allocate(DIGEST_CHUNK_VALUES * element().bytes()).order(ByteOrder.LITTLE_ENDIAN);
    HostBuffer chunk = HostBuffer.view(element(), bytes);
    for (int done = 0, count; done < size(); done += count) {
      count = Math.min(DIGEST_CHUNK_VALUES, size() - done);
      copyTo(done, chunk, 0, count);
      sha.update(bytes.array(), 0, count * element().bytes());
    }
    return HexFormat.of().formatHex(sha.digest());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Tensor tensor && digest().equals(tensor.digest());
  }

  @Override
  public int hashCode() {
    return digest().hashCode();
  }

  @Override
  public String toString() {
    return type.toString();
  }
}
