package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.Refusals.malformed;
import static dev.rowmajor.kernels.format.Refusals.unsupported;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.OperatorSetIdProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import ai.onnx.proto.OnnxMl.TensorProto.DataLocation;
import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import com.google.protobuf.ByteString;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Values;
import dev.rowmajor.kernels.model.Vocabulary;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A model without its weights, which are the initializers that are marked as external. */
final class OnnxProgram {
  static final String DEFAULT_STRING = "_Unused";

  final ModelProto proto;
  private final long opset;
  private final Vocabulary vocabulary;

  OnnxProgram(ModelProto proto) {
    this.proto = proto;
    this.opset =
        proto.getOpsetImportList().stream()
            .filter(set -> isDefaultDomain(set.getDomain()))
            .mapToLong(OperatorSetIdProto::getVersion)
            .max()
            .orElse(0);
    this.vocabulary = new Vocabulary(strings(proto.getGraph()));
  }

  static boolean isDefaultDomain(String domain) {
    return domain.isEmpty() || domain.equals("ai.onnx");
  }

  static boolean isWeight(TensorProto initializer) {
    return initializer.getDataLocation() == DataLocation.EXTERNAL;
  }

  long opset() {
    return opset;
  }

  Vocabulary vocabulary() {
    return vocabulary;
  }

  List<String> weightNames() {
    return proto.getGraph().getInitializerList().stream()
        .filter(OnnxProgram::isWeight)
        .map(TensorProto::getName)
        .toList();
  }

  /** The floats in its tensors and in the lists of its nodes, single numbers aside. */
  long parameterCount() {
    GraphProto graph = proto.getGraph();
    Set<Integer> floats =
        Set.of(
            DataType.FLOAT_VALUE,
            DataType.DOUBLE_VALUE,
            DataType.FLOAT16_VALUE,
            DataType.BFLOAT16_VALUE);
    return attributes(graph).mapToLong(AttributeProto::getFloatsCount).sum()
        + graph.getInitializerList().stream()
            .filter(tensor -> floats.contains(tensor.getDataType()) && tensor.getDimsCount() > 0)
            .mapToLong(tensor -> tensor.getDimsList().stream().reduce(1L, (a, b) -> a * b))
            .sum();
  }

  /** The lengths that its constants have, among which is any width that an input must have. */
  LongStream lengths() {
    GraphProto graph = proto.getGraph();
    Stream<Long> ofModels =
        graph.getNodeList().stream()
            .map(
                node ->
                    (long) floatCount(node, "coefficients")
                        / Math.max(1, floatCount(node, "intercepts")));
    return Stream.of(
            ofModels,
            attributes(graph).map(attribute -> (long) attribute.getFloatsCount()),
            graph.getInitializerList().stream().flatMap(tensor -> tensor.getDimsList().stream()))
        .flatMapToLong(lengths -> lengths.mapToLong(Long::longValue));
  }

  /** A tensor whose values are in the message itself. */
  OnnxValue valueOf(TensorProto tensor) {
    if (tensor.getDataType() != DataType.STRING_VALUE) {
      if (isWeight(tensor)) {
        throw unsupported(
            "a side file for anything but the main graph's initializers and constants");
      }
      return OnnxValue.numbers(new Constant(OnnxTensors.readInline(tensor)));
    }
    return labels(decode(tensor.getStringDataList()), StoredTensor.shapeOf(tensor.getDimsList()));
  }

  OnnxValue valueOf(AttributeProto attribute) {
    return switch (attribute.getType()) {
      case TENSOR -> valueOf(attribute.getT());
      case STRING -> labels(List.of(attribute.getS().toStringUtf8()), Shape.of());
      case STRINGS -> labels(strings(attribute), Shape.of(attribute.getStringsCount()));
      case INT -> OnnxValue.numbers(Values.reshape(Values.longs(attribute.getI())));
      case INTS ->
          OnnxValue.numbers(
              Values.longs(attribute.getIntsList().stream().mapToLong(Long::longValue).toArray()));
      case FLOAT ->
          OnnxValue.numbers(new Constant(Tensor.scalar(ElementType.FLOAT32, attribute.getF())));
      case FLOATS ->
          OnnxValue.numbers(
              new Constant(
                  Tensor.of(
                          attribute.getFloatsList().stream()
                              .mapToDouble(Float::doubleValue)
                              .toArray())
                      .cast(ElementType.FLOAT32)));
      default ->
          throw malformed(
              "the attribute %s is %s"
                  .formatted(Refusals.quote(attribute.getName()), attribute.getType()));
    };
  }

  static List<String> strings(AttributeProto attribute) {
    return decode(attribute.getStringsList());
  }

  private OnnxValue labels(List<String> words, Shape shape) {
    return OnnxValue.of(
        Values.reshape(Values.longs(words.stream().mapToLong(vocabulary::code).toArray()), shape),
        OnnxValue.Kind.LABELS);
  }

  private static Stream<String> strings(GraphProto graph) {
    Stream<ByteString> stored =
        graph.getInitializerList().stream().flatMap(tensor -> tensor.getStringDataList().stream());
    return Stream.of(
            Stream.of(DEFAULT_STRING),
            stored.map(ByteString::toStringUtf8),
            attributes(graph).flatMap(OnnxProgram::stringsIn))
        .flatMap(words -> words);
  }

  private static Stream<String> stringsIn(AttributeProto attribute) {
    return switch (attribute.getType()) {
      case STRING -> Stream.of(attribute.getS().toStringUtf8());
      case STRINGS -> strings(attribute).stream();
      case TENSOR -> decode(attribute.getT().getStringDataList()).stream();
      case GRAPH -> strings(attribute.getG());
      default -> Stream.empty();
    };
  }

  private static Stream<AttributeProto> attributes(GraphProto graph) {
    return graph.getNodeList().stream().flatMap(node -> node.getAttributeList().stream());
  }

  private static int floatCount(NodeProto node, String name) {
    return node.getAttributeList().stream()
        .filter(one -> one.getName().equals(name))
        .mapToInt(AttributeProto::getFloatsCount)
        .sum();
  }

  private static List<String> decode(List<ByteString> words) {
    return words.stream().map(ByteString::toStringUtf8).toList();
  }
}
