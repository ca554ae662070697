package dev.rowmajor.spark;

import dev.rowmajor.spark.execution.ExecutedPlans;
import dev.rowmajor.spark.execution.TensorBatchExec;
import dev.rowmajor.spark.executor.Metrics;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.execution.QueryExecution;

/**
 * What the executors did for the {@code TensorBatch} operators of some queries. A row counts once
 * for each tree of calls that scored it. Calls that ran a row at a time are not counted.
 *
 * @param devices the devices that ran, such as {@code gpu 0 (NVIDIA H100)}
 * @param kernels the kernels that ran, in order of first use, such as {@code dense+relu:
 *     vector-product}
 * @param kernelTimes the time in each of them over all tasks, if {@code spark.rowmajor.profile} is
 *     on
 */
public record ScoringReport(
    long rowsScored,
    long rowsOnGpu,
    long badRows,
    List<String> devices,
    List<String> kernels,
    Map<String, Duration> kernelTimes) {
  public ScoringReport {
    devices = List.copyOf(devices);
    kernels = List.copyOf(kernels);
    kernelTimes = Collections.unmodifiableMap(new LinkedHashMap<>(kernelTimes));
  }

  static ScoringReport of(List<QueryExecution> queries) {
    List<Metrics> all =
        queries.stream()
            .flatMap(query -> ExecutedPlans.nodes(query.executedPlan()))
            .filter(TensorBatchExec.class::isInstance)
            .map(node -> ((TensorBatchExec) node).counters())
            .distinct()
            .toList();
    Map<String, Duration> times = new LinkedHashMap<>();
    all.forEach(
        node ->
            node.kernelNanos()
                .forEach(
                    (kernel, nanos) ->
                        times.merge(kernel, Duration.ofNanos(nanos), Duration::plus)));
    return new ScoringReport(
        all.stream().mapToLong(Metrics::rowsScored).sum(),
        all.stream().mapToLong(Metrics::rowsOnGpu).sum(),
        all.stream().mapToLong(Metrics::badRows).sum(),
        all.stream().flatMap(Metrics::devices).distinct().sorted().toList(),
        all.stream().flatMap(Metrics::kernels).distinct().toList(),
        times);
  }
}
