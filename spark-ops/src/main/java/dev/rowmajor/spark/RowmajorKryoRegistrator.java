package dev.rowmajor.spark;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import dev.rowmajor.spark.executor.TensorChunks;
import org.apache.spark.serializer.KryoRegistrator;

/**
 * Lets Kryo carry a {@link Tensor} in an application's own RDDs and broadcasts. Name it in {@code
 * spark.kryo.registrator}. Rowmajor's functions do not need it.
 */
public final class RowmajorKryoRegistrator implements KryoRegistrator {
  /** Spark makes it by name. */
  public RowmajorKryoRegistrator() {}

  @Override
  public void registerClasses(Kryo kryo) {
    kryo.register(Tensor.class, new TensorSerializer());
    // Spark collects a partition as an array of its element type, which for Java is Object.
    kryo.register(Tensor[].class);
    kryo.register(Object[].class);
  }

  /** Holds one chunk at a time, so a stream never needs a second copy of a large tensor. */
  private static final class TensorSerializer extends Serializer<Tensor> {
    TensorSerializer() {
      setImmutable(true);
    }

    @Override
    public void write(Kryo kryo, Output output, Tensor tensor) {
      output.writeString(tensor.element().name());
      output.writeInt(tensor.shape().rank());
      tensor.shape().dims().forEach(output::writeInt);
      TensorChunks.write(
          tensor,
          chunk -> {
            output.writeInt(chunk.length);
            output.writeBytes(chunk);
          });
    }

    @Override
    public Tensor read(Kryo kryo, Input input, Class<Tensor> type) {
      ElementType element = ElementType.valueOf(input.readString());
      int[] dims = new int[input.readInt()];
      for (int axis = 0; axis < dims.length; axis++) {
        dims[axis] = input.readInt();
      }
      return TensorChunks.read(
          TensorType.of(element, dims), () -> input.readBytes(input.readInt()));
    }
  }
}
