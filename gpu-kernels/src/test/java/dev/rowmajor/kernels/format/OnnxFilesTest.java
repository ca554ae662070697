package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.TinyModel.attribute;
import static dev.rowmajor.kernels.format.TinyModel.tensor;
import static dev.rowmajor.kernels.format.TinyModel.withInput;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import dev.rowmajor.kernels.Predictor;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.testing.Reference;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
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
    Graph graph = OnnxFiles.read(DataFile.of(directory.resolve("model.onnx"))).network().graph();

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
        .containsExactly("dense", "relu", "dense");

    DataFile weights = DataFile.of(directory.resolve("weights.safetensors"));
    assertThat(((Constant) graph.calls().get(2).operands().get(1)).tensor())
        .isEqualTo(TensorFiles.read(weights, Optional.of("2.weight")));
  }

  @Test
  void anInputWithAnInitializerIsAConstant() {
    TinyModel model =
        withInput("N", 2).input("c", DataType.FLOAT, 2).counting("c", 2).node("y = Add(x, c)");
    assertThat(model.read().inputs()).extracting(Input::name).containsExactly("x");
    assertThat(model.score(10, 20)).containsExactly(11, 22);
  }

  @Test
  void listsEverythingUnsupportedInOneMessage() {
    TinyModel model =
        withInput("N", 2, 2)
            .opset(10)
            .input("text", DataType.STRING, "N")
            .input("wave", DataType.COMPLEX128, "N")
            .input("id", DataType.INT64, "N", 2)
            .initializer(tensor("z", DataType.COMPLEX64))
            .nodes(
                """
                b = Conv(x, z)
                c = com.example.Relu(b)
                d = Conv(c)
                e = ai.onnx.ml.TreeEnsembleClassifier(d)
                f = Relu<limit=6.0>(e)
                g = Gelu<approximate='fast'>(x)
                h = Cast<to=1>(text)
                i = OneHot(id, 3, [0 1])
                j = Sigmoid(id)
                y = Loop(f, g, h, i, j, wave)
                """)
            .output("text");
    model.assertUnsupported(
        "operators: Conv, Loop, ai.onnx.ml.TreeEnsembleClassifier, com.example.Relu\n",
        "opset 10; export with opset 11 or later",
        "input 'wave': the type complex128",
        "initializer 'z': the type complex64",
        "Gelu node 'g': approximate = 'fast'",
        "Relu node 'f': the attribute limit",
        "Cast node 'h': a conversion between strings and numbers",
        "Sigmoid node 'j': sigmoid: x must be float32 or float64",
        "output 'text': strings that are copied from an input");
  }

  @Test
  void aSoftmaxMayRunAlongAMiddleAxis() {
    assertThat(withInput("N", 2, 2).node("y = Softmax<axis=1>(x)").score(1, 2, 3, 2))
        .containsExactly(new double[] {0.119203, 0.5, 0.880797, 0.5}, within(1e-6));
  }

  @Test
  void computesWithIntegersAndBooleans() {
    Predictor model =
        new TinyModel()
            .input("id", DataType.INT64, "N")
            .input("flag", DataType.BOOL, "N")
            .nodes(
                """
                sum = Add(id, id)
                third = Div(sum, 3)
                y = Where(flag, sum, third)
                """)
            .predictor();
    assertThat(model.predict(Map.of("id", (1L << 60) + 1, "flag", true)))
        .containsEntry("y", (1L << 61) + 2);
    assertThat(model.predict(Map.of("id", -4, "flag", false))).containsEntry("y", -2L);
    assertThat(withInput("N").node("y = Cast<to=6>(x)").predict(-2.9)).isEqualTo(-2L);
  }

  @Test
  void ignoresWhatNoOutputNeeds() {
    TinyModel model =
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
        .assertMalformed("Gemm node 'y': C does not broadcast to [1, 1]");
    withInput("N", 1)
        .counting("s", 2)
        .node("y = LayerNormalization(x, s)")
        .assertMalformed("the scale and the bias do not broadcast to [1, 1]");
    withInput("N").node("y = InstanceNormalization(x, x, x)").assertMalformed("a channel axis");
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
    TinyModel model = withInput("N").node("v1 = Relu(x)");
    for (int index = 2; index < OnnxWeights.MAX_NODES; index++) {
      model.node("v" + index + " = Relu(v" + (index - 1) + ")");
    }
    model.node("y = Relu(v" + (OnnxWeights.MAX_NODES - 1) + ")");
    assertThat(model.read().calls()).hasSizeGreaterThanOrEqualTo(OnnxWeights.MAX_NODES);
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
