package dev.rowmajor.kernels.lang;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.benmanes.caffeine.cache.Cache;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.runtime.Batch;
import dev.rowmajor.kernels.runtime.Program;
import java.lang.reflect.Field;
import java.util.Set;
import org.junit.jupiter.api.Test;

class CompiledJavaTest {
  @Test
  void otherNamesBatchSizesAndRowLengthsCompileNothingNew() throws ReflectiveOperationException {
    run(Variants.original(40), 1);
    Set<Object> sources = Set.copyOf(compiled().asMap().keySet());
    run(Variants.renamed(40), 1);
    run(Variants.original(40), 300);
    for (int rowLength : new int[] {3, 4, 17, 1000}) {
      run(Variants.original(rowLength), 7);
    }
    assertThat(Set.<Object>copyOf(compiled().asMap().keySet()))
        .hasSizeGreaterThan(5)
        .isEqualTo(sources);
  }

  @Test
  void noNameReachesGeneratedCode() throws ReflectiveOperationException {
    run(Variants.renamed(40), 1);
    assertThat(compiled().asMap().keySet().toString())
        .contains("sizes[0]")
        .doesNotContain(Variants.MARK);
  }

  @Test
  void theCacheIsBounded() throws ReflectiveOperationException {
    assertThat(compiled().policy().eviction().orElseThrow().getMaximum()).isEqualTo(1024);
  }

  private static void run(Graph graph, int rows) {
    for (Engine engine : Engine.CPU) {
      try (Program program = engine.open(graph);
          Batch batch = program.newBatch(rows)) {
        batch.submit(rows);
        batch.await().requireNoFault();
      }
    }
  }

  /** This JVM's compiled classes by their source, which the back end shows to nobody. */
  private static Cache<?, ?> compiled() throws ReflectiveOperationException {
    Field field =
        Class.forName("dev.rowmajor.kernels.cpu.JavaCompiler").getDeclaredField("INSTANCES");
    field.setAccessible(true);
    return (Cache<?, ?>) field.get(null);
  }
}
