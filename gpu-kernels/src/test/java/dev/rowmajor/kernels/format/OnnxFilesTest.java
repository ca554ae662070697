package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.OnnxModel.attribute;
import static dev.rowmajor.kernels.format.OnnxModel.tensor;
import static dev.rowmajor.kernels.format.OnnxModel.withInput;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.testing.Reference;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class OnnxFilesTest {
  @Test
  void aPyTorchExportScoresAsNumPyDoesWithItsWeights(@TempDir Path directory) throws IOException {
    for (String name : List.of("model.onnx", "model.onnx.data", "weights.safetensors")) {
      Files.write(directory.resolve(name), MemoryFile.resourceBytes("/digits-torch/" + name));
    }
    Graph graph = OnnxFiles.read(DataFile.of(directory.resolve("model.onnx")));

    double[] pixels = IntStream.range(0, 64).mapToDouble(index -> index % 17).toArray();
    double[] logits = {
      -52.923232, 99.171549, -44.997328, -122.256333, 169.945410,
      -132.943068, -45.474316, 36.357547, 5.792218, -59.026844
    };
    assertThat(Reference.evaluate(graph, List.of(pixels)).get(0))
        .containsExactly(logits, within(1e-5));
    assertThat(graph.inputs()).extracting(Input::name).containsExactly("pixels");
    assertThat(graph.outputs()).extracting(Graph.Output::name).containsExactly("logits");
    assertThat(graph.calls())
        .extracting(call -> call.operator().name())
        .containsExactly("reshape", "dense", "relu", "dense", "reshape");

    DataFile weights = DataFile.of(directory.resolve("weights.safetensors"));
    assertThat(((Constant) graph.calls().get(3).operands().get(1)).tensor())
        .isEqualTo(TensorFiles.read(weights, Optional.of("2.weight")));
  }

  @Test
  void anInputWithAnInitializerIsAConstant() {
    OnnxModel model =
        withInput("N", 2).input("c", DataType.FLOAT, 2).counting("c", 2).node("y = Add(x, c)");
    assertThat(model.read().inputs()).extracting(Input::name).containsExactly("x");
    assertThat(model.score(10, 20)).containsExactly(11, 22);
  }

  @Test
  void listsEverythingUnsupportedInOneMessage() {
    OnnxModel model =
        withInput("N", 2, 2)
            .opset(10)
            .input("text", DataType.STRING, "N")
            .input("id", DataType.INT64, "N")
            .initializer(tensor("z", DataType.COMPLEX64))
            .node("a = Softmax(x)", attribute("axis", 0))
            .node("b = Conv(a, z)")
            .node("c = com.example.Relu(b)")
            .node("d = Conv(c)")
            .node("e = Gelu(d)", attribute("approximate", "fast"))
            .node("f = Relu(e)", attribute("limit", 6f))
            .node("y = Cast(f)", attribute("to", DataType.INT32_VALUE))
            .node("sum = Add(id, id)")
            .output("sum");
    model.assertUnsupported(
        "operators: Conv, com.example.Relu\n",
        "opset 10; export with opset 11 or later",
        "input 'text': the type string",
        "initializer 'z': the type complex64",
        "Softmax node 'a': axis 0 of [batch, 2, 2] is the batch axis",
        "Gelu node 'e': approximate = 'fast'",
        "Relu node 'f': the attribute limit",
        "Cast node 'y': a conversion to int32",
        "Add node 'sum': add: a must be float32 or float64");
  }

  @Test
  void refusesASoftmaxAlongAMiddleAxis() {
    withInput("N", 2, 2)
        .node("y = Softmax(x)", attribute("axis", 1))
        .assertUnsupported("axis 1 of [batch, 2, 2], which is not the last");
  }

  @Test
  void ignoresWhatNoOutputNeeds() {
    OnnxModel model =
        withInput("N")
            .initializer(tensor("z", DataType.STRING))
            .node("unused = Conv(x, z)")
            .node("y = Relu(x)");
    assertThat(model.score(3)).containsExactly(3);
  }

  @Test
  void namesTheNodeThatIsMalformed() {
    withInput("N", 2)
        .counting("w", 3, 3)
        .node("y = Gemm(x, w)")
        .assertMalformed("Gemm node 'y'", "expects 3 values");
    withInput("N", 1)
        .counting("w", 1, 1)
        .counting("c", 2)
        .node("y = Gemm(x, w, c)")
        .assertMalformed("Gemm node 'y': [2] does not broadcast to [batch, 1]");
    withInput("N", 1)
        .counting("s", 2)
        .node("y = LayerNormalization(x, s)")
        .assertMalformed("[2] does not broadcast to [batch, 1]");
    withInput("N").node("y = Add(x)").assertMalformed("Add node 'y': lacks input number 2");
    withInput("N").node("y = Relu(x, x)").assertMalformed("at most 1 inputs, but has 2");
    withInput("N").node("y = Softmax(x)", attribute("axis", 1)).assertMalformed("has no axis 1");
    withInput("N").node("y = Elu(x)", attribute("alpha", 1)).assertMalformed("must be FLOAT");
  }

  @Test
  void eachNameIsDefinedOnceAndBeforeItsUse() {
    withInput("N")
        .node("a = Relu(y)")
        .node("y = Relu(a)")
        .assertMalformed("nothing before it defines");
    withInput("N").assertMalformed("output 'y': nothing before it defines");
    withInput("N").node("y = Relu(x)").node("y = Tanh(x)").assertMalformed("'y' is defined twice");
  }

  @Test
  void readsTheLongestChainOfNodesAndNoLonger() {
    OnnxModel model = withInput("N").node("v1 = Relu(x)");
    for (int index = 2; index < OnnxImporter.MAX_NODES; index++) {
      model.node("v" + index + " = Relu(v" + (index - 1) + ")");
    }
    model.node("y = Relu(v" + (OnnxImporter.MAX_NODES - 1) + ")");
    assertThat(model.read().calls()).hasSizeGreaterThanOrEqualTo(OnnxImporter.MAX_NODES);
    model
        .node("z = Relu(y)")
        .file()
        .assertRefused(OnnxFiles::read, ErrorCode.LIMIT_EXCEEDED, "100000 nodes");
  }

  @Test
  void refusesMessagesThatNestTooDeeply() {
    GraphProto graph = GraphProto.getDefaultInstance();
    for (int level = 0; level < OnnxFiles.MAX_NESTING; level += 3) {
      AttributeProto.Builder branch = AttributeProto.newBuilder().setG(graph);
      graph = GraphProto.newBuilder().addNode(NodeProto.newBuilder().addAttribute(branch)).build();
    }
    MemoryFile.of("deep.onnx", ModelProto.newBuilder().setGraph(graph).build().toByteArray())
        .assertRefused(OnnxFiles::read, ErrorCode.MALFORMED_FILE, "nesting");
  }
}
