package dev.rowmajor.kernels;

import java.io.Serializable;

/** Where a program may run: one of the constants, or the name of a plugin's type of device. */
public record DeviceChoice(String name) implements Serializable {
  /** On a GPU where the trip pays and for as long as one works, otherwise on the CPU. */
  public static final DeviceChoice AUTO = new DeviceChoice("auto");

  /** On a GPU, or not at all. */
  public static final DeviceChoice GPU = new DeviceChoice("gpu");

  /** On the CPU, without looking for a GPU. */
  public static final DeviceChoice CPU = new DeviceChoice("cpu");

  @Override
  public String toString() {
    return name;
  }
}
