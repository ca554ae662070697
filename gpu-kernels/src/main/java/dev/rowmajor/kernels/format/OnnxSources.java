package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.Refusals.malformed;
import static dev.rowmajor.kernels.graph.Values.expand;
import static dev.rowmajor.kernels.graph.Values.longs;
import static dev.rowmajor.kernels.graph.Values.reshape;

import ai.onnx.proto.OnnxMl.AttributeProto.AttributeType;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.List;
import java.util.stream.IntStream;

/** Translates the ONNX operators that follow from constants and shapes, and so fold away. */
final class OnnxSources {
  private static final int MAX_RANGE = 1 << 24;

  private OnnxSources() {}

  static void addTo(OnnxOperators table) {
    String forms = "value value_float value_floats value_int value_ints value_string value_strings";
    table.general("Constant " + forms, 0, node -> List.of(node.required(forms.split(" ", -1))));
    table.numeric("ConstantOfShape value", 1, OnnxSources::filled);
    table.numeric("Range stash_type", 3, OnnxSources::steps);
    table.general("Shape start end", 1, node -> List.of(OnnxValue.numbers(shape(node))));
    table.general(
        "Size", 1, node -> List.of(OnnxValue.numbers(reshape(longs(node.x().shape().size())))));
    table.general("If then_branch else_branch", 1, OnnxSources::branch);
  }

  private static Value filled(OnnxNode node) {
    Value value =
        node.value("value")
            .map(OnnxValue::value)
            .orElse(new Constant(Tensor.scalar(ElementType.FLOAT32, 0)));
    return expand(reshape(value), OnnxShapes.shapeOf(node.longs(0)));
  }

  private static Value steps(OnnxNode node) {
    double[] given =
        IntStream.range(0, 3)
            .mapToDouble(index -> node.constant(index).reshape(Shape.of()).get(0))
            .toArray();
    double count = Math.max(0, Math.ceil((given[1] - given[0]) / given[2]));
    if (!(count <= MAX_RANGE)) {
      throw Refusals.overLimit(
          "a range may have %d values, but one has %s".formatted(MAX_RANGE, count));
    }
    return new Constant(
        Tensor.fill(
            TensorType.of(node.x().element(), (int) count),
            values ->
                IntStream.range(0, values.size())
                    .forEach(index -> values.set(index, given[0] + index * given[2]))));
  }

  private static Value shape(OnnxNode node) {
    int rank = node.rank();
    int start = (int) OnnxIndexing.clamp(node.integer("start", 0), rank, 0, rank);
    int end = (int) OnnxIndexing.clamp(node.integer("end", rank), rank, start, rank);
    return longs(
        node.x().shape().dims().subList(start, end).stream()
            .mapToLong(Integer::longValue)
            .toArray());
  }

  /** Exporters branch on shapes, as for a squeeze of an axis whose length they did not know. */
  private static List<OnnxValue> branch(OnnxNode node) {
    String name = node.constant(0).reshape(Shape.of()).get(0) != 0 ? "then_branch" : "else_branch";
    return node.importer.branch(
        node.find(name, AttributeType.GRAPH)
            .orElseThrow(() -> malformed("lacks its " + name))
            .getG());
  }
}
