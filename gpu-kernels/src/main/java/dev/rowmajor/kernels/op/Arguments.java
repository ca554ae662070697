package dev.rowmajor.kernels.op;

import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.List;
import java.util.Map;

/**
 * What is known of a call before any row is seen.
 *
 * @param attributes every attribute, defaults included
 * @param constants the inputs that all rows share, by position
 */
public record Arguments(
    List<TensorType> types, Attributes attributes, Map<Integer, Tensor> constants) {
  public Arguments {
    types = List.copyOf(types);
    constants = Map.copyOf(constants);
  }

  public Shape shape(int input) {
    return types.get(input).shape();
  }
}
