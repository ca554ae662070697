package dev.rowmajor.examples.bench;

import dev.rowmajor.spark.Model;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Parquet to scores, for some rows and for ten times as many in as many files. */
public final class ScalingBenchmark {
  private static final int FILES = 2;

  private ScalingBenchmark() {}

  /** Prints a line for each workload in the arguments, or for {@code light} and {@code medium}. */
  public static void main(String[] arguments) throws IOException {
    List<String> names = arguments.length == 0 ? List.of("light", "medium") : List.of(arguments);
    Race.open(
        "seconds           rows         N      10 N  ratio  spread",
        (spark, directory) -> {
          // One task for each file, so that the partitions grow and their number does not.
          spark.conf().set("spark.sql.files.maxPartitionBytes", "64g");
          for (String name : names) {
            Workload workload = Workload.named(name);
            long rows = workload.tableRows() / 4;
            compare(
                Model.load(spark, workload.write(directory).toString()),
                Table.write(spark, workload, rows, FILES, directory),
                Table.write(spark, workload, 10 * rows, FILES, directory));
          }
        });
  }

  private static void compare(Model model, Table small, Table large) {
    List<Runnable> turns =
        Stream.of(small, large)
            .map(table -> Race.saving(() -> table.read().select(model.predict(table.features()))))
            .toList();
    List<Timings> runsPerMillisecond = Race.rates(1, turns, Race.WARM_ROUNDS, Race.ROUNDS);
    Timings few = runsPerMillisecond.get(0);
    Timings many = runsPerMillisecond.get(1);
    System.out.printf(
        Locale.ROOT,
        "%-10s%,12d%10.2f%10.2f%7.2f%7.0f%%%n",
        small.workload().name(),
        small.rows(),
        1e-3 / few.median(),
        1e-3 / many.median(),
        few.median() / many.median(),
        Math.max(few.spreadPercent(), many.spreadPercent()));
  }
}
