package dev.rowmajor.kernels.graph;

import dev.rowmajor.kernels.tensor.Tensor;
import java.util.List;
import java.util.Optional;

/** Computes calls ahead of any row. */
public interface Evaluator {
  /** Leaves every call to the device. */
  Evaluator NONE = call -> Optional.empty();

  /** The outputs of a call whose operands are all constants, unless it cannot be computed here. */
  Optional<List<Tensor>> evaluate(Call call);

  /** The call's outputs, as constants where that is possible. */
  default List<Value> fold(Call call) {
    boolean constant =
        call.operands().stream().allMatch(Constant.class::isInstance)
            && !(call.operator() instanceof Composite);
    return (constant ? evaluate(call) : Optional.<List<Tensor>>empty())
        .map(tensors -> tensors.stream().<Value>map(Constant::new).toList())
        .orElse(call.results());
  }
}
