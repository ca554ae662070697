package dev.rowmajor.kernels.graph;

import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.TensorType;

/** A tensor that each row supplies. */
public final class Input implements Value {
  private final String name;
  private final TensorType type;

  public Input(String name, TensorType type) {
    this.name = name;
    this.type = type;
  }

  public String name() {
    return name;
  }

  /** Another input, of the same name and element type. */
  public Input withShape(Shape shape) {
    return new Input(name, type.withShape(shape));
  }

  @Override
  public TensorType type() {
    return type;
  }

  @Override
  public boolean isShared() {
    return false;
  }
}
