package dev.rowmajor.kernels.graph;

import dev.rowmajor.kernels.tensor.TensorType;

/** One of a call's outputs after the first, for which the call itself stands. */
public final class Part implements Value {
  private final Call call;
  private final int position;
  private final TensorType type;

  Part(Call call, int position, TensorType type) {
    this.call = call;
    this.position = position;
    this.type = type;
  }

  public Call call() {
    return call;
  }

  public int position() {
    return position;
  }

  @Override
  public TensorType type() {
    return type;
  }

  @Override
  public boolean isShared() {
    return call.isShared();
  }
}
