package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.Refusals.quote;
import static dev.rowmajor.kernels.format.Refusals.unsupported;

import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import ai.onnx.proto.OnnxMl.TensorShapeProto.Dimension;
import ai.onnx.proto.OnnxMl.ValueInfoProto;
import dev.rowmajor.kernels.model.Unbatching;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.List;

/** What a model declares of its inputs, whose first axis is the batch. */
final class OnnxInputs {
  private final List<ValueInfoProto> inputs;

  OnnxInputs(OnnxProgram program) {
    inputs = program.proto.getGraph().getInputList();
  }

  /** The number of rows that the model was exported for, or {@link Shape#FREE}. */
  int batch() {
    return inputs.stream()
        .flatMap(input -> dimensions(input).stream().limit(1))
        .mapToInt(OnnxInputs::length)
        .max()
        .orElse(Shape.FREE);
  }

  int indexOf(ValueInfoProto input) {
    return inputs.indexOf(input);
  }

  static boolean isText(ValueInfoProto input) {
    return input.getType().getTensorType().getElemType() == DataType.STRING_VALUE;
  }

  /** The type with every axis, the batch included. */
  static TensorType wholeType(ValueInfoProto input) {
    if (!input.getType().hasTensorType()) {
      throw unsupported("a value that is not a dense tensor");
    }
    return new TensorType(
        isText(input)
            ? ElementType.INT64
            : OnnxTensors.element(
                OnnxTensors.encoding(input.getType().getTensorType().getElemType())),
        new Shape(dimensions(input).stream().map(OnnxInputs::length).toList()));
  }

  TensorType rowType(ValueInfoProto input) {
    TensorType whole = wholeType(input);
    if (whole.shape().rank() == 0) {
      throw unsupported("no declared batch axis; export it with a shape that starts with one");
    } else if (!Shape.agree(whole.shape().dim(0), batch()) || batch() == 0) {
      throw Unbatching.mixesRows(
          "its batch axis has %d rows and another has %d".formatted(whole.shape().dim(0), batch()));
    }
    for (Dimension later : dimensions(input).subList(1, whole.shape().rank())) {
      String name = later.getDimParam();
      // The first three stand for any unknown length, so two of them need not be equal.
      if (!List.of("", "?", "None").contains(name)
          && inputs.stream()
              .flatMap(other -> dimensions(other).stream().limit(1))
              .anyMatch(first -> first.getDimParam().equals(name))) {
        throw Unbatching.mixesRows(
            "the batch length %s is also on a later axis".formatted(quote(name)));
      }
    }
    return whole.withShape(whole.shape().without(List.of(0)));
  }

  private static int length(Dimension dimension) {
    // Some exporters write -1 for a length that they do not know.
    return dimension.hasDimValue() && dimension.getDimValue() != -1
        ? StoredTensor.lengthOf(dimension.getDimValue())
        : Shape.FREE;
  }

  private static List<Dimension> dimensions(ValueInfoProto declared) {
    return declared.getType().getTensorType().getShape().getDimList();
  }
}
