package dev.rowmajor.kernels.runtime;

import dev.rowmajor.kernels.registry.DeviceType;
import java.util.List;

/** A further type of device. Programs run on it when it is chosen by its type's name. */
public interface DeviceProvider {
  DeviceType<?> type();

  /** A name for each device of this type that this JVM has. */
  List<String> names();

  /** Those devices, as one. */
  Device device();
}
