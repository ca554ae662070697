package dev.rowmajor.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Needs a larger heap than the other tests, so the build runs it apart from them. */
@Tag("slow")
@Tag("huge")
final class HugeModelIT {
  @Test
  void aTensorOfMoreThanTwoGibibytesReachesAnExecutor(@TempDir Path home)
      throws IOException, TimeoutException {
    WideModel model = new WideModel(1 << 14, 33_000, 0);
    Path file = model.write(home, /* randomRows= */ 4);
    assertThat(Files.size(home.resolve("0.data"))).isGreaterThan(1L << 31);

    Map<String, String> settings = new HashMap<>(Sessions.STRICT_KRYO);
    settings.put("spark.kryoserializer.buffer.max", "8m");
    settings.put("spark.rowmajor.device", "cpu");
    // Spark then keeps its own copies of the broadcast on disk.
    settings.put("spark.memory.fraction", "0.05");
    SparkSession spark = Deployment.startCluster(home, 1, 1, 10 << 10, settings);
    try {
      model.assertScores(spark, file);
    } finally {
      spark.stop();
    }
  }
}
