package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.StoredTensor.CHUNK_VALUES;

import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.StringStringEntryProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import ai.onnx.proto.OnnxMl.ValueInfoProto;
import dev.rowmajor.kernels.error.Text;
import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.model.Edge;
import dev.rowmajor.kernels.model.Network;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.HostBuffer;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

/** An ONNX model that has been read whole and checked. It needs its files no more. */
public final class OnnxModel {
  private final OnnxProgram program;
  private final Map<String, Tensor> weights = new LinkedHashMap<>();
  private final Network network;

  OnnxModel(OnnxProgram program, Function<String, Tensor> reader) {
    this.program = program;
    List<OnnxRows.Translation> samples = new OnnxRows(program, reader).samples();
    program.weightNames().forEach(name -> weights.put(name, reader.apply(name)));
    OnnxRows rows = new OnnxRows(program, byName(weights));
    List<Edge> inputs = new ArrayList<>();
    rows.inputTypes().forEach(type -> inputs.add(inputEdge(inputs.size(), type)));
    Graph sample = samples.get(0).graph();
    Graph graph =
        inputs.stream().allMatch(input -> input.type().shape().isFixed())
            ? sample
            : callOf(new OnnxOperator(program, rows), inputs, sample);
    List<Edge> outputs = new ArrayList<>();
    for (Graph.Output output : graph.outputs()) {
      // It becomes a field's name, which Spark and Scala print as it is.
      if (!Text.inert(output.name()).equals(output.name())) {
        throw Refusals.unsupported(
            "a notebook would take the name of the output %s for a command; rename it"
                .formatted(Refusals.quote(output.name())));
      }
      OnnxValue meaning = samples.get(0).outputs().get(outputs.size());
      outputs.add(
          new Edge(
              output.name(),
              output.value().type(),
              meaning.kind().isString(),
              meaning.keys(),
              List.of()));
    }
    network =
        new Network(
            graph,
            sample,
            List.copyOf(inputs),
            List.copyOf(outputs),
            program.vocabulary(),
            program.parameterCount());
  }

  static Function<String, Tensor> byName(Map<String, Tensor> weights) {
    return name -> Objects.requireNonNull(weights.get(name));
  }

  public Network network() {
    return network;
  }

  /** The bytes in its weights. */
  public long weightBytes() {
    return weights.values().stream().mapToLong(weight -> weight.type().bytes()).sum();
  }

  /**
   * Writes the model, with its weights in the types that they are computed in.
   *
   * @param sideName the name that the side file must have, beside the model's
   */
  public void write(OutputStream model, String sideName, OutputStream side) throws IOException {
    ModelProto.Builder proto = program.proto.toBuilder();
    long offset = 0;
    for (TensorProto.Builder initializer : proto.getGraphBuilder().getInitializerBuilderList()) {
      Tensor weight = weights.get(initializer.getName());
      if (weight != null) {
        initializer.setDataType(OnnxTensors.dataType(weight.element()));
        initializer.addExternalDataBuilder().setKey("location").setValue(sideName);
        initializer.addExternalDataBuilder().setKey("offset").setValue(Long.toString(offset));
        offset += write(weight, side);
      }
    }
    proto.build().writeTo(model);
  }

  private static long write(Tensor weight, OutputStream side) throws IOException {
    if (weight.element() == ElementType.BOOL) {
      for (int index = 0; index < weight.size(); index++) {
        side.write((int) weight.getLong(index));
      }
      return weight.size();
    }
    ByteBuffer bytes =
        ByteBuffer.allocate(CHUNK_VALUES * weight.element().bytes()).order(ByteOrder.LITTLE_ENDIAN);
    for (int done = 0, count; done < weight.size(); done += count) {
      count = Math.min(CHUNK_VALUES, weight.size() - done);
      weight.copyTo(done, HostBuffer.view(weight.element(), bytes), 0, count);
      side.write(bytes.array(), 0, count * weight.element().bytes());
    }
    return weight.type().bytes();
  }

  private Edge inputEdge(int index, TensorType type) {
    ValueInfoProto declared = program.proto.getGraph().getInput(index);
    List<String> columns =
        program.proto.getMetadataPropsList().stream()
            .filter(entry -> entry.getKey().startsWith(OnnxBuilder.COLUMN_KEY + index + "."))
            .map(StringStringEntryProto::getValue)
            .toList();
    return new Edge(declared.getName(), type, OnnxInputs.isText(declared), List.of(), columns);
  }

  private Graph callOf(OnnxOperator operator, List<Edge> edges, Graph sample) {
    List<Input> inputs = edges.stream().map(edge -> new Input(edge.name(), edge.type())).toList();
    List<Value> operands =
        Stream.<Value>concat(inputs.stream(), weights.values().stream().map(Constant::new))
            .toList();
    Iterator<Value> results = new Call(operator, operands, Attributes.NONE).results().iterator();
    return new Graph(
        inputs,
        sample.outputs().stream()
            .map(output -> new Graph.Output(output.name(), results.next()))
            .toList());
  }
}
