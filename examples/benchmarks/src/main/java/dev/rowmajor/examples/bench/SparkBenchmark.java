package dev.rowmajor.examples.bench;

import dev.rowmajor.spark.Model;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;

/** Parquet to scores: Rowmajor, through SQL and the DataFrame API, in turn with the peer's job. */
public final class SparkBenchmark {
  private static final String READER_ROWS = "spark.sql.parquet.columnarReaderBatchSize";

  /** One way to score a table, with the size of the Parquet reader's batches that it runs under. */
  private record Contender(int readerRows, Supplier<Dataset<float[]>> scores)
      implements Supplier<Dataset<float[]>> {
    @Override
    public Dataset<float[]> get() {
      SparkSession.active().conf().set(READER_ROWS, readerRows);
      return scores.get();
    }
  }

  private SparkBenchmark() {}

  /** Prints a table for the workloads in the arguments, or for all. */
  public static void main(String[] arguments) throws IOException {
    Race.open(
        (spark, directory) -> {
          for (Workload workload :
              arguments.length == 0
                  ? Workload.ALL
                  : Stream.of(arguments).map(Workload::named).toList()) {
            Model model = Model.load(spark, workload.write(directory).toString());
            model.register(workload.name());
            compare(Table.write(spark, workload, workload.tableRows(), 4, directory), model);
            compare(Table.write(spark, workload, Race.SMALL_ROWS, 1, directory), model);
          }
        });
  }

  private static void compare(Table table, Model model) {
    Workload workload = table.workload();

    String call = workload.name() + "(" + String.join(", ", table.columns()) + ")";
    // The peer is tuned for wide rows. Rowmajor runs under Spark's defaults.
    List<Contender> contenders =
        List.of(
            new Contender(
                workload.inputs() > 512 ? 256 : 4096,
                () -> table.arrays().mapPartitions(new OrtJob(workload.name()), table.floats())),
            new Contender(4096, () -> table.read().selectExpr(call).as(table.floats())),
            new Contender(
                4096,
                () -> table.read().select(model.predict(table.features())).as(table.floats())));
    if (table.rows() == Race.SMALL_ROWS) {
      requireSameAnswers(contenders);
    }

    Race.run(workload.name(), table.rows(), contenders);
  }

  private static void requireSameAnswers(List<Contender> contenders) {
    List<float[]> expected = contenders.get(0).get().collectAsList();
    for (Contender contender : contenders.subList(1, contenders.size())) {
      List<float[]> actual = contender.get().collectAsList();
      // A query that was spread over the cores returns its rows in another order.
      double[] ours = sortedValues(actual);
      double[] theirs = sortedValues(expected);
      for (int index = 0; index < Math.max(ours.length, theirs.length); index++) {
        Workload.requireClose(ours[index], theirs[index]);
      }
    }
  }

  private static double[] sortedValues(List<float[]> rows) {
    return rows.stream()
        .flatMapToDouble(row -> IntStream.range(0, row.length).mapToDouble(i -> row[i]))
        .sorted()
        .toArray();
  }
}
