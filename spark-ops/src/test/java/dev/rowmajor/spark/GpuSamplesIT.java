package dev.rowmajor.spark;

import org.apache.spark.sql.SparkSession;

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
    assertThat(Samples.assertRight(spark, Samples.open(spark, name, home)).report().rowsOnGpu()).isEqualTo(Samples.CASES);
  }
}
