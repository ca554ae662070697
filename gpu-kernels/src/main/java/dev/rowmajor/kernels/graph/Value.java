package dev.rowmajor.kernels.graph;

import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.TensorType;

/** A tensor in a graph, typed as one row sees it. Values are compared by identity. */
public sealed interface Value permits Input, Constant, Call, Part {
  TensorType type();

  default Shape shape() {
    return type().shape();
  }

  default ElementType element() {
    return type().element();
  }

  /** Whether it depends on no input, and so is the same for every row. */
  boolean isShared();
}
