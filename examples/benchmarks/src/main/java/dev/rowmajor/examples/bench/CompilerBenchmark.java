package dev.rowmajor.examples.bench;

import dev.rowmajor.kernels.DeviceChoice;
import dev.rowmajor.kernels.Dispatcher;
import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.lang.Comprehension;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.runtime.Batch;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Times comprehensions in memory, without Spark: the first compile, and their kernels. */
public final class CompilerBenchmark {
  private static final int CPU_BATCH_BYTES = 2 << 20;
  private static final int GPU_BATCH_BYTES = 64 << 20;
  private static final long RUN_NANOS = 2_000_000_000;

  private final DeviceChoice device;
  private final boolean rehearsal;

  private CompilerBenchmark(DeviceChoice device, boolean rehearsal) {
    this.device = device;
    this.rehearsal = rehearsal;
  }

  /** Takes {@code cpu} or {@code gpu}. A rehearsal, on the simulator, shows only that this runs. */
  public static void main(String[] arguments) {
    CompilerBenchmark benchmark =
        new CompilerBenchmark(
            new DeviceChoice(arguments[0]), List.of(arguments).contains("--rehearsal"));
    // Starting the logger takes as long as a compile, and any host has done it already.
    LoggerFactory.getLogger(CompilerBenchmark.class).debug("Starting");
    long start = System.nanoTime();
    int kernels = Dispatcher.shared().catalog().registry().kernels().size();
    System.out.printf(
        Locale.ROOT,
        "start a registry of %d kernels: %.2f s%n",
        kernels,
        (System.nanoTime() - start) / 1e9);
    benchmark.firstCompile(
        "first in this JVM", () -> graph(Definitions.NEAREST, row(128), constant(16, 128)));
    benchmark.firstCompile("a further one", () -> graph(Definitions.COSINE, row(128), row(128)));
    System.out.println("million rows a second        dense  comprehension  ratio");
    benchmark.layer(128, 64);
    benchmark.layer(784, 512);
    benchmark.layer(300, 77);
    benchmark.alone("cosine, 128", graph(Definitions.COSINE, row(128), row(128)));
    benchmark.alone("nearest of 16, 128", graph(Definitions.NEAREST, row(128), constant(16, 128)));
    Input ids = new Input("ids", TensorType.of(ElementType.INT32, 20));
    benchmark.alone("bag of 20, 64", graph(Definitions.BAG, ids, constant(1000, 64)));
    benchmark.alone(
        "3 x 3 convolution", graph(Definitions.CONVOLUTION, row(8, 16, 16), constant(16, 8, 3, 3)));
    benchmark.alone("2 x 2 pooling", graph(Definitions.POOLING, row(8, 16, 16)));
  }

  /** From the source's text to the first row's result. */
  private void firstCompile(String name, Supplier<Graph> parser) {
    long start = System.nanoTime();
    try (Program program = open(parser.get());
        Batch batch = program.newBatch(1)) {
      batch.submit(1);
      batch.await();
    }
    System.out.printf(
        Locale.ROOT, "compile and run, %s: %.2f s%n", name, (System.nanoTime() - start) / 1e9);
  }

  private void layer(int inputs, int outputs) {
    Value[] operands = {row(inputs), constant(outputs, inputs), constant(outputs)};
    Graph dense =
        Graph.of(
            List.of((Input) operands[0]),
            Call.of(Operators.RELU, Call.of(Operators.DENSE, operands)));
    double[] rates = rates(dense, graph(Definitions.LAYER, operands));
    System.out.printf(
        Locale.ROOT,
        "%-24s%10.3f%15.3f%7.2f%n",
        "layer, " + inputs + " x " + outputs,
        rates[0],
        rates[1],
        rates[1] / rates[0]);
  }

  private void alone(String name, Graph graph) {
    System.out.printf(Locale.ROOT, "%-24s%25.3f%n", name, rates(graph)[0]);
  }

  /**
   * Each graph's median, in million rows a second of computing. They take turns, and must agree.
   */
  private double[] rates(Graph... graphs) {
    int batchBytes = device.equals(DeviceChoice.CPU) ? CPU_BATCH_BYTES : GPU_BATCH_BYTES;
    int rows = rehearsal ? 1 : (int) (batchBytes / graphs[0].bytesPerRow());
    List<Program> programs = Stream.of(graphs).map(this::open).toList();
    List<Batch> batches = programs.stream().map(program -> filled(program, rows)).toList();
    List<Timings> rates = List.of();
    // The first pass warms up.
    for (int pass = 0; pass < 2; pass++) {
      rates = Stream.generate(Timings::new).limit(graphs.length).toList();
      long end =
          System.nanoTime()
              + (rehearsal ? 0 : device.equals(DeviceChoice.CPU) ? RUN_NANOS : RUN_NANOS / 10);
      do {
        for (int index = 0; index < graphs.length; index++) {
          batches.get(index).submit(rows);
          Batch.Report report = batches.get(index).await();
          report.requireNoFault();
          rates.get(index).add(rows * 1e3 / report.computeNanos());
        }
      } while (System.nanoTime() < end);
    }
    int values = rows * graphs[0].outputs().get(0).value().type().shape().size();
    for (Batch batch : batches.subList(1, batches.size())) {
      IntStream.range(0, values)
          .forEach(
              at ->
                  Workload.requireClose(batch.output(0).get(at), batches.get(0).output(0).get(at)));
    }
    batches.forEach(Batch::close);
    programs.forEach(Program::close);
    return rates.stream().mapToDouble(Timings::median).toArray();
  }

  private Program open(Graph graph) {
    return Dispatcher.shared()
        .open(graph, graph.inputs().stream().map(in -> in.type().shape()).toList(), device);
  }

  private static Batch filled(Program program, int rows) {
    Batch batch = program.newBatch(rows);
    Random random = new Random(1);
    for (int input = 0; input < program.graph().inputs().size(); input++) {
      TensorType type = program.graph().inputs().get(input).type();
      for (int at = 0; at < rows * type.shape().size(); at++) {
        batch
            .input(input)
            .set(at, type.element().isFloat() ? random.nextFloat() : random.nextInt(1000));
      }
    }
    return batch;
  }

  private static Graph graph(String source, Value... operands) {
    List<Input> inputs =
        Stream.of(operands).filter(Input.class::isInstance).map(Input.class::cast).toList();
    return new Graph(inputs, Call.of(Comprehension.of(source), operands).outputs());
  }

  private static Input row(int... dims) {
    return new Input("x", TensorType.of(ElementType.FLOAT32, dims));
  }

  private static Constant constant(int... dims) {
    return new Constant(Definitions.weights(dims));
  }
}
