package dev.rowmajor.examples.bench;

import dev.rowmajor.spark.Model;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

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
    Timings few = new Timings();
    Timings many = new Timings();
    for (int round = -Race.WARM_ROUNDS; round < Race.ROUNDS; round++) {
      double fewSeconds = seconds(model, small);
      double manySeconds = seconds(model, large);
      if (round >= 0) {
        few.add(fewSeconds);
        many.add(manySeconds);
      }
    }
    System.out.printf(
        Locale.ROOT,
        "%-10s%,12d%10.2f%10.2f%7.2f%7.0f%%%n",
        small.workload().name(),
        small.rows(),
        few.median(),
        many.median(),
        many.median() / few.median(),
        Math.max(few.spreadPercent(), many.spreadPercent()));
  }

  private static double seconds(Model model, Table table) {
    long start = System.nanoTime();
    table
        .read()
        .select(model.predict(table.features()))
        .write()
        .format("noop")
        .mode("append")
        .save();
    return (System.nanoTime() - start) / 1e9;
  }
}
