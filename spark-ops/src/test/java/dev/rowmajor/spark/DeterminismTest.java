package dev.rowmajor.spark;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.spark.rdd.DeterministicLevel;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class DeterminismTest extends LocalSparkTest {
  @ParameterizedTest
  @CsvSource({"cpu, true", "gpu, false"})
  void sparkIsToldWhenARetryMayGiveOtherBits(String device, boolean stable) {
    column("array(1, 1)");
    spark.conf().set("spark.rowmajor.device", device);
    assertThat(
            spark
                .sql("SELECT " + F + " FROM t")
                .queryExecution()
                .toRdd()
                .outputDeterministicLevel())
        .isEqualTo(stable ? DeterministicLevel.DETERMINATE() : DeterministicLevel.INDETERMINATE());
  }
}
