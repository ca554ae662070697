package dev.rowmajor.kernels;

import static dev.rowmajor.kernels.Fakes.graph;

import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.registry.DeviceType;
import dev.rowmajor.kernels.runtime.Batch;
import dev.rowmajor.kernels.runtime.Device;
import dev.rowmajor.kernels.runtime.DeviceProvider;
import dev.rowmajor.kernels.runtime.Plan;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.tensor.HostBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;

/** The least that a plugin's type of device needs. Its kernels map one value to another. */
final class Abacus implements DeviceProvider {
  static final DeviceType<DoubleUnaryOperator> TYPE =
      new DeviceType<>("abacus", DoubleUnaryOperator.class);
  private static final String NAME = "abacus 0";

  @Override
  public DeviceType<?> type() {
    return TYPE;
  }

  @Override
  public List<String> names() {
    return List.of(NAME);
  }

  @Override
  public Device device() {
    return (graph, planner) -> new Sums(graph, planner.plan(graph, TYPE));
  }

  private record Sums(Graph graph, Plan<DoubleUnaryOperator> plan) implements Program {
    @Override
    public String device() {
      return NAME;
    }

    @Override
    public int preferredRows() {
      return 1;
    }

    @Override
    public int preferredBatches() {
      return 1;
    }

    @Override
    public Batch newBatch(int capacityRows) {
      List<HostBuffer> slots =
          plan.slots().stream()
              .map(slot -> HostBuffer.allocate(slot.element(), slot.valuesPerRow() * capacityRows))
              .toList();
      return new Beads(plan, slots, capacityRows);
    }

    @Override
    public void close() {}
  }

  private record Beads(Plan<DoubleUnaryOperator> plan, List<HostBuffer> slots, int capacityRows)
      implements Batch {
    @Override
    public HostBuffer input(int index) {
      return slots.get(plan.inputs().get(index));
    }

    @Override
    public HostBuffer output(int index) {
      return slots.get(plan.outputs().get(index));
    }

    @Override
    public void submit(int rowCount) {
      for (Plan.Step<DoubleUnaryOperator> step : plan.steps()) {
        HostBuffer x = slots.get(step.slots().get(0));
        HostBuffer y = slots.get(step.slots().get(1));
        for (int at = 0; at < rowCount * step.request().head().type().shape().size(); at++) {
          y.set(at, step.kernel().factory().applyAsDouble(x.get(at)));
        }
      }
    }

    @Override
    public Report await() {
      return new Report(
          NAME, /* onGpu= */ false, /* copyNanos= */ 0, /* computeNanos= */ 0, Map.of());
    }

    @Override
    public void close() {}
  }
}
