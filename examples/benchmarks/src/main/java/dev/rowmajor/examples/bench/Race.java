package dev.rowmajor.examples.bench;

import dev.rowmajor.spark.Rowmajor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;

/** Times a peer's query in turn with Rowmajor's, through SQL and through the DataFrame API. */
final class Race {
  /** Some races, with a directory for their tables. */
  interface Meeting {
    void hold(SparkSession spark, Path directory) throws IOException;
  }

  static final int SMALL_ROWS = 1000;
  static final int WARM_ROUNDS = 2;
  static final int ROUNDS = 5;

  private Race() {}

  /** Prints the table's heading, and runs the meeting in a quiet session. */
  static void open(Meeting meeting) throws IOException {
    open("thousand rows a second      peer       SQL  ratio  DataFrame  ratio  spread", meeting);
  }

  static void open(String heading, Meeting meeting) throws IOException {
    SparkSession spark =
        SparkSession.builder()
            .config("spark.ui.enabled", false)
            .config("spark.log.level", "ERROR")
            .getOrCreate();
    Rowmajor.install(spark);
    Path directory = Files.createTempDirectory("rowmajor-bench");
    try {
      System.out.println(heading);
      meeting.hold(spark, directory);
    } finally {
      spark.stop();
      FileUtils.deleteDirectory(directory.toFile());
    }
  }

  /** Prints one line, for the three queries in that order. */
  static void run(String name, long rows, List<? extends Supplier<? extends Dataset<?>>> queries) {
    List<Timings> rates = Stream.generate(Timings::new).limit(queries.size()).toList();
    for (int round = -WARM_ROUNDS; round < ROUNDS; round++) {
      for (int index = 0; index < queries.size(); index++) {
        long start = System.nanoTime();
        queries.get(index).get().write().format("noop").mode("append").save();
        if (round >= 0) {
          rates.get(index).add(rows * 1e6 / (System.nanoTime() - start));
        }
      }
    }
    double peer = rates.get(0).median();
    System.out.printf(
        Locale.ROOT,
        "%-10s%,12d%10.1f%10.1f%7.2f%11.1f%7.2f%7.0f%%%n",
        name,
        rows,
        peer,
        rates.get(1).median(),
        rates.get(1).median() / peer,
        rates.get(2).median(),
        rates.get(2).median() / peer,
        rates.stream().mapToDouble(Timings::spreadPercent).max().orElseThrow());
  }
}
