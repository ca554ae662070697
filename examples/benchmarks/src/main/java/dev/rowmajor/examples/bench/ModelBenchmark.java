package dev.rowmajor.examples.bench;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.rowmajor.kernels.DeviceChoice;
import dev.rowmajor.kernels.Dispatcher;
import dev.rowmajor.kernels.RunOptions;
import dev.rowmajor.kernels.format.DataFile;
import dev.rowmajor.kernels.format.OnnxFiles;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.runtime.Batch;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.tensor.HostBuffer;
import dev.rowmajor.kernels.tensor.Shape;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Whole models in memory on one thread, in turn with ONNX Runtime at each of a few batch sizes. */
public final class ModelBenchmark {
  private static final int IDS = 30_000;
  private static final long TURN_NANOS = 400_000_000;
  private static final int WARM_ROUNDS = 8;
  private static final int ROUNDS = 5;

  /** A file from export_models.py, with the length of its free axes and the peer's batch sizes. */
  private record Entry(String name, int length, List<Integer> peerRows) {}

  private interface Turn {
    /** Scores a batch, and gives its rows. */
    int run() throws OrtException;
  }

  private ModelBenchmark() {}

  /** Takes the directory of the models, and then the names of some or none. */
  public static void main(String[] arguments) throws OrtException {
    System.out.println("model      length  ONNX Runtime rows/s  Rowmajor  ratio  spread");
    for (Entry entry :
        List.of(
            new Entry("two-tower", 0, List.of(256, 1024)),
            new Entry("ranker", 0, List.of(64, 256, 1024)),
            new Entry("encoder", 32, List.of(4, 32)),
            new Entry("encoder", 128, List.of(1, 8)))) {
      if (arguments.length == 1 || List.of(arguments).contains(entry.name)) {
        compare(Path.of(arguments[0], entry.name + ".onnx"), entry);
      }
    }
  }

  private static void compare(Path file, Entry entry) throws OrtException {
    Graph graph = OnnxFiles.read(DataFile.of(file)).network().graph();
    List<Shape> shapes =
        graph.inputs().stream().map(input -> input.shape().fill(axis -> entry.length)).toList();
    try (Program program =
            Dispatcher.shared().open(graph, shapes, RunOptions.on(DeviceChoice.CPU));
        Batch batch =
            program.newBatch(Math.min(program.preferredRows(), Collections.max(entry.peerRows)));
        OrtSession session = OrtScorer.session(file)) {
      IntStream.range(0, shapes.size()).forEach(input -> fill(batch.input(input), input));
      List<Turn> turns = new ArrayList<>();
      turns.add(
          () -> {
            batch.submit(batch.capacityRows());
            batch.await().requireNoFault();
            return batch.capacityRows();
          });
      turns.get(0).run();
      for (int rows : entry.peerRows) {
        Map<String, OnnxTensor> inputs = inputs(program.graph(), rows);
        try (OrtSession.Result result = session.run(inputs)) {
          FloatBuffer expected = ((OnnxTensor) result.get(0)).getFloatBuffer();
          for (int index = 0;
              index < expected.capacity() / rows * Math.min(rows, batch.capacityRows());
              index++) {
            Workload.requireClose(batch.output(0).get(index), expected.get(index));
          }
        }
        turns.add(
            () -> {
              session.run(inputs).close();
              return rows;
            });
      }
      print(entry, time(turns));
    }
  }

  private static List<Timings> time(List<Turn> turns) throws OrtException {
    List<Timings> rates = Stream.generate(Timings::new).limit(turns.size()).toList();
    for (int round = -WARM_ROUNDS; round < ROUNDS; round++) {
      for (int index = 0; index < (round < -1 ? 1 : turns.size()); index++) {
        long start = System.nanoTime();
        long rows = 0;
        while (System.nanoTime() - start < TURN_NANOS) {
          rows += turns.get(index).run();
        }
        if (round >= 0) {
          rates.get(index).add(rows * 1e9 / (System.nanoTime() - start));
        }
      }
    }
    return rates;
  }

  private static void print(Entry entry, List<Timings> rates) {
    Timings ours = rates.get(0);
    Timings peer =
        Collections.max(
            rates.subList(1, rates.size()), Comparator.comparingDouble(Timings::median));
    System.out.printf(
        Locale.ROOT,
        "%-11s%6s%,21.0f%,10.0f%7.2f%7.0f%%%n",
        entry.name,
        entry.length == 0 ? "" : entry.length,
        peer.median(),
        ours.median(),
        ours.median() / peer.median(),
        Math.max(ours.spreadPercent(), peer.spreadPercent()));
  }

  private static Map<String, OnnxTensor> inputs(Graph graph, int rows) throws OrtException {
    Map<String, OnnxTensor> tensors = new HashMap<>();
    for (Input input : graph.inputs()) {
      ByteBuffer bytes =
          ByteBuffer.allocateDirect((int) input.type().bytes() * rows)
              .order(ByteOrder.nativeOrder());
      HostBuffer values = HostBuffer.view(input.element(), bytes);
      fill(values, tensors.size());
      long[] shape =
          Stream.concat(Stream.of(rows), input.shape().dims().stream())
              .mapToLong(Integer::longValue)
              .toArray();
      OrtEnvironment environment = OrtEnvironment.getEnvironment();
      tensors.put(
          input.name(),
          input.element().isFloat()
              ? OnnxTensor.createTensor(environment, values.floats(), shape)
              : OnnxTensor.createTensor(environment, values.longs(), shape));
    }
    return tensors;
  }

  private static void fill(HostBuffer values, long seed) {
    Random random = new Random(seed);
    for (int index = 0; index < values.size(); index++) {
      values.set(index, values.element().isFloat() ? random.nextGaussian() : random.nextInt(IDS));
    }
  }
}
