package dev.rowmajor.examples.bench;

import dev.rowmajor.spark.Model;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** Parquet to scores: Rowmajor, through SQL and the DataFrame API, in turn with the peers' jobs. */
public final class SparkBenchmark {
  private static final String READER_ROWS = "spark.sql.parquet.columnarReaderBatchSize";
  private static final int DEFAULT_READER_ROWS = 4096;
  private static final String FILTER = "id % 10 < 8";
  private static final int PYTHON_ROUNDS = 3;
  private static final int SMALL_ROUNDS = 30;
  private static final List<String> USUAL =
      List.of(
          "light",
          "tabular",
          "medium",
          "heavy",
          "retrieval",
          "odd",
          "wide",
          "light:zstd",
          "light:pyarrow",
          "light:query",
          "medium:query",
          "light:rows",
          "tabular:rows",
          "light:files",
          "light:small");

  private final SparkSession spark;
  private final Optional<PythonPeer> python;
  private final Workload workload;
  private final String variant;
  private final String file;
  private final Model model;
  private final Table table;

  private SparkBenchmark(
      SparkSession spark, Optional<PythonPeer> python, String name, Path directory)
      throws IOException {
    this.spark = spark;
    this.python = python;
    this.workload = Workload.named(name.replaceFirst(":.*", ""));
    this.variant = name.replaceFirst("[^:]*:?", "");
    this.file = workload.write(directory).toString();
    this.model = Model.load(spark, file);
    model.register(workload.name());
    long rows = workload.tableRows();
    this.table =
        switch (variant) {
          case "" -> Table.write(spark, workload, rows, 4, directory);
          case "zstd" -> Table.write(spark, workload, rows / 2, 4, "zstd", directory);
          case "pyarrow" ->
              Table.write(spark, workload, rows / 2, 4, directory).rewritten(python.orElseThrow());
          case "query" -> Table.write(spark, workload, rows / 2, 4, directory);
          case "rows" -> Table.write(spark, workload, rows / 4, 4, directory);
          case "files" -> Table.write(spark, workload, 100L * Race.SMALL_ROWS, 100, directory);
          case "small" -> Table.write(spark, workload, Race.SMALL_ROWS, 1, directory);
          default -> throw new IllegalArgumentException("there is no variant " + variant);
        };
  }

  /** Prints a line for each WORKLOAD[:VARIANT] in the arguments, or for the usual ones. */
  public static void main(String[] arguments) throws IOException {
    Optional<PythonPeer> python = PythonPeer.start();
    try {
      Race.open(
          "thousand rows a second        Java peer    Python       SQL DataFrame  x Java x Python  spread",
          (spark, directory) -> {
            for (String name : arguments.length == 0 ? USUAL : List.of(arguments)) {
              if (python.isPresent() || !name.endsWith(":pyarrow")) {
                new SparkBenchmark(spark, python, name, directory).compare(name);
              }
            }
          });
    } finally {
      python.ifPresent(PythonPeer::close);
    }
  }

  private void compare(String name) {
    boolean keyed = variant.equals("query");
    Dataset<Row> stored =
        keyed ? table.read().where(FILTER) : table.read().select(table.features());
    Dataset<Row> input = variant.equals("rows") ? stored.localCheckpoint() : stored;
    OrtJob job = new OrtJob(workload, file, keyed);
    Column call = functions.expr(workload.name() + "(" + String.join(", ", table.columns()) + ")");
    // Rowmajor runs under Spark's defaults. The peer is tuned, and counts by the better of its two
    // forms.
    int tuned = workload.inputs() > 200 ? 256 : DEFAULT_READER_ROWS;
    List<Supplier<Dataset<?>>> queries = new ArrayList<>();
    queries.add(() -> withReaderRows(DEFAULT_READER_ROWS, () -> scored(input, call, keyed)));
    queries.add(
        () ->
            withReaderRows(
                DEFAULT_READER_ROWS, () -> scored(input, model.predict(table.features()), keyed)));
    queries.add(() -> withReaderRows(tuned, () -> job.onRows(input.select("*"))));
    if (!keyed && !variant.equals("rows")) {
      queries.add(() -> withReaderRows(tuned, () -> job.onBatches(input.select("*"))));
    }
    double expected = Race.checksum(queries.get(2).get());
    queries.forEach(query -> Workload.requireClose(Race.checksum(query.get()), expected));

    List<Runnable> turns = new ArrayList<>(queries.stream().map(Race::saving).toList());

    if (variant.equals("small")) {
      printAddedTime(turns, () -> input.select("*"));
    }
    List<Timings> rates = Race.rates(table.rows(), turns, Race.WARM_ROUNDS, Race.ROUNDS);
    List<Timings> besidePython = List.of();
    if (variant.isEmpty()
        && python.isPresent()
        && (workload.ranks() || Workload.ALL.contains(workload))) {
      // The check warms it up. It is slow enough to get fewer turns, in a race of its own.
      Workload.requireClose(Double.parseDouble(askPython("check", tuned)), expected);
      besidePython =
          Race.rates(
              table.rows(),
              List.of(turns.get(0), () -> askPython("save", tuned)),
              0,
              PYTHON_ROUNDS);
    }
    print(name, rates, besidePython);
    spark.sparkContext().getPersistentRDDs().values().foreach(rdd -> rdd.unpersist(true));
  }

  private Dataset<?> withReaderRows(int rows, Supplier<Dataset<?>> query) {
    spark.conf().set(READER_ROWS, rows);
    return query.get();
  }

  private Dataset<?> scored(Dataset<Row> input, Column result, boolean keyed) {
    Stream<Column> outputs =
        workload.ranks()
            ? Stream.of(result.getField("y").as("y"), result.getField("i"))
            : Stream.of(result.as("y"));
    return input.select(
        Stream.concat(outputs, Stream.of("id", "name").filter(column -> keyed).map(functions::col))
            .toArray(Column[]::new));
  }

  private String askPython(String action, int readerRows) {
    return python
        .orElseThrow()
        .ask(action, table.path(), file, workload.inputs(), workload.peerRows(), readerRows);
  }

  private void printAddedTime(List<Runnable> turns, Supplier<Dataset<?>> unscored) {
    List<Runnable> all = Stream.concat(turns.stream(), Stream.of(Race.saving(unscored))).toList();
    List<Timings> perMillisecond = Race.rates(1, all, SMALL_ROUNDS, SMALL_ROUNDS);
    System.out.printf(
        Locale.ROOT,
        "%,d rows take %.0f ms with scores and %.0f ms without%n",
        table.rows(),
        1 / perMillisecond.get(0).median(),
        1 / perMillisecond.get(turns.size()).median());
  }

  private void print(String name, List<Timings> rates, List<Timings> besidePython) {
    Timings peer =
        Collections.max(
            rates.subList(2, rates.size()), Comparator.comparingDouble(Timings::median));
    double ours = Math.min(rates.get(0).median(), rates.get(1).median());
    double other = besidePython.isEmpty() ? Double.NaN : besidePython.get(1).median();
    System.out.printf(
        Locale.ROOT,
        "%-16s%,12d%11.1f%10.1f%10.1f%10.1f%8.2f%9.2f%7.0f%%%n",
        name,
        table.rows(),
        peer.median(),
        other,
        rates.get(0).median(),
        rates.get(1).median(),
        ours / peer.median(),
        besidePython.isEmpty() ? Double.NaN : besidePython.get(0).median() / other,
        Stream.of(peer, rates.get(0), rates.get(1))
            .mapToDouble(Timings::spreadPercent)
            .max()
            .orElseThrow());
  }
}
