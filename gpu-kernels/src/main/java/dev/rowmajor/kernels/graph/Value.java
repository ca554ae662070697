package dev.rowmajor.kernels.graph;

import dev.rowmajor.kernels.tensor.TensorType;

/** A tensor in a graph, typed as one row sees it. Values are compared by identity. */
public sealed interface Value permits Input, Constant, Call, Part {
  TensorType type();

  /** Whether it depends on no input, and so is the same for every row. */
  boolean isShared();
}
