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
  static final int WARM_ROUNDS = 3;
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
    String kept = System.getenv("ROWMAJOR_BENCH_DATA");
    Path directory =
        kept == null
            ? Files.createTempDirectory("rowmajor-bench")
            : Files.createDirectories(Path.of(kept));
    try {
      System.out.println(heading);
      meeting.hold(spark, directory);
    } finally {
      spark.stop();
      if (kept == null) {
        FileUtils.deleteDirectory(directory.toFile());
      }
    }
  }

  /**
   * The mean over all rows of a sum in which each position of {@code y} has a weight of its own.
   */
  static double checksum(Dataset<?> scores) {
    return scores
        .selectExpr("posexplode(y)")
        .selectExpr("avg(col * (pos + 1))")
        .head()
        .getDouble(0);
  }

  static Runnable saving(Supplier<? extends Dataset<?>> query) {
    return () -> query.get().write().format("noop").mode("append").save();
  }

  /** The rows a millisecond of each of some jobs, which take turns. */
  static List<Timings> rates(long rows, List<Runnable> turns, int warmRounds, int rounds) {
    List<Timings> rates = Stream.generate(Timings::new).limit(turns.size()).toList();
    for (int round = -warmRounds; round < rounds; round++) {
      for (int index = 0; index < turns.size(); index++) {
        long start = System.nanoTime();
        turns.get(index).run();
        if (round >= 0) {
          rates.get(index).add(rows * 1e6 / (System.nanoTime() - start));
        }
      }
    }
    return rates;
  }

  /** Prints one line, for the three queries in that order. */
  static void run(String name, long rows, List<? extends Supplier<? extends Dataset<?>>> queries) {
    List<Timings> rates =
        rates(rows, queries.stream().map(Race::saving).toList(), WARM_ROUNDS, ROUNDS);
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
