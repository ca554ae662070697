package dev.rowmajor.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Real exports give their frameworks' answers on a GPU. */
final class GpuSamplesIT {
  @TempDir static Path home;
  private static SparkSession spark;

  @BeforeAll
  static void start() throws Exception {
    spark = Deployment.LOCAL_JAVA.start(home);
    spark.conf().set("spark.rowmajor.device", "gpu");
  }

  @AfterAll
  static void stop() {
    spark.stop();
  }

  @ParameterizedTest
  @Tag("gpu")
  @MethodSource("dev.rowmajor.spark.Samples#names")
  void eachGivesItsExpectedColumns(String name) throws IOException {
    assertThat(Samples.assertRight(spark, Samples.open(spark, name, home)).report().rowsOnGpu())
        .isEqualTo(Samples.CASES);
  }
}
