package dev.rowmajor.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

final class EngineSettingsTest extends LocalSparkTest {
  private static final String QUERY = "SELECT relu(" + F + ") FROM t";

  @BeforeEach
  void makeTable() {
    column("array(1, 1)");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          preferEngines | plain-product                        | dense+relu: plain-product
          preferEngines | cublaslt, plain-loop, plain-product  | dense+relu: plain-loop
          preferEngines | vector-dot                           | dense+relu: vector-product
          pinEngines    | plain-product                        | dense+relu: plain-product
          pinEngines    | relu = plain-loop                    | dense: vector-product;relu: plain-loop
          pinEngines    | dense=plain-product, plain-loop      | dense: plain-product;relu: plain-loop
          """)
  void aSettingPicksTheEngines(String setting, String value, String kernels) {
    spark.conf().set("spark.rowmajor." + setting, value);
    Outcome outcome = run(QUERY);
    assertThat(outcome.text()).containsExactly("[13.0, 27.0]");
    assertThat(outcome.report().kernels()).containsExactly(kernels.split(";", -1));
  }

  @ParameterizedTest
  @EnumSource
  void aPinnedEngineThatCannotTakeACallFailsItEvenIfBadRowsAreNull(Route route) {
    spark.conf().set("spark.rowmajor.badRows", "null");
    spark.conf().set("spark.rowmajor.pinEngines", "vector-dot");
    assertThatThrownBy(() -> run(route, QUERY))
        .hasMessageContainingAll(
            "[NO_KERNEL]", "needs x with 64 or more", "is not the pinned engine");
  }

  @ParameterizedTest
  @CsvSource({
    "preferEngines, fast, no engine 'fast'",
    "pinEngines, dens=plain-loop, no operator 'dens'",
    "pinEngines, dense=, operator=engine",
    "device, tpu, plugin's device type"
  })
  void aMisspeltValueIsRefusedOnTheDriver(String setting, String value, String problem) {
    spark.conf().set("spark.rowmajor." + setting, value);
    assertRefused(QUERY, problem);
  }

  @Test
  void profilingGivesEachKernelsTimeOverAllTasks() {
    String query =
        "SELECT softmax(" + F + ") FROM (SELECT array(id, 1) AS x FROM range(0, 20000, 1, 3))";
    assertThat(run(query).report().kernelTimes()).isEmpty();
    spark.conf().set("spark.rowmajor.profile", true);
    Outcome outcome = run(query);
    Map<String, Duration> times = outcome.report().kernelTimes();
    assertThat(times.keySet()).hasSize(2).containsExactlyElementsOf(outcome.report().kernels());
    assertThat(times.values()).allMatch(time -> time.toNanos() > 0);
    assertThat(times.values().stream().mapToLong(Duration::toNanos).sum())
        .isLessThanOrEqualTo(
            outcome.batches().get(0).counters().byName().get("computing time").value());
  }
}
