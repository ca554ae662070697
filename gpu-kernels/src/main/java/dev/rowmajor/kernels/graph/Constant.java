package dev.rowmajor.kernels.graph;

import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;

/** A tensor that all rows share. */
public final class Constant implements Value {
  private final Tensor tensor;

  public Constant(Tensor tensor) {
    this.tensor = tensor;
  }

  public Tensor tensor() {
    return tensor;
  }

  @Override
  public TensorType type() {
    return tensor.type();
  }

  @Override
  public boolean isShared() {
    return true;
  }
}
