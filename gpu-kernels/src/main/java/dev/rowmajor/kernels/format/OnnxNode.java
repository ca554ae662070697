package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.Refusals.malformed;
import static dev.rowmajor.kernels.format.Refusals.unsupported;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.AttributeProto.AttributeType;
import ai.onnx.proto.OnnxMl.NodeProto;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.Constants;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** A node's inputs and attributes, as its translation asks for them. */
final class OnnxNode {
  final OnnxImporter importer;
  private final NodeProto proto;
  private final List<Optional<OnnxValue>> operands;

  /** An optional input that the node leaves out is empty. */
  OnnxNode(OnnxImporter importer, NodeProto proto, List<Optional<OnnxValue>> operands) {
    this.importer = importer;
    this.proto = proto;
    this.operands = operands;
  }

  /** The version of the operator set that gives the node its meaning. */
  long opset() {
    return importer.program.opset();
  }

  int outputCount() {
    return proto.getOutputCount();
  }

  String inputName(int index) {
    return Refusals.quote(proto.getInput(index));
  }

  OnnxValue operand(int index) {
    return operands.stream()
        .skip(index)
        .findFirst()
        .flatMap(one -> one)
        .orElseThrow(() -> malformed("lacks input number " + (index + 1)));
  }

  Value x() {
    return input(0);
  }

  int rank() {
    return x().shape().rank();
  }

  Value input(int index) {
    return operand(index).value();
  }

  Optional<Value> optional(int index) {
    return index < operands.size() ? operands.get(index).map(OnnxValue::value) : Optional.empty();
  }

  List<OnnxValue> inputsGiven() {
    return operands.stream().flatMap(Optional::stream).toList();
  }

  /** What the inputs from number {@code first} on stand for, which must be alike. */
  OnnxValue.Kind commonKind(int first) {
    List<OnnxValue.Kind> kinds = inputsGiven().stream().skip(first).map(OnnxValue::kind).toList();
    if (kinds.stream().map(OnnxValue.Kind::isString).distinct().count() > 1) {
      throw unsupported("strings together with numbers");
    }
    return kinds.stream().max(Comparator.naturalOrder()).orElse(OnnxValue.Kind.NUMBERS);
  }

  boolean isIdentity() {
    return proto.getOpType().equals("Identity");
  }

  /** At least one. */
  List<Value> inputs() {
    return IntStream.range(0, Math.max(1, operands.size())).mapToObj(this::input).toList();
  }

  /** An input that shapes the result, and so must follow from constants and shapes alone. */
  Tensor constant(int index) {
    return Constants.of(input(index))
        .orElseThrow(
            () ->
                unsupported(
                    "the input %s, which depends on the rows' values".formatted(inputName(index))));
  }

  List<Long> longs(int index) {
    Tensor values = constant(index).cast(ElementType.INT64);
    return IntStream.range(0, values.size()).mapToObj(values::getLong).toList();
  }

  /** A list that was an attribute in older opsets, and is an input in newer ones. */
  Optional<List<Long>> longs(String attribute, int index) {
    return longs(attribute).or(() -> optional(index).map(given -> longs(index)));
  }

  /** An axis of the first input. */
  int axis(long fallback) {
    return resolve(integer("axis", fallback), rank());
  }

  static int resolve(long axis, int rank) {
    require(axis >= -rank && axis < rank, "a tensor of rank " + rank + " has no axis " + axis);
    return (int) (axis < 0 ? axis + rank : axis);
  }

  static List<Integer> resolve(List<Long> axes, int rank) {
    return axes.stream().map(axis -> resolve(axis, rank)).toList();
  }

  /** Refuses shapes that the operator does not take, which may be the fault of one row. */
  static void require(boolean holds, String problem) {
    if (!holds) {
      throw new KernelException(ErrorCode.SHAPE_MISMATCH, problem);
    }
  }

  Optional<AttributeProto> find(String name, AttributeType type) {
    Optional<AttributeProto> found =
        proto.getAttributeList().stream().filter(one -> one.getName().equals(name)).findFirst();
    if (found.isPresent() && found.get().getType() != type) {
      throw malformed(
          "the attribute '%s' must be %s, but is %s".formatted(name, type, found.get().getType()));
    }
    return found;
  }

  long integer(String name, long fallback) {
    return find(name, AttributeType.INT).map(AttributeProto::getI).orElse(fallback);
  }

  boolean flag(String name) {
    return integer(name, 0) != 0;
  }

  double number(String name, float fallback) {
    return find(name, AttributeType.FLOAT).map(AttributeProto::getF).orElse(fallback);
  }

  String text(String name, String fallback) {
    return find(name, AttributeType.STRING).map(one -> one.getS().toStringUtf8()).orElse(fallback);
  }

  /** One of some words, the first by default. */
  String choice(String name, String... words) {
    String word = text(name, words[0]);
    if (!List.of(words).contains(word)) {
      throw unsupported(name + " = " + Refusals.quote(word));
    }
    return word;
  }

  Optional<List<Long>> longs(String name) {
    return find(name, AttributeType.INTS).map(AttributeProto::getIntsList);
  }

  Optional<List<String>> strings(String name) {
    return find(name, AttributeType.STRINGS).map(OnnxProgram::strings);
  }

  /**
   * The one among some attributes that the node has, as a constant. Among several, an empty list
   * counts as none.
   */
  Optional<OnnxValue> value(String... names) {
    List<OnnxValue> given =
        proto.getAttributeList().stream()
            .filter(one -> List.of(names).contains(one.getName()))
            .map(importer.program::valueOf)
            .toList();
    List<OnnxValue> filled =
        given.stream().filter(one -> given.size() == 1 || one.value().shape().size() > 0).toList();
    if (filled.size() > 1) {
      throw malformed(
          "needs one of the attributes %s, but has %d".formatted(List.of(names), filled.size()));
    }
    return filled.stream().findFirst();
  }

  OnnxValue required(String... names) {
    return value(names)
        .orElseThrow(() -> malformed("needs one of the attributes " + List.of(names)));
  }
}
