package dev.rowmajor.kernels.format;

import ai.onnx.proto.OnnxMl.AttributeProto.AttributeType;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import ai.onnx.proto.OnnxMl.TypeProto;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Builds a float64 model out of ONNX's operators, for frameworks that have no export of their own.
 */
public final class OnnxBuilder {
  /** With an input's number, a dot and a count, this is the key of each column that makes it up. */
  static final String COLUMN_KEY = "rowmajor.column.";

  private static final int IR_VERSION = 9;
  private static final int OPSET = 20;

  /** A tensor in the model. */
  public record Name(String text) {}

  private final ModelProto.Builder model = ModelProto.newBuilder().setIrVersion(IR_VERSION);
  private final Map<String, Tensor> weights = new HashMap<>();
  private int nameCount;

  /**
   * A vector for each row.
   *
   * @param width its length, or {@link Shape#FREE}
   * @param columns those that are laid end to end to make it, or none
   */
  public Name input(String name, int width, List<String> columns) {
    int number = model.getGraphBuilder().getInputCount();
    for (int index = 0; index < columns.size(); index++) {
      model
          .addMetadataPropsBuilder()
          .setKey(COLUMN_KEY + number + "." + index)
          .setValue(columns.get(index));
    }
    TypeProto.Tensor.Builder type =
        model
            .getGraphBuilder()
            .addInputBuilder()
            .setName(name)
            .getTypeBuilder()
            .getTensorTypeBuilder();
    type.setElemType(DataType.DOUBLE_VALUE)
        .getShapeBuilder()
        .addDimBuilder()
        .setDimValue(Shape.FREE);
    type.getShapeBuilder().addDimBuilder().setDimValue(width);
    return new Name(name);
  }

  public Name constant(Tensor values) {
    Name name = newName();
    weights.put(name.text, values);
    model
        .getGraphBuilder()
        .addInitializer(
            OnnxWeights.placeholder(
                name.text,
                OnnxTensors.dataType(values.element()),
                values.shape().dims().stream().map(Long::valueOf).toList()));
    return name;
  }

  public Name node(String operator, Name... inputs) {
    return node(operator, Map.of(), inputs);
  }

  public Name node(String operator, Map<String, Integer> attributes, Name... inputs) {
    Name name = newName();
    NodeProto.Builder node = add(operator, name.text, inputs);
    new TreeMap<>(attributes)
        .forEach(
            (key, value) ->
                node.addAttributeBuilder().setName(key).setType(AttributeType.INT).setI(value));
    return name;
  }

  public Name toDouble(Name value) {
    return node("Cast", Map.of("to", DataType.DOUBLE_VALUE), value);
  }

  public void output(String name, Name value) {
    add("Identity", name, value);
    model.getGraphBuilder().addOutputBuilder().setName(name);
  }

  /** Checks the model as if it had been read from a file. */
  public OnnxModel build() {
    ModelProto.Builder whole = model.clone();
    whole.addOpsetImportBuilder().setVersion(OPSET);
    return new OnnxModel(new OnnxProgram(whole.build()), OnnxModel.byName(weights));
  }

  private NodeProto.Builder add(String operator, String output, Name... inputs) {
    return model
        .getGraphBuilder()
        .addNodeBuilder()
        .setOpType(operator)
        .addOutput(output)
        .addAllInput(Stream.of(inputs).map(Name::text).toList());
  }

  private Name newName() {
    return new Name("rowmajor/" + nameCount++);
  }
}
