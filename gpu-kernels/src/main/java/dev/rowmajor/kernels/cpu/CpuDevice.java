package dev.rowmajor.kernels.cpu;

import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.runtime.Device;
import dev.rowmajor.kernels.runtime.OwnedCache;
import dev.rowmajor.kernels.runtime.Plan;
import dev.rowmajor.kernels.runtime.Planner;
import dev.rowmajor.kernels.runtime.Program;
import java.util.List;
import java.util.Optional;

/** The CPU. A program runs on the thread that submits its batch, and on no other. */
public record CpuDevice(Optional<VectorUnit> vectorUnit) implements Device {
  private static final OwnedCache<Graph, Plan<CpuKernel.Factory>> PLANS = new OwnedCache<>();

  public static CpuDevice detect() {
    return new CpuDevice(VectorUnit.detect());
  }

  @Override
  public Program open(Graph graph, Planner planner) {
    return new CpuProgram(
        this, PLANS.get(graph, List.of(planner), () -> planner.plan(graph, CpuKernels.CPU)));
  }

  @Override
  public String toString() {
    return "cpu ("
        + vectorUnit.map(unit -> unit.bits() + "-bit vectors").orElse("plain Java")
        + ")";
  }
}
