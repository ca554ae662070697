package dev.rowmajor.kernels.format;

import ai.onnx.proto.OnnxMl.ModelProto;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Composite;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.op.Arguments;
import dev.rowmajor.kernels.op.Schema;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * A model with free lengths, as an operator that expands for each shape of row. Its operands are
 * the model's inputs and then its weights.
 */
public final class OnnxOperator implements Composite {
  private static final Schema SCHEMA =
      Schema.named("model").inputs("x*: any").outputs("y+: float32").build().internal("onnx");
  private static final int MAX_REMEMBERED_SHAPES = 2048;

  private final OnnxProgram program;
  private final OnnxRows rows;
  private final int inputCount;
  private final List<Graph> samples;
  private final LoadingCache<List<Shape>, Graph> graphs;

  OnnxOperator(OnnxProgram program, OnnxRows rows) {
    this.program = program;
    this.rows = rows;
    this.inputCount = program.proto.getGraph().getInputCount();
    this.samples = rows.samples().stream().map(OnnxRows.Translation::graph).toList();
    this.graphs =
        Caffeine.newBuilder().maximumSize(MAX_REMEMBERED_SHAPES).softValues().build(rows::graph);
  }

  /** The operator of a call that had this {@link #source} and these operands in another JVM. */
  public static OnnxOperator of(String source, List<Value> operands) {
    OnnxProgram program;
    try {
      program = new OnnxProgram(ModelProto.parseFrom(Base64.getDecoder().decode(source)));
    } catch (InvalidProtocolBufferException e) {
      throw new IllegalArgumentException("not the source of a model", e);
    }
    Map<String, Tensor> weights = new HashMap<>();
    Iterator<Value> each = operands.listIterator(program.proto.getGraph().getInputCount());
    program.weightNames().forEach(name -> weights.put(name, ((Constant) each.next()).tensor()));
    return new OnnxOperator(program, new OnnxRows(program, OnnxModel.byName(weights)));
  }

  /** The model without its weights, as text. */
  public String source() {
    return Base64.getEncoder().encodeToString(program.proto.toByteArray());
  }

  @Override
  public Schema schema() {
    return SCHEMA;
  }

  @Override
  public List<TensorType> infer(Arguments arguments) {
    List<Shape> shapes = shapes(arguments);
    return IntStream.range(0, shapes.size())
        .mapToObj(
            index ->
                samples.get(0).outputs().get(index).value().type().withShape(shapes.get(index)))
        .toList();
  }

  /** Until rows give their lengths, an output's length is free where the samples' differ. */
  @Override
  public List<Shape> shapes(Arguments arguments) {
    List<Graph> seen = bound(arguments).map(List::of).orElse(samples);
    List<Shape> shapes = new ArrayList<>();
    for (Graph.Output output : samples.get(0).outputs()) {
      Shape first = seen.get(0).outputs().get(shapes.size()).value().shape();
      Shape last = seen.get(seen.size() - 1).outputs().get(shapes.size()).value().shape();
      if (first.rank() != output.value().shape().rank() || last.rank() != first.rank()) {
        throw SCHEMA.error(
            ErrorCode.SHAPE_MISMATCH,
            "the rank of output '%s' changes with the row's lengths".formatted(output.name()));
      }
      shapes.add(
          new Shape(
              first.axes().stream()
                  .map(axis -> first.dim(axis) == last.dim(axis) ? first.dim(axis) : Shape.FREE)
                  .toList()));
    }
    return shapes;
  }

  @Override
  public Shape expectedShape(Arguments arguments, int input) {
    return input < inputCount
        ? arguments.shape(input).fill(rows.inputTypes().get(input).shape()::dim)
        : arguments.shape(input);
  }

  @Override
  public double operations(Arguments arguments) {
    return bound(arguments).orElse(samples.get(0)).operationsPerRow();
  }

  @Override
  public List<Value> expand(Call call, Consumer<Check> checks) {
    return bound(call.arguments())
        .orElseThrow()
        .apply(call.operands().subList(0, inputCount))
        .stream()
        .map(Graph.Output::value)
        .toList();
  }

  private Optional<Graph> bound(Arguments arguments) {
    List<Shape> shapes =
        arguments.types().stream().limit(inputCount).map(TensorType::shape).toList();
    return shapes.stream().allMatch(Shape::isFixed)
        ? Optional.of(graphs.get(shapes))
        : Optional.empty();
  }
}
