package dev.rowmajor.kernels.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Evaluator;
import dev.rowmajor.kernels.registry.KernelRegistry;
import dev.rowmajor.kernels.registry.KernelSpec;
import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.registry.Wishes;
import dev.rowmajor.kernels.runtime.Device;
import dev.rowmajor.kernels.runtime.Planner;
import dev.rowmajor.kernels.runtime.Program;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/** Compares each of a device's kernels with the float64 reference, on every case that it takes. */
public final class KernelSuite {
  /** No rows, one row, and either side of the register tiles. */
  private static final int[] ROW_COUNTS = {0, 1, 5, 6, 7, 9, 2};

  private static final List<Case> CASES = Cases.all();

  private KernelSuite() {}

  /** One test for each of the {@code tried} among {@code all} of a device's kernels. */
  public static Stream<DynamicTest> tests(
      String deviceName,
      Device device,
      List<? extends KernelSpec<?>> all,
      Predicate<KernelSpec<?>> tried) {
    KernelRegistry registry = new KernelRegistry(all);
    return all.stream()
        .filter(tried)
        .map(
            spec ->
                DynamicTest.dynamicTest(
                    deviceName + " " + spec, () -> check(device, registry, spec)));
  }

  private static void check(Device device, KernelRegistry registry, KernelSpec<?> spec) {
    Wishes sized = Wishes.NONE.withMaxRows(spec.maxRows());
    int taken = 0;
    for (Case sample : CASES) {
      Call first = sample.graph().calls().get(0);
      if (spec.isFor(first.operator()) && spec.objection(Request.of(first, sized)).isEmpty()) {
        Wishes pinned = sized.pinning(first.operator().name(), spec.engine());
        try (Program program =
            device.open(sample.graph(), new Planner(registry, pinned, Evaluator.NONE, false))) {
          sample.check(
              program, IntStream.of(ROW_COUNTS).filter(rows -> rows <= spec.maxRows()).toArray());
        }
        taken++;
      }
    }
    assertThat(taken).as("the cases that %s takes", spec).isPositive();
  }
}
