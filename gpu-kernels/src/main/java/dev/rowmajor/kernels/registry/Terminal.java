package dev.rowmajor.kernels.registry;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.op.Parameter;
import dev.rowmajor.kernels.op.Schema;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Layout;
import java.util.ArrayList;
import java.util.List;

/**
 * One input or output of a call, with what a kernel accepts for it.
 *
 * @param group terminals of one group share a type variable, and so must keep one type
 */
record Terminal(String name, Value value, Port port, String group) {
  /** The call's inputs, and then its outputs. */
  static List<Terminal> of(KernelSpec<?> kernel, Call call) {
    Schema schema = call.operator().schema();
    List<Terminal> all = new ArrayList<>();
    for (boolean input : new boolean[] {true, false}) {
      List<Parameter> parameters = input ? schema.inputs() : schema.outputs();
      List<Value> values = input ? call.operands() : call.results();
      for (int position = 0; position < values.size(); position++) {
        Parameter parameter = Parameter.at(parameters, position);
        Port others = kernel.ports().getOrDefault(KernelSpec.ANY, Port.ANY);
        all.add(
            new Terminal(
                Parameter.nameAt(parameters, position),
                values.get(position),
                kernel.ports().getOrDefault(parameter.name(), others),
                schema.variables().containsKey(parameter.type())
                    ? parameter.type()
                    : "#" + all.size()));
      }
    }
    return all;
  }

  ElementType element() {
    return value.type().element();
  }

  /** With at most one axis longer than 1, both layouts are the same. */
  boolean needsTranspose() {
    return !port.layouts().contains(Layout.ROW_MAJOR)
        && value.type().shape().dims().stream().filter(length -> length > 1).count() > 1;
  }
}
