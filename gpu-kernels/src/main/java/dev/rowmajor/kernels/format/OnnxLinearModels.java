package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.OnnxNode.require;
import static dev.rowmajor.kernels.graph.Values.add;
import static dev.rowmajor.kernels.graph.Values.call;
import static dev.rowmajor.kernels.graph.Values.cast;
import static dev.rowmajor.kernels.graph.Values.concat;
import static dev.rowmajor.kernels.graph.Values.gather;
import static dev.rowmajor.kernels.graph.Values.reshape;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.op.MathOperators;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Translates the linear models of {@code ai.onnx.ml}, and the map of their probabilities. */
final class OnnxLinearModels {
  private OnnxLinearModels() {}

  static void addTo(OnnxOperators table) {
    // multi_class tells how the model was trained, and changes no result.
    table.general(
        "ai.onnx.ml.LinearClassifier classlabels_ints classlabels_strings coefficients intercepts multi_class post_transform",
        1,
        OnnxLinearModels::classify);
    table.numeric(
        "ai.onnx.ml.LinearRegressor coefficients intercepts post_transform targets",
        1,
        node -> transform(node, scores(node, StoredTensor.lengthOf(node.integer("targets", 1)))));
    table.general(
        "ai.onnx.ml.ZipMap classlabels_int64s classlabels_strings", 1, OnnxLinearModels::zip);
  }

  private static List<OnnxValue> classify(OnnxNode node) {
    require(node.operand(0).kind() == OnnxValue.Kind.NUMBERS, "takes numbers");
    OnnxValue labels = node.required("classlabels_ints", "classlabels_strings");
    Value scores = scores(node, Shape.FREE);
    if (scores.shape().dim(1) == 1 && labels.value().shape().size() == 2) {
      scores = concat(List.of(call(MathOperators.NEGATE, scores), scores), 1);
    }
    require(
        Shape.of(scores.shape().dim(1)).equals(labels.value().shape()),
        "needs one label for each row of coefficients");
    return List.of(
        OnnxValue.of(gather(labels.value(), call(Operators.ARGMAX, scores), 0), labels.kind()),
        OnnxValue.numbers(transform(node, scores)));
  }

  private static Value scores(OnnxNode node, int count) {
    Value x = OnnxPreprocessing.rows(OnnxPreprocessing.floats(node.x()));
    Value weights = reshape(node.required("coefficients").value(), count, x.shape().dim(1));
    Value product = Call.of(Operators.DENSE, x, cast(weights, x.element()));
    Value scores =
        node.value("intercepts")
            .map(OnnxValue::value)
            .filter(bias -> bias.shape().size() > 0)
            .map(bias -> add(product, cast(reshape(bias, weights.shape().dim(0)), x.element())))
            .orElse(product);
    return cast(scores, ElementType.FLOAT32);
  }

  private static Value transform(OnnxNode node, Value scores) {
    return switch (node.choice("post_transform", "NONE", "LOGISTIC", "SOFTMAX")) {
      case "LOGISTIC" -> call(Operators.SIGMOID, scores);
      case "SOFTMAX" -> call(Operators.SOFTMAX, scores);
      default -> scores;
    };
  }

  private static List<OnnxValue> zip(OnnxNode node) {
    List<Serializable> keys =
        Stream.<Serializable>concat(
                node.strings("classlabels_strings").stream().flatMap(List::stream),
                node.longs("classlabels_int64s").stream().flatMap(List::stream))
            .toList();
    Value values = OnnxPreprocessing.rows(node.x());
    require(
        values.element().isFloat()
            && keys.stream().map(Object::getClass).distinct().count() == 1
            && Set.copyOf(keys).size() == keys.size()
            && keys.size() == values.shape().dim(1),
        "needs one different label for each float in a row of " + values.type());
    return List.of(new OnnxValue(values, OnnxValue.Kind.MAP, keys));
  }
}
