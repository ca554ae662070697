package dev.rowmajor.kernels.runtime;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Evaluator;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.registry.DeviceType;
import dev.rowmajor.kernels.registry.KernelRegistry;
import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.registry.Wishes;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Turns graphs whose shapes are all fixed into plans.
 *
 * @param evaluator adapts constants ahead of time
 * @param profiled whether programs time each kernel
 */
public record Planner(
    KernelRegistry registry, Wishes wishes, Evaluator evaluator, boolean profiled) {
  /** A planner without wishes, which leaves all arithmetic to the device. */
  public static Planner of(KernelRegistry registry) {
    return new Planner(registry, Wishes.NONE, Evaluator.NONE, false);
  }

  public <F> Plan<F> plan(Graph graph, DeviceType<F> device) {
    return schedule(adapt(graph, device), device);
  }

  /** The first half of {@link #plan}, for a back end that rewrites the graph in between. */
  public Graph adapt(Graph graph, DeviceType<?> device) {
    return registry.adapt(graph, device, wishes, evaluator);
  }

  /** The second half: fuses the calls of an adapted graph into steps, and gives them memory. */
  public <F> Plan<F> schedule(Graph graph, DeviceType<F> device) {
    List<Fuser.Group<F>> groups = new Fuser<>(graph, registry, device, wishes).groups();
    List<Value> outputs = new ArrayList<>();
    for (Graph.Output output : graph.outputs()) {
      Value stored = Slots.storage(output.value());
      if (stored instanceof Input || stored instanceof Constant) {
        // It has to be copied to become a result.
        Attributes shape = Attributes.of("shape", stored.type().shape());
        Request copy = Request.of(new Call(Operators.RESHAPE, List.of(stored), shape), wishes);
        groups.add(new Fuser.Group<>(registry.selectAdapted(device, copy), copy));
        stored = copy.result();
      }
      outputs.add(stored);
    }
    groups.removeIf(
        group ->
            group.request().result().results().stream().allMatch(out -> out.type().bytes() == 0));

    Slots slots =
        new Slots(graph.inputs(), outputs, groups.stream().map(Fuser.Group::request).toList());
    List<Plan.Step<F>> steps = new ArrayList<>();
    for (Fuser.Group<F> group : groups) {
      Request request = group.request();
      Optional<TensorType> scratch = group.selection().kernel().scratch().apply(request);
      steps.add(new Plan.Step<>(group.selection(), request, slots.assign(request, scratch)));
    }
    return new Plan<>(
        graph,
        steps,
        slots.all(),
        slots.of(graph.inputs()),
        slots.of(outputs),
        wishes.maxRows(),
        profiled);
  }
}
