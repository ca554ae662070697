package dev.rowmajor.kernels.registry;

import dev.rowmajor.kernels.op.Arguments;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Schema;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.List;

/**
 * An operator that has been given its kernel, with the types that kernel writes. It has no
 * definition, so no later rewrite can fuse it away or change how its tensors are stored.
 */
record Chosen(Operator original, Selection<?> selection, List<TensorType> results)
    implements Operator {
  @Override
  public Schema schema() {
    return original.schema();
  }

  @Override
  public List<Shape> shapes(Arguments arguments) {
    return results.stream().map(TensorType::shape).toList();
  }

  @Override
  public List<TensorType> infer(Arguments arguments) {
    return results;
  }
}
