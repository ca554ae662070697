package dev.rowmajor.spark.executor;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.rowmajor.kernels.tensor.HostBuffer;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A tensor's values, written with Kryo in chunks. Plain bytes pass through whichever serializer the
 * application chose with nothing to register, and no chunk outgrows an array.
 */
public final class TensorChunks {
  private static final int CHUNK_VALUES = 1 << 16;

  private TensorChunks() {}

  static byte[][] write(Tensor tensor) {
    List<byte[]> chunks = new ArrayList<>();
    write(tensor, chunks::add);
    return chunks.toArray(byte[][]::new);
  }

  /** Gives each chunk to {@code sink}, in order. */
  public static void write(Tensor tensor, Consumer<byte[]> sink) {
    Kryo kryo = new Kryo();
    try (Output output = new Output(4096, -1)) {
      for (int done = 0, count; done < tensor.size(); done += count) {
        count = Math.min(CHUNK_VALUES, tensor.size() - done);
        HostBuffer values = HostBuffer.allocate(tensor.element(), count);
        tensor.copyTo(done, values, 0, count);
        output.clear();
        kryo.writeObject(output, values.array());
        sink.accept(output.toBytes());
      }
    }
  }

  static Tensor read(TensorType type, byte[][] chunks) {
    return read(type, List.of(chunks).iterator()::next);
  }

  /** Takes as many chunks from {@code source} as a tensor of this type has. */
  public static Tensor read(TensorType type, Supplier<byte[]> source) {
    Kryo kryo = new Kryo();
    return Tensor.fill(
        type,
        target -> {
          for (int done = 0, count; done < target.size(); done += count) {
            count = Math.min(CHUNK_VALUES, target.size() - done);
            Object values = kryo.readObject(new Input(source.get()), target.array().getClass());
            System.arraycopy(values, 0, target.array(), done, count);
          }
        });
  }
}
