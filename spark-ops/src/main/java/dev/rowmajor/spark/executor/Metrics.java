package dev.rowmajor.spark.executor;

import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.util.CollectionAccumulator;
import scala.Option;

/** What one operator did, added up over its tasks. */
public final class Metrics implements Serializable {
  final SQLMetric rowsScored = counter();
  final SQLMetric rowsOnGpu = counter();
  final SQLMetric badRows = counter();
  final SQLMetric rowsFromPages = counter();
  final SQLMetric packNanos = timer();
  final SQLMetric copyNanos = timer();
  final SQLMetric computeNanos = timer();
  private final SQLMetric peakBytes = new SQLMetric("size", -1);

  /**
   * For each task, one entry for each kind of program: the device, then a line for each kernel.
   * Strings need neither a Kryo registration nor our classes in the driver's RPC threads.
   */
  private final CollectionAccumulator<String> programs = new CollectionAccumulator<>();

  /** For each task of a profiled query, one entry for each kernel: nanoseconds, a tab, its name. */
  private final CollectionAccumulator<String> times = new CollectionAccumulator<>();

  /** Metrics that stay where they are counted, for calls outside any operator. */
  public Metrics() {}

  /** Metrics that tasks report to the driver. */
  public Metrics(SparkContext context) {
    byName().forEach((name, metric) -> metric.register(context, Option.apply(name), false));
    context.register(programs);
    context.register(times);
  }

  /** The SQL metrics, under the names that Spark's UI shows. */
  public Map<String, SQLMetric> byName() {
    return Map.of(
        "rows scored",
        rowsScored,
        "rows on GPU",
        rowsOnGpu,
        "rows from tensor scan",
        rowsFromPages,
        "bad rows",
        badRows,
        "packing time",
        packNanos,
        "copying time",
        copyNanos,
        "computing time",
        computeNanos,
        "peak memory",
        peakBytes);
  }

  public long rowsScored() {
    return rowsScored.value();
  }

  public long rowsOnGpu() {
    return rowsOnGpu.value();
  }

  public long badRows() {
    return badRows.value();
  }

  public void readFromPages(int rows) {
    rowsFromPages.add(rows);
  }

  /** Notes the bytes that this task has in flight now. Spark adds up the peaks of all tasks. */
  public void holding(long bytes) {
    peakBytes.set(Math.max(peakBytes.value(), bytes));
  }

  public Stream<String> devices() {
    return programs.value().stream().distinct().flatMap(program -> program.lines().limit(1));
  }

  public Stream<String> kernels() {
    return programs.value().stream().distinct().flatMap(program -> program.lines().skip(1));
  }

  void ran(String device, List<String> kernels) {
    String entry = device + "\n" + String.join("\n", kernels);
    if (!programs.value().contains(entry)) {
      programs.add(entry);
    }
  }

  /** The nanoseconds in each kernel, in order of first use. */
  public Map<String, Long> kernelNanos() {
    Map<String, Long> sums = new LinkedHashMap<>();
    for (String entry : times.value()) {
      int tab = entry.indexOf('\t');
      sums.merge(entry.substring(tab + 1), Long.valueOf(entry.substring(0, tab)), Long::sum);
    }
    return sums;
  }

  void timed(Map<String, Long> batchNanos) {
    if (!batchNanos.isEmpty()) {
      Map<String, Long> sums = kernelNanos();
      batchNanos.forEach((kernel, nanos) -> sums.merge(kernel, nanos, Long::sum));
      times.reset();
      sums.forEach((kernel, nanos) -> times.add(nanos + "\t" + kernel));
    }
  }

  private static SQLMetric counter() {
    return new SQLMetric("sum", 0);
  }

  private static SQLMetric timer() {
    return new SQLMetric("nsTiming", -1);
  }
}
