package dev.rowmajor.examples.bench;

import dev.rowmajor.spark.Model;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;

/**
 * Parquet to scores on all of a host's cores: on its CPU, on its GPU, and for the larger models in
 * turn with a pipeline of pyarrow and PyTorch.
 */
public final class SparkGpuBenchmark {
  private static final long BYTES_PER_CORE = 192 << 20;
  private static final Set<String> BESIDE_PYTHON = Set.of("medium", "heavy");

  private final Table table;
  private final Model model;
  private final Path weights;

  private SparkGpuBenchmark(
      SparkSession spark, Workload workload, boolean rehearsal, Path directory) throws IOException {
    int cores = spark.sparkContext().defaultParallelism();
    long rowBytes = (long) workload.inputs() * (workload.isTabular() ? Double.BYTES : Float.BYTES);
    table =
        Table.write(
            spark, workload, rehearsal ? 100 : BYTES_PER_CORE * cores / rowBytes, cores, directory);
    model = Model.load(spark, workload.write(directory).toString());
    weights = workload.writeWeights(directory);
  }

  /** With {@code --rehearsal}, on the simulator, it shows only that it runs. */
  public static void main(String[] arguments) throws IOException {
    boolean rehearsal = List.of(arguments).contains("--rehearsal");
    System.setProperty("spark.master", "local[*]");
    Optional<PythonPeer> python = PythonPeer.start();
    try {
      Race.open(
          "thousand rows a second        CPU       GPU      bf16   PyTorch  ratio  of limit  spread",
          (spark, directory) -> {
            for (Workload workload : rehearsal ? List.of(Workload.named("medium")) : Workload.ALL) {
              new SparkGpuBenchmark(spark, workload, rehearsal, directory)
                  .compare(
                      python.filter(peer -> BESIDE_PYTHON.contains(workload.name())), rehearsal);
            }
          });
    } finally {
      python.ifPresent(PythonPeer::close);
    }
  }

  private void compare(Optional<PythonPeer> python, boolean rehearsal) {
    List<Runnable> turns =
        new ArrayList<>(List.of(turn("cpu", "full"), turn("gpu", "full"), turn("gpu", "bf16")));
    double expected = Race.checksum(scores("cpu", "full"));
    Workload.requireClose(Race.checksum(scores("gpu", "full")), expected);
    python.ifPresent(
        peer -> {
          Workload.requireClose(expected, Double.parseDouble(ask(peer, "check")));
          turns.add(() -> ask(peer, "save"));
        });
    List<Timings> rates =
        Race.rates(
            table.rows(), turns, rehearsal ? 0 : Race.WARM_ROUNDS, rehearsal ? 1 : Race.ROUNDS);
    double ours = rates.get(1).median();
    double theirs = python.isPresent() ? rates.get(3).median() : Double.NaN;
    double limit =
        python
            .filter(peer -> !rehearsal)
            .map(peer -> Double.parseDouble(ask(peer, "limit")) / 1000)
            .orElse(Double.NaN);
    System.out.printf(
        Locale.ROOT,
        "%-10s%,12d%11.0f%10.0f%10.0f%10.0f%7.2f%9.0f%%%7.0f%%%n",
        table.workload().name(),
        table.rows(),
        rates.get(0).median(),
        ours,
        rates.get(2).median(),
        theirs,
        ours / theirs,
        100 * ours / limit,
        rates.stream().mapToDouble(Timings::spreadPercent).max().orElseThrow());
  }

  private Runnable turn(String device, String precision) {
    return Race.saving(() -> scores(device, precision));
  }

  /** Under {@code gpu}, a row that cannot run on the GPU fails the query. */
  private Dataset<?> scores(String device, String precision) {
    table.spark().conf().set("spark.rowmajor.device", device);
    table.spark().conf().set("spark.rowmajor.precision", precision);
    return table.read().select(model.predict(table.features()).as("y"));
  }

  private String ask(PythonPeer peer, String action) {
    Workload workload = table.workload();
    return peer.ask(
        Stream.concat(
                Stream.of(action, table.path(), weights, workload.head()),
                workload.widths().stream())
            .toArray());
  }
}
