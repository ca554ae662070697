package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.Refusals.malformed;
import static dev.rowmajor.kernels.format.Refusals.overLimit;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import ai.onnx.proto.OnnxMl.TensorProto.DataLocation;
import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Parts a model into its program and its weights, and drops what no output needs. Each weight is
 * read at its first use, so that those behind a refused node cost nothing.
 */
final class OnnxWeights implements Function<String, Tensor> {
  static final int MAX_NODES = 100_000;

  /** A tensor of up to this many bytes stays in the program. */
  private static final int MAX_INLINE_BYTES = 512;

  final OnnxProgram program;
  private final OnnxTensors tensors;
  private final Map<String, TensorProto> stored = new HashMap<>();
  private final Map<String, Tensor> read = new HashMap<>();

  OnnxWeights(ModelProto model, DataFile file) {
    GraphProto graph = model.getGraph();
    if (model.getOpsetImportCount() == 0) {
      throw malformed("not an ONNX model, or a truncated one: it names no operator set");
    } else if (graph.getNodeCount() > MAX_NODES) {
      throw overLimit(
          "a model may have %d nodes, but has %d".formatted(MAX_NODES, graph.getNodeCount()));
    } else if (graph.getOutputCount() == 0) {
      throw malformed("the model has no outputs");
    }
    tensors = new OnnxTensors(file);
    ModelProto bare =
        ModelProto.newBuilder()
            .setIrVersion(model.getIrVersion())
            .addAllOpsetImport(model.getOpsetImportList())
            .addAllMetadataProps(
                model.getMetadataPropsList().stream()
                    .filter(entry -> entry.getKey().startsWith(OnnxBuilder.COLUMN_KEY))
                    .toList())
            .setGraph(strip(graph))
            .build();
    try {
      // The copy refers to none of the file's bytes, which can then be collected.
      program = new OnnxProgram(ModelProto.parseFrom(bare.toByteArray()));
    } catch (InvalidProtocolBufferException e) {
      throw new AssertionError("it was just written", e);
    }
  }

  @Override
  public Tensor apply(String name) {
    return read.computeIfAbsent(
        name, unread -> tensors.read(Objects.requireNonNull(stored.get(name))));
  }

  /** How a program stands for a weight. */
  static TensorProto placeholder(String name, int dataType, List<Long> dims) {
    return TensorProto.newBuilder()
        .setName(name)
        .setDataType(dataType)
        .addAllDims(dims)
        .setDataLocation(DataLocation.EXTERNAL)
        .build();
  }

  private GraphProto strip(GraphProto graph) {
    Set<String> needed = new HashSet<>();
    graph.getOutputList().forEach(output -> needed.add(output.getName()));
    List<TensorProto> initializers = new ArrayList<>(graph.getInitializerList());
    Deque<NodeProto> nodes = new ArrayDeque<>();
    // One backward pass is enough, since ONNX's nodes are sorted.
    for (int index = graph.getNodeCount() - 1; index >= 0; index--) {
      NodeProto node = graph.getNode(index);
      if (node.getOutputList().stream().anyMatch(needed::contains)) {
        reads(node).filter(name -> !name.isEmpty()).forEach(needed::add);
        if (node.getOpType().equals("Constant")
            && node.getAttributeCount() == 1
            && isLarge(node.getAttribute(0).getT())) {
          initializers.add(
              node.getAttribute(0).getT().toBuilder().setName(node.getOutput(0)).build());
        } else {
          nodes.push(
              node.toBuilder()
                  .clearDocString()
                  .setUnknownFields(NodeProto.getDefaultInstance().getUnknownFields())
                  .build());
        }
      }
    }
    // Older exporters list every weight as an input too.
    Set<String> constants =
        initializers.stream()
            .map(TensorProto::getName)
            .collect(Collectors.toCollection(HashSet::new));
    graph.getSparseInitializerList().forEach(sparse -> constants.add(sparse.getValues().getName()));
    return GraphProto.newBuilder()
        .setName(graph.getName())
        .addAllInput(
            graph.getInputList().stream()
                .filter(input -> !constants.contains(input.getName()))
                .toList())
        .addAllOutput(graph.getOutputList())
        .addAllNode(nodes)
        .addAllInitializer(
            initializers.stream()
                .filter(one -> needed.contains(one.getName()))
                .map(this::strip)
                .toList())
        .addAllSparseInitializer(
            graph.getSparseInitializerList().stream()
                .filter(one -> needed.contains(one.getValues().getName()))
                .toList())
        .build();
  }

  private TensorProto strip(TensorProto tensor) {
    if (!isLarge(tensor)) {
      return tensor;
    }
    stored.put(tensor.getName(), tensor);
    return placeholder(tensor.getName(), tensor.getDataType(), tensor.getDimsList());
  }

  private static boolean isLarge(TensorProto tensor) {
    return tensor.getDataType() != DataType.STRING_VALUE
        && (OnnxProgram.isWeight(tensor) || tensor.getSerializedSize() > MAX_INLINE_BYTES);
  }

  /** The names that a node reads, also in its subgraphs. */
  private static Stream<String> reads(NodeProto node) {
    return Stream.concat(
        node.getInputList().stream(),
        node.getAttributeList().stream()
            .map(AttributeProto::getG)
            .flatMap(
                graph ->
                    Stream.concat(
                        graph.getNodeList().stream().flatMap(OnnxWeights::reads),
                        graph.getOutputList().stream().map(output -> output.getName()))));
  }
}
