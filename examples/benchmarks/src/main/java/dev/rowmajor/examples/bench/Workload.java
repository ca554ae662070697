package dev.rowmajor.examples.bench;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.OperatorSetIdProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import ai.onnx.proto.OnnxMl.TensorShapeProto;
import ai.onnx.proto.OnnxMl.ValueInfoProto;
import dev.rowmajor.kernels.format.DataFile;
import dev.rowmajor.kernels.format.OnnxFiles;
import dev.rowmajor.kernels.graph.Graph;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * A float32 perceptron with seeded normal weights and ReLU between its layers.
 *
 * @param head the ONNX operator after the last layer
 * @param peerRows the batch size at which ONNX Runtime does best
 * @param tableRows enough rows to keep two cores busy for a second or two
 */
record Workload(String name, List<Integer> widths, String head, int peerRows, long tableRows)
    implements Serializable {
  static final int TOP_K = 10;

  static final List<Workload> ALL =
      List.of(
          new Workload("light", List.of(128, 64, 1), "Sigmoid", 1024, 4_000_000),
          new Workload("tabular", List.of(40, 128, 64, 1), "Sigmoid", 1024, 4_000_000),
          new Workload("medium", List.of(784, 512, 256, 10), "Softmax", 256, 200_000),
          new Workload("heavy", List.of(1024, 2048, 2048, 16), "Identity", 1024, 30_000));

  /**
   * A retrieval, a model with no width that is a multiple of a vector, and one with a wide result.
   */
  private static final List<Workload> OTHERS =
      List.of(
          new Workload("retrieval", List.of(256, 20_000), "TopK", 256, 30_000),
          new Workload("odd", List.of(101, 77, 3), "Softmax", 1024, 2_000_000),
          new Workload("wide", List.of(64, 384), "Identity", 1024, 1_000_000));

  static Workload named(String name) {
    return Stream.concat(ALL.stream(), OTHERS.stream())
        .filter(workload -> workload.name.equals(name))
        .findFirst()
        .orElseThrow();
  }

  static float[] normal(int count, long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    float[] values = new float[count];
    for (int index = 0; index < count; index++) {
      values[index] = (float) random.nextGaussian();
    }
    return values;
  }

  /** Stops a benchmark whose contenders give different answers. */
  static void requireClose(double ours, double theirs) {
    if (!(Math.abs(ours - theirs) <= 1e-4 * (1 + Math.abs(theirs)))) {
      throw new IllegalStateException("Rowmajor gives " + ours + " and the peer " + theirs);
    }
  }

  int inputs() {
    return widths.get(0);
  }

  int outputs() {
    return ranks() ? TOP_K : widths.get(widths.size() - 1);
  }

  /** Whether it gives the best scores as {@code y}, and their indices as {@code i}. */
  boolean ranks() {
    return head.equals("TopK");
  }

  boolean isTabular() {
    return name.equals("tabular");
  }

  /** The model, with the input {@code x} and the output {@code y}, laid out as PyTorch does it. */
  private ModelProto onnx() {
    GraphProto.Builder graph = GraphProto.newBuilder().setName(name);
    graph.addInput(batchOf("x", inputs())).addOutput(batchOf("y", outputs()));
    String previous = "x";
    for (int layer = 1; layer < widths.size(); layer++) {
      int in = widths.get(layer - 1);
      int out = widths.get(layer);
      graph.addInitializer(weights("w" + layer, out * in, in).addDims(out).addDims(in));
      graph.addInitializer(weights("b" + layer, out, in).addDims(out));
      graph.addNode(
          node("Gemm", "z" + layer, previous, "w" + layer, "b" + layer)
              .addAttribute(
                  AttributeProto.newBuilder()
                      .setName("transB")
                      .setType(AttributeProto.AttributeType.INT)
                      .setI(1)));
      boolean last = layer == widths.size() - 1;
      previous = last ? "y" : "h" + layer;
      graph.addNode(node(last ? head : "Relu", previous, "z" + layer));
    }
    if (ranks()) {
      graph.addInitializer(
          TensorProto.newBuilder()
              .setName("k")
              .setDataType(TensorProto.DataType.INT64_VALUE)
              .addDims(1)
              .addInt64Data(TOP_K));
      graph.getNodeBuilder(graph.getNodeCount() - 1).addInput("k").addOutput("i");
      ValueInfoProto.Builder indices = batchOf("i", TOP_K);
      indices.getTypeBuilder().getTensorTypeBuilder().setElemType(TensorProto.DataType.INT64_VALUE);
      graph.addOutput(indices);
    }
    return ModelProto.newBuilder()
        .setIrVersion(8)
        .addOpsetImport(OperatorSetIdProto.newBuilder().setVersion(17))
        .setGraph(graph)
        .build();
  }

  Path write(Path directory) throws IOException {
    return Files.write(directory.resolve(name + ".onnx"), onnx().toByteArray());
  }

  /** Each layer's weight and then its bias, as little-endian floats. */
  Path writeWeights(Path directory) throws IOException {
    List<Float> values =
        onnx().getGraph().getInitializerList().stream()
            .flatMap(tensor -> tensor.getFloatDataList().stream())
            .toList();
    ByteBuffer bytes =
        ByteBuffer.allocate(values.size() * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    values.forEach(bytes::putFloat);
    return Files.write(directory.resolve(name + ".f32"), bytes.array());
  }

  Graph graph() throws IOException {
    Path file = Files.write(Files.createTempFile(name, ".onnx"), onnx().toByteArray());
    try {
      return OnnxFiles.read(DataFile.of(file)).network().graph();
    } finally {
      Files.delete(file);
    }
  }

  private static TensorProto.Builder weights(String name, int count, int fanIn) {
    TensorProto.Builder tensor =
        TensorProto.newBuilder().setName(name).setDataType(TensorProto.DataType.FLOAT_VALUE);
    for (float value : normal(count, name.hashCode())) {
      tensor.addFloatData(value * (float) Math.sqrt(2.0 / fanIn));
    }
    return tensor;
  }

  private static NodeProto.Builder node(String operator, String output, String... inputs) {
    return NodeProto.newBuilder()
        .setOpType(operator)
        .addAllInput(List.of(inputs))
        .addOutput(output);
  }

  private static ValueInfoProto.Builder batchOf(String name, int width) {
    ValueInfoProto.Builder value = ValueInfoProto.newBuilder().setName(name);
    value
        .getTypeBuilder()
        .getTensorTypeBuilder()
        .setElemType(TensorProto.DataType.FLOAT_VALUE)
        .getShapeBuilder()
        .addDim(TensorShapeProto.Dimension.newBuilder().setDimParam("batch"))
        .addDim(TensorShapeProto.Dimension.newBuilder().setDimValue(width));
    return value;
  }
}
