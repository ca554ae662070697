package dev.rowmajor.spark;

import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

/** It needs a JVM in which no session has had Rowmajor. */
final class NoExtensionIT {
  @Test
  void theJavaApiSaysHowToSwitchItOn() throws Exception {
    try (SparkSession spark = Sessions.builder("local", Map.of()).getOrCreate()) {
      assertThatThrownBy(() -> functions.relu(lit(1)))
          .hasMessageContainingAll(
              "spark.sql.extensions=dev.rowmajor.spark.RowmajorExtensions",
              "Rowmajor.install(spark)");
      Rowmajor.install(spark);
      assertThat(spark.range(1).select(functions.relu(lit(-1))).head().getDouble(0)).isZero();
      for (String name : List.of("relu", "rowmajor_devices")) {
        assertThat(spark.sql("DESCRIBE FUNCTION EXTENDED " + name).collectAsList().toString())
            .contains("Usage: " + name + "(", "> SELECT ");
      }
    }
  }
}
