package dev.rowmajor.examples.bench;

import dev.rowmajor.kernels.DeviceChoice;
import dev.rowmajor.kernels.Dispatcher;
import dev.rowmajor.kernels.RunOptions;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.runtime.Batch;
import dev.rowmajor.kernels.runtime.GpuOptions;
import dev.rowmajor.kernels.runtime.Precision;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.tensor.Shape;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * Times each workload on the GPU, and prints one line of JSON for each, from which {@code
 * torch_peer.py} repeats the work in PyTorch and makes the table.
 */
public final class GpuBenchmark {
  /** A resident batch is this large, so that it fills the GPU and does not fit its cache. */
  private static final int RESIDENT_BYTES = 128 << 20;

  private static final int ERROR_ROWS = 2048;
  private static final long RUN_NANOS = 200_000_000;
  private static final int RUNS = 5;

  private GpuBenchmark() {}

  public static void main(String[] arguments) throws IOException {
    // A rehearsal, on the simulator, shows only that this runs.
    boolean rehearsal = List.of(arguments).contains("--rehearsal");
    for (Workload workload : rehearsal ? Workload.ALL.subList(0, 1) : Workload.ALL) {
      Graph graph = workload.graph();
      int rows = rehearsal ? 1 : RESIDENT_BYTES / Float.BYTES / workload.inputs() / 256 * 256;
      for (Precision precision : Precision.values()) {
        measure(workload, graph, precision, rows);
      }
      Dispatcher.releaseIdle();
    }
  }

  private static void measure(Workload workload, Graph graph, Precision precision, int rows) {
    List<Shape> shapes = List.of(Shape.of(workload.inputs()));
    GpuOptions options = GpuOptions.DEFAULT.with(precision);
    try (Program cpu = Dispatcher.shared().open(graph, shapes, DeviceChoice.CPU);
        Program gpu =
            Dispatcher.shared()
                .open(graph, shapes, RunOptions.on(DeviceChoice.GPU).with(options))) {
      System.out.printf(
          Locale.ROOT,
          "{\"name\": \"%s\", \"widths\": %s, \"head\": \"%s\", \"precision\": \"%s\", \"rows\": %d,"
              + " \"resident\": %.0f, \"host\": %.0f, \"error\": %.2e}%n",
          workload.name(),
          workload.widths(),
          workload.head(),
          precision.name().toLowerCase(Locale.ROOT),
          rows,
          resident(gpu, workload, rows),
          hostToHost(gpu, workload, Math.min(rows, gpu.preferredRows())),
          error(gpu, cpu, workload));
    }
  }

  /** The length of the difference from the CPU's scores, as a share of their own length. */
  private static double error(Program gpu, Program cpu, Workload workload) {
    try (Batch actual = filled(gpu, workload, ERROR_ROWS);
        Batch expected = filled(cpu, workload, ERROR_ROWS)) {
      for (Batch batch : List.of(actual, expected)) {
        batch.submit(ERROR_ROWS);
        batch.await();
      }
      double difference = 0;
      double length = 0;
      for (int index = 0; index < ERROR_ROWS * workload.outputs(); index++) {
        difference =
            Math.hypot(difference, actual.output(0).get(index) - expected.output(0).get(index));
        length = Math.hypot(length, expected.output(0).get(index));
      }
      return difference / length;
    }
  }

  /** Rows a second by the GPU's own clock, from the end of the upload to the last kernel's. */
  private static double resident(Program program, Workload workload, int rows) {
    try (Batch batch = filled(program, workload, rows)) {
      Timings nanos = new Timings();
      for (int run = -5; run < 30; run++) {
        batch.submit(rows);
        long elapsed = batch.await().computeNanos();
        if (run >= 0) {
          nanos.add((double) elapsed);
        }
      }
      return rows * 1e9 / nanos.median();
    }
  }

  /** Rows a second by the wall clock, from pinned memory back to pinned memory, on one thread. */
  private static double hostToHost(Program program, Workload workload, int rows) {
    List<Batch> batches =
        Stream.generate(() -> filled(program, workload, rows))
            .limit(program.preferredBatches())
            .toList();
    Timings rates = new Timings();
    for (int run = -1; run < RUNS; run++) {
      long start = System.nanoTime();
      long count = 0;
      batches.forEach(batch -> batch.submit(rows));
      for (; System.nanoTime() - start < RUN_NANOS; count++) {
        Batch batch = batches.get((int) (count % batches.size()));
        batch.await();
        batch.submit(rows);
      }
      batches.forEach(Batch::await);
      if (run >= 0) {
        rates.add((count + batches.size()) * rows * 1e9 / (System.nanoTime() - start));
      }
    }
    batches.forEach(Batch::close);
    return rates.median();
  }

  private static Batch filled(Program program, Workload workload, int rows) {
    Batch batch = program.newBatch(rows);
    batch.input(0).floats().put(0, Workload.normal(rows * workload.inputs(), 1));
    return batch;
  }
}
