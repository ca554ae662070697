package dev.rowmajor.kernels;

import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.registry.KernelSpec;
import dev.rowmajor.kernels.runtime.DeviceProvider;
import java.util.List;

/**
 * Operators, kernels and types of device from a jar of your own. Name the implementation in {@code
 * META-INF/services/dev.rowmajor.kernels.Plugin}, and give it a public constructor without
 * parameters.
 */
public interface Plugin {
  default List<? extends Operator> operators() {
    return List.of();
  }

  /** Kernels, for operators of any plugin or for built-in ones. */
  default List<? extends KernelSpec<?>> kernels() {
    return List.of();
  }

  default List<? extends DeviceProvider> devices() {
    return List.of();
  }
}
