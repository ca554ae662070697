package dev.rowmajor.kernels.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import ai.onnx.proto.OnnxMl.ValueInfoProto;
import dev.rowmajor.kernels.DeviceChoice;
import dev.rowmajor.kernels.Dispatcher;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.Constants;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.runtime.Programs;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.testing.TestGpu;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Runs the ONNX project's own operator cases, from the directory that {@link #PROPERTY} names. */
@EnabledIfSystemProperty(
    named = ConformanceTest.PROPERTY,
    matches = ".+",
    disabledReason = "set " + ConformanceTest.PROPERTY + " to a directory of ONNX's node cases")
class ConformanceTest {
  static final String PROPERTY = "rowmajor.test.conformance";

  @TestFactory
  Stream<DynamicTest> onTheCpu() throws IOException {
    return cases(DeviceChoice.CPU);
  }

  @Tag("gpu")
  @Tag("slow")
  @TestFactory
  Stream<DynamicTest> onTheGpu() throws IOException {
    TestGpu.start();
    return cases(DeviceChoice.GPU);
  }

  private static Stream<DynamicTest> cases(DeviceChoice device) throws IOException {
    try (Stream<Path> listing = Files.list(Path.of(System.getProperty(PROPERTY)))) {
      List<Path> cases = listing.filter(Files::isDirectory).sorted().toList();
      assertThat(cases).isNotEmpty();
      return cases.stream()
          .map(
              one ->
                  DynamicTest.dynamicTest(one.getFileName().toString(), () -> check(one, device)));
    }
  }

  private static void check(Path folder, DeviceChoice device) throws IOException {
    Path model = folder.resolve("model.onnx");
    Map<String, Tensor> inputs = new HashMap<>();
    for (ValueInfoProto input :
        ModelProto.parseFrom(Files.readAllBytes(model)).getGraph().getInputList()) {
      inputs.put(input.getName(), tensor(folder, "input_" + inputs.size()));
    }
    Graph graph = withFewestConstants(model, inputs);
    List<Tensor> row = graph.inputs().stream().map(input -> inputs.get(input.name())).toList();
    try (Program program =
        Dispatcher.shared().open(graph, row.stream().map(Tensor::shape).toList(), device)) {
      // The second row shows that no kernel strays into its neighbour.
      for (List<Tensor> outputs : Programs.runRows(program, List.of(row, row))) {
        for (int index = 0; index < outputs.size(); index++) {
          assertClose(
              folder.getFileName() + " output " + index,
              outputs.get(index),
              tensor(folder, "output_" + index));
        }
      }
    }
  }

  /** Only shapes and axes become constants, so that the kernels compute the rest. */
  private static Graph withFewestConstants(Path model, Map<String, Tensor> inputs) {
    try {
      return WholeModels.read(DataFile.of(model), Map.of());
    } catch (KernelException needsConstants) {
      assertThat(needsConstants).hasMessageContaining("depends on the rows' values");
      Map<String, Tensor> constants = new HashMap<>(inputs);
      constants
          .values()
          .removeIf(tensor -> tensor.shape().rank() > (tensor.element().isInteger() ? 1 : 0));
      return WholeModels.read(DataFile.of(model), constants);
    }
  }

  private static Tensor tensor(Path folder, String name) throws IOException {
    return OnnxTensors.readInline(
        TensorProto.parseFrom(
            Files.readAllBytes(folder.resolve("test_data_set_0/" + name + ".pb"))));
  }

  private static void assertClose(String name, Tensor actual, Tensor expected) {
    assertThat(actual.type()).as(name).isEqualTo(expected.type());
    if (!expected.element().isFloat()) {
      assertThat(Constants.numbers(actual)).as(name).isEqualTo(Constants.numbers(expected));
      return;
    }
    for (int index = 0; index < expected.size(); index++) {
      double wanted = expected.get(index);
      assertThat(actual.get(index))
          .as("%s, value %d", name, index)
          .isCloseTo(wanted, within(Double.isFinite(wanted) ? 1e-7 + 1e-3 * Math.abs(wanted) : 0));
    }
  }
}
