package dev.rowmajor.kernels.cuda;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.HostBuffer;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.List;

/** Copies a tensor to a GPU through pinned memory, a chunk at a time. */
final class WeightUpload {
  private static final int CHUNK_BYTES = 4 << 20;

  private WeightUpload() {}

  /** The tensor in new device memory, ready for any stream to read. */
  static DeviceMemory upload(Gpu gpu, Tensor tensor, Storage storage, long budgetBytes) {
    Cleanup onFailure = new Cleanup();
    DeviceMemory memory =
        onFailure.make(
            () -> gpu.memory().allocate((long) tensor.size() * storage.bytes(), budgetBytes));
    onFailure.unlessFailing(() -> copy(gpu, tensor, storage, memory.address(), budgetBytes));
    return memory;
  }

  private static void copy(Gpu gpu, Tensor tensor, Storage storage, long target, long budgetBytes) {
    long elementBytes = tensor.element().bytes();
    int chunk = (int) Math.min(tensor.size(), CHUNK_BYTES / elementBytes);
    try (Cleanup cleanup = new Cleanup()) {
      PinnedBuffer staging = cleanup.make(() -> gpu.pinned(chunk * elementBytes));
      HostBuffer view = staging.view(tensor.element(), chunk);
      Launcher narrower = storage.isNarrow() ? cleanup.make(() -> narrower(gpu, storage)) : null;
      Lane lane = gpu.memory().lane(narrower == null ? 0 : chunk * elementBytes, budgetBytes);
      cleanup.add(lane.stream()::synchronize);
      for (int done = 0, count; done < tensor.size(); done += count) {
        count = Math.min(chunk, tensor.size() - done);
        lane.stream().synchronize();
        tensor.copyTo(done, view, 0, count);
        long address = target + (long) done * storage.bytes();
        if (narrower == null) {
          lane.stream().upload(staging, 0, address, count * elementBytes);
        } else {
          lane.stream().upload(staging, 0, lane.address(), count * elementBytes);
          narrower.launch(lane, new long[] {lane.address(), address}, count);
        }
      }
    }
  }

  private static Launcher narrower(Gpu gpu, Storage storage) {
    Call copy = Call.of(Operators.CAST, new Input("x", TensorType.of(ElementType.FLOAT32)));
    return new GeneratedKernel(
        new Job(Request.of(copy), List.of(Storage.FLOAT32, storage), false), gpu);
  }
}
