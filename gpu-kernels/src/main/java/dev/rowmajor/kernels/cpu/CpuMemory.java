package dev.rowmajor.kernels.cpu;

import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.runtime.OwnedCache;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.HostBuffer;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.function.Supplier;

/** The arrays that kernels work on, and the copies of constants that all threads share. */
final class CpuMemory {
  /** The values after an array's last, which the widest vector may read or overwrite. */
  static final int PADDING = 16;

  private static final OwnedCache<Tensor, Object> COPIES = new OwnedCache<>();

  private CpuMemory() {}

  static HostBuffer allocate(ElementType element, int size) {
    return HostBuffer.allocate(element, Math.addExact(size, PADDING));
  }

  /** A constant's values in their own order, in a padded array that nobody may write. */
  static Object shared(Tensor constant) {
    return sharedBuffer(constant).array();
  }

  /**
   * The shared array of each of a request's operands that is a constant, and null for the others.
   */
  static Object[] constants(Request request) {
    return request.operands().stream()
        .map(operand -> operand instanceof Constant constant ? shared(constant.tensor()) : null)
        .toArray();
  }

  static HostBuffer sharedBuffer(Tensor constant) {
    return shared(constant, constant.type(), HostBuffer.class, () -> copy(constant));
  }

  /** A constant in some layout, which is made on first use. It must not refer to the tensor. */
  static <T> T shared(Tensor constant, Object layout, Class<T> type, Supplier<T> maker) {
    return type.cast(COPIES.get(constant, layout, maker));
  }

  static HostBuffer copy(Tensor tensor) {
    HostBuffer copy = allocate(tensor.element(), tensor.size());
    tensor.copyTo(0, copy, 0, tensor.size());
    return copy;
  }
}
