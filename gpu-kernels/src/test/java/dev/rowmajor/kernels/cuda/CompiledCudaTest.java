package dev.rowmajor.kernels.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.graph.CheckedGraph;
import dev.rowmajor.kernels.graph.Evaluator;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.lang.Variants;
import dev.rowmajor.kernels.registry.KernelRegistry;
import dev.rowmajor.kernels.runtime.Planner;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompiledCudaTest {
  /** The kernels of a graph with comprehensions, as when only generated ones run. */
  static List<String> sources(Graph graph) {
    return Planner.of(new KernelRegistry(CudaKernels.specs(() -> false)))
        .plan(CheckedGraph.expand(graph, call -> false, Evaluator.NONE).graph(), CudaKernels.CUDA)
        .steps()
        .stream()
        .map(step -> new CudaRenderer(Job.atFullPrecision(step.request())).render().source())
        .toList();
  }

  @Test
  void noNameReachesGeneratedCode() {
    assertThat(sources(Variants.renamed(40)))
        .isNotEmpty()
        .isEqualTo(sources(Variants.original(40)))
        .noneMatch(source -> source.contains(Variants.MARK));
  }

  /** A fold has two forms, since a block's threads share out only one with a term for each. */
  @ParameterizedTest
  @CsvSource({"3, 4", "3, 31", "32, 33", "32, 100000"})
  void rowLengthsOnOneSideOfAWarpShareTheirSource(int length, int other) {
    assertThat(sources(Variants.original(other))).isEqualTo(sources(Variants.original(length)));
  }

  @Test
  void machineCodeIsCachedWithinABound() {
    AtomicInteger compilations = new AtomicInteger();
    Nvrtc nvrtc =
        new Nvrtc(
            (Nvrtc.Api)
                Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {Nvrtc.Api.class},
                    (api, method, arguments) -> {
                      compilations.addAndGet(
                          method.getName().equals("nvrtcCompileProgram") ? 1 : 0);
                      return 0;
                    }));
    nvrtc.compile("0", 90);
    nvrtc.compile("0", 90);
    assertThat(compilations).hasValue(1);
    IntStream.range(0, 40_000).forEach(turn -> nvrtc.compile("" + turn % 20_000, 90));
    assertThat(compilations).hasValueGreaterThan(30_000);
  }

  @Test
  void idleModulesAreUnloadedBeyondABound() {
    List<Integer> unloaded = new ArrayList<>();
    LeaseCache<Integer, Resource> modules = new LeaseCache<>(2);
    Resource held = modules.lease(0, () -> () -> unloaded.add(0));
    IntStream.of(1, 2, 3).forEach(key -> modules.lease(key, () -> () -> unloaded.add(key)).close());
    held.close();
    assertThat(unloaded).containsExactly(1, 2);
  }
}
