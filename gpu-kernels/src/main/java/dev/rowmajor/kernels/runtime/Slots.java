package dev.rowmajor.kernels.runtime;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;

/** Memory planning: gives each value a buffer, and reuses an intermediate's once it is dead. */
final class Slots {
  private final List<Plan.Slot> slots = new ArrayList<>();
  private final Map<Value, Integer> assigned = new HashMap<>();
  private final Map<Value, Integer> readsLeft = new HashMap<>();
  private final TreeSet<Integer> free = new TreeSet<>();

  Slots(List<Input> inputs, List<Value> outputs, List<Request> requests) {
    inputs.forEach(this::dedicate);
    outputs.forEach(this::dedicate);
    for (Request request : requests) {
      request.operands().forEach(value -> readsLeft.merge(storage(value), 1, Integer::sum));
    }
  }

  /** Whether a call only renames its operand's memory. */
  static boolean isView(Call call) {
    return call.operator() == Operators.RESHAPE && !(call.operands().get(0) instanceof Constant);
  }

  /** The value that owns the memory of {@code value}. */
  static Value storage(Value value) {
    Value owner = value;
    while (owner instanceof Call call && isView(call)) {
      owner = call.operands().get(0);
    }
    return owner;
  }

  /** The slots of a step's operands, outputs and scratch memory. Steps must come in order. */
  List<Integer> assign(Request request, Optional<TensorType> scratch) {
    List<Value> operands = request.operands().stream().map(Slots::storage).toList();
    List<Integer> result = new ArrayList<>(of(operands));
    result.addAll(of(request.result().results()));
    scratch
        .map(this::takeScratch)
        .ifPresent(
            slot -> {
              result.add(slot);
              free.add(slot);
            });
    for (Value operand : operands) {
      int slot = slot(operand);
      if (readsLeft.merge(operand, -1, Integer::sum) == 0
          && slot != Plan.CONSTANT
          && slots.get(slot).scratch()) {
        free.add(slot);
      }
    }
    return result;
  }

  List<Integer> of(List<? extends Value> values) {
    return values.stream().map(this::slot).toList();
  }

  List<Plan.Slot> all() {
    return List.copyOf(slots);
  }

  private int slot(Value value) {
    return value instanceof Constant
        ? Plan.CONSTANT
        : assigned.computeIfAbsent(value, unplaced -> takeScratch(unplaced.type()));
  }

  private void dedicate(Value value) {
    assigned.computeIfAbsent(value, unplaced -> add(unplaced.type(), /* scratch= */ false));
  }

  private int takeScratch(TensorType type) {
    for (int index : free) {
      Plan.Slot slot = slots.get(index);
      if (slot.element() == type.element()) {
        int values = Math.max(slot.valuesPerRow(), type.shape().size());
        slots.set(index, new Plan.Slot(type.element(), values, true));
        free.remove(index);
        return index;
      }
    }
    return add(type, /* scratch= */ true);
  }

  private int add(TensorType type, boolean scratch) {
    slots.add(new Plan.Slot(type.element(), type.shape().size(), scratch));
    return slots.size() - 1;
  }
}
