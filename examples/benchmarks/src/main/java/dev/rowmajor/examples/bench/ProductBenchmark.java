package dev.rowmajor.examples.bench;

import dev.rowmajor.kernels.DeviceChoice;
import dev.rowmajor.kernels.Dispatcher;
import dev.rowmajor.kernels.runtime.Batch;
import dev.rowmajor.kernels.tensor.Shape;
import java.io.IOException;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * One layer, with its bias and ReLU, on one thread: Rowmajor's two CPU products beside the peer.
 */
@State(Scope.Thread)
@Warmup(iterations = 3, time = 400, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 2, time = 300, timeUnit = TimeUnit.MILLISECONDS)
@Fork(value = 1, jvmArgs = ProductBenchmark.HEAP)
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class ProductBenchmark {
  static final String HEAP = "-Xmx2g";

  /** The layers of the workloads, and the product of a retrieval over 20,000 items. */
  private static final List<String> LAYERS =
      List.of(
          "128x64",
          "64x1",
          "40x128",
          "784x512",
          "512x256",
          "256x10",
          "1024x2048",
          "2048x2048",
          "2048x16",
          "256x20000");

  private static final int ROUNDS = 3;

  @Param("128x64")
  public String layer;

  private Workload workload;
  private Batch batch;
  private OrtScorer peer;

  /** Prints a table for the layers in the arguments, each as INPUTSxOUTPUTS, or the usual ones. */
  public static void main(String[] arguments) throws RunnerException {
    System.out.println(
        "layer       rows  ONNX Runtime GFLOP/s  vector  ratio  plain  ratio  spread");
    for (String layer : arguments.length == 0 ? LAYERS : List.of(arguments)) {
      Workload workload = workload(layer);
      double flop = 2.0 * workload.peerRows() * workload.inputs() * workload.outputs();
      Map<String, Timings> rates = new HashMap<>();
      // The contenders take turns, so that a slow spell of the machine falls on all of them.
      for (int round = 0; round < ROUNDS; round++) {
        OptionsBuilder options = new OptionsBuilder();
        options.include(ProductBenchmark.class.getName()).param("layer", layer);
        for (RunResult result : new Runner(options.verbosity(VerboseMode.SILENT).build()).run()) {
          rates
              .computeIfAbsent(result.getPrimaryResult().getLabel(), label -> new Timings())
              .add(result.getPrimaryResult().getScore() * flop / 1e9);
        }
      }
      double[] medians =
          Stream.of("onnxRuntime", "vector", "plain")
              .mapToDouble(name -> rates.getOrDefault(name, new Timings()).median())
              .toArray();
      System.out.printf(
          Locale.ROOT,
          "%-10s%6d%22.1f%8.1f%7.2f%7.1f%7.2f%7.0f%%%n",
          layer,
          workload.peerRows(),
          medians[0],
          medians[1],
          medians[1] / medians[0],
          medians[2],
          medians[2] / medians[0],
          rates.values().stream().mapToDouble(Timings::spreadPercent).max().orElseThrow());
    }
  }

  private static Workload workload(String layer) {
    List<Integer> widths = Stream.of(layer.split("x", 2)).map(Integer::valueOf).toList();
    return new Workload(layer, widths, "Relu", widths.get(1) > 4096 ? 256 : 1024, 0);
  }

  @Setup
  public void prepareAndCompareAnswers() throws IOException {
    workload = workload(layer);
    float[] rows = Workload.normal(workload.peerRows() * workload.inputs(), 1);
    Path file = workload.write(Files.createTempDirectory("layer"));
    peer = new OrtScorer(OrtScorer.session(file), workload);
    Files.delete(file);
    Files.delete(file.getParent());
    peer.input().put(0, rows);
    batch =
        Dispatcher.shared()
            .open(workload.graph(), List.of(Shape.of(workload.inputs())), DeviceChoice.CPU)
            .newBatch(workload.peerRows());
    batch.input(0).floats().put(0, rows);
    FloatBuffer expected = onnxRuntime();
    FloatBuffer actual = vector();
    for (int index = 0; index < workload.peerRows() * workload.outputs(); index++) {
      Workload.requireClose(actual.get(index), expected.get(index));
    }
  }

  @Benchmark
  public FloatBuffer onnxRuntime() {
    return peer.score(workload.peerRows());
  }

  @Benchmark
  @Fork(
      value = 1,
      jvmArgs = {HEAP, "--add-modules=jdk.incubator.vector"})
  public FloatBuffer vector() {
    batch.submit(workload.peerRows());
    return batch.output(0).floats();
  }

  /** The same call in a JVM without the vector module. */
  @Benchmark
  public FloatBuffer plain() {
    return vector();
  }
}
