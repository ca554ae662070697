package dev.rowmajor.kernels.format;

import static java.util.stream.Collectors.joining;

import ai.onnx.proto.OnnxMl.ValueInfoProto;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.format.OnnxImporter.Mode;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.graph.Values;
import dev.rowmajor.kernels.model.Idioms;
import dev.rowmajor.kernels.model.Unbatching;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Makes a model's graph for one row. Its shape arithmetic is worked out anew for each shape of row.
 */
final class OnnxRows {
  /** A graph, and what its outputs stand for. */
  record Translation(Graph graph, List<OnnxValue> outputs) {}

  /** The rows in a batch that is only there to be followed through the model. */
  private static final int TRACED_ROWS = 2;

  /** Lengths to try for free axes, ahead of those that the model's constants have. */
  private static final long[] SAMPLE_LENGTHS = {8, 12, 7, 1, 2, 3, 4, 5, 6, 16, 32, 64, 128};

  private static final int MAX_TRIED_LENGTHS = 40;

  private final OnnxProgram program;
  private final Function<String, Tensor> weights;
  private final OnnxInputs declared;

  /** Set once a trace has found an output's batch elsewhere than on its first axis. */
  private volatile boolean movesBatch;

  OnnxRows(OnnxProgram program, Function<String, Tensor> weights) {
    this.program = program;
    this.weights = weights;
    this.declared = new OnnxInputs(program);
  }

  /**
   * The graph for rows of these shapes, for a model that has passed {@link #samples}.
   *
   * @throws KernelException if the shapes do not suit the model
   */
  Graph graph(List<Shape> shapes) {
    try {
      return row((input, shape) -> shapes.get(input), /* proving= */ false).graph;
    } catch (KernelException mismatch) {
      throw mismatch.in(
          "the model cannot take a row of shape "
              + shapes.stream().map(Shape::toString).collect(joining(" and ")));
    }
  }

  /**
   * Checks that the model is supported and keeps its rows apart, and gives its graph. If some
   * lengths are free, it gives the graphs for up to two choices of them.
   */
  List<Translation> samples() {
    List<Translation> samples = new ArrayList<>();
    List<KernelException> mismatches = new ArrayList<>();
    long[] lengths =
        LongStream.concat(LongStream.of(SAMPLE_LENGTHS), program.lengths())
            .filter(length -> length > 0 && length <= Shape.MAX_SIZE)
            .distinct()
            .limit(MAX_TRIED_LENGTHS)
            .toArray();
    for (long length : lengths) {
      try {
        samples.add(row((input, shape) -> shape.fill(axis -> (int) length), /* proving= */ true));
      } catch (KernelException failure) {
        mismatches.add(requireMismatch(failure));
      }
      if (samples.size() == 2 || isFixed()) {
        break;
      }
    }
    if (samples.isEmpty()) {
      KernelException first = mismatches.get(0);
      throw isFixed()
          ? new KernelException(ErrorCode.MALFORMED_FILE, first.detail(), first)
          : Refusals.unsupported(
              first.detail()
                  + "; no one length suits all its free axes, so export it with its widths fixed");
    }
    return samples;
  }

  private boolean isFixed() {
    return inputTypes().stream().allMatch(type -> type.shape().isFixed());
  }

  /** Any other failure is thrown on. */
  private static KernelException requireMismatch(KernelException failure) {
    if (failure.code() != ErrorCode.SHAPE_MISMATCH) {
      throw failure;
    }
    return failure;
  }

  /** One row's, with their free lengths. */
  List<TensorType> inputTypes() {
    return program.proto.getGraph().getInputList().stream().map(declared::rowType).toList();
  }

  /**
   * A model for any number of rows is simply given one. It is traced with more to see that they do
   * not mix, and where it cannot take a single row. One for a fixed number must always be traced.
   */
  private Translation row(BiFunction<Integer, Shape, Shape> shapes, boolean proving) {
    int batch = declared.batch();
    Translation row;
    if (batch == 1) {
      row = single(shapes, Mode.BATCH);
    } else if (batch != Shape.FREE) {
      row = traced(shapes, batch, OnnxRows::refuse);
    } else {
      row = ofAnyBatch(shapes, proving);
    }
    return new Translation(Idioms.apply(row.graph), row.outputs);
  }

  private Translation ofAnyBatch(BiFunction<Integer, Shape, Shape> shapes, boolean proving) {
    Translation one;
    try {
      one = single(shapes, Mode.ONE_OF_MANY);
    } catch (KernelException failure) {
      requireMismatch(failure);
      return unlessMismatched(() -> traced(shapes, TRACED_ROWS, OnnxRows::refuse))
          .orElseThrow(() -> failure);
    }
    Optional<Translation> traced =
        proving || movesBatch
            ? unlessMismatched(() -> traced(shapes, TRACED_ROWS, step -> one.graph))
            : Optional.empty();
    if (traced.isEmpty() || outputShapes(traced.get()).equals(outputShapes(one))) {
      return one;
    }
    movesBatch = true;
    return traced.get();
  }

  private static List<Shape> outputShapes(Translation row) {
    return row.graph.outputs().stream().map(output -> output.value().shape()).toList();
  }

  private static Optional<Translation> unlessMismatched(Supplier<Translation> attempt) {
    try {
      return Optional.of(attempt.get());
    } catch (KernelException failure) {
      requireMismatch(failure);
      return Optional.empty();
    }
  }

  private static Graph refuse(String step) {
    throw Refusals.unsupported(
        step
            + ", so its rows cannot be shown to be independent; export it with a free batch axis, or for one row");
  }

  private Translation single(BiFunction<Integer, Shape, Shape> shapes, Mode mode) {
    Translation whole = translate(shapes, 1, mode);
    List<Input> inputs = new ArrayList<>();
    List<Value> batches = new ArrayList<>();
    for (Input input : whole.graph.inputs()) {
      Input row = input.withShape(input.shape().without(List.of(0)));
      inputs.add(row);
      batches.add(Values.reshape(row, input.shape()));
    }
    List<Graph.Output> outputs = new ArrayList<>();
    for (Graph.Output output : whole.graph.apply(batches)) {
      Shape shape = output.value().shape();
      // The batch is first, unless a squeeze has dropped it or the model has moved it.
      outputs.add(
          new Graph.Output(
              output.name(),
              Values.reshape(
                  output.value(), shape.without(List.of(shape.dims().indexOf(1) == 0 ? 0 : -1)))));
    }
    return new Translation(new Graph(inputs, outputs), whole.outputs);
  }

  private Translation traced(
      BiFunction<Integer, Shape, Shape> shapes, int batch, Function<String, Graph> ifUnproven) {
    Translation whole = translate(shapes, batch, Mode.BATCH);
    return new Translation(Unbatching.apply(whole.graph, batch, ifUnproven), whole.outputs);
  }

  private Translation translate(BiFunction<Integer, Shape, Shape> shapes, int batch, Mode mode) {
    List<Input> inputs = new ArrayList<>();
    List<OnnxValue> outputs =
        new OnnxImporter(program, weights, mode)
            .run(
                given -> {
                  TensorType type = declared.rowType(given);
                  List<Integer> dims =
                      new ArrayList<>(shapes.apply(declared.indexOf(given), type.shape()).dims());
                  dims.add(0, batch);
                  Input input = new Input(given.getName(), type.withShape(new Shape(dims)));
                  inputs.add(input);
                  return OnnxValue.of(
                      input,
                      OnnxInputs.isText(given) ? OnnxValue.Kind.TEXT : OnnxValue.Kind.NUMBERS);
                });
    return new Translation(named(program, inputs, outputs), outputs);
  }

  static Graph named(OnnxProgram program, List<Input> inputs, List<OnnxValue> outputs) {
    List<ValueInfoProto> names = program.proto.getGraph().getOutputList();
    return new Graph(
        inputs,
        IntStream.range(0, outputs.size())
            .mapToObj(
                index -> new Graph.Output(names.get(index).getName(), outputs.get(index).value()))
            .toList());
  }
}
