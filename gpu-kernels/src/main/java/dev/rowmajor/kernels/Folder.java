package dev.rowmajor.kernels;

import static java.util.stream.Collectors.joining;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.rowmajor.kernels.cpu.CpuDevice;
import dev.rowmajor.kernels.cpu.CpuKernels;
import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Evaluator;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.op.ArrayOperators;
import dev.rowmajor.kernels.op.DefinedOperator;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.runtime.Planner;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.runtime.Programs;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.List;
import java.util.Optional;

/**
 * Computes one graph's constant calls on the CPU. The same work gives the same tensors again, for
 * whatever shapes of rows, so that all tasks share their packed and uploaded copies.
 */
final class Folder implements Evaluator {
  private static final int MAX_REMEMBERED_CALLS = 1024;

  private final CpuDevice cpu;
  private final Catalog catalog;
  private final Cache<String, Tensor[]> results =
      Caffeine.newBuilder().maximumSize(MAX_REMEMBERED_CALLS).softValues().build();

  Folder(CpuDevice cpu, Catalog catalog) {
    this.cpu = cpu;
    this.catalog = catalog;
  }

  @Override
  public Optional<List<Tensor>> evaluate(Call call) {
    Request request = Request.of(call);
    if (!catalog.registry().accepts(CpuKernels.CPU, request)) {
      return Optional.empty();
    }
    List<Tensor> operands = call.operands().stream().map(one -> ((Constant) one).tensor()).toList();
    String work =
        (call.operator() instanceof DefinedOperator ? request.definition() : call)
            + operands.stream().map(Tensor::digest).collect(joining(" ", " of ", ""));
    return Optional.of(List.of(results.get(work, key -> compute(call, operands))));
  }

  private Tensor[] compute(Call call, List<Tensor> operands) {
    if (call.operator() == Operators.RESHAPE) {
      return new Tensor[] {operands.get(0).reshape(call.type().shape())};
    }
    if (call.operator() == ArrayOperators.SLICE && call.attributes().integer("step") == 1) {
      return new Tensor[] {
        operands
            .get(0)
            .slice(
                (int) call.attributes().integer("axis"),
                (int) call.attributes().integer("start"),
                call.shape())
      };
    }
    Graph graph = new Graph(List.of(), call.outputs());
    try (Program program = cpu.open(graph, Planner.of(catalog.registry()))) {
      return Programs.runRow(program, List.of()).toArray(Tensor[]::new);
    }
  }
}
