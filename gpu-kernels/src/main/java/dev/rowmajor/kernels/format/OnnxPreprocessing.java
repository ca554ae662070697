package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.OnnxNode.require;
import static dev.rowmajor.kernels.graph.Values.call;
import static dev.rowmajor.kernels.graph.Values.cast;
import static dev.rowmajor.kernels.graph.Values.concat;
import static dev.rowmajor.kernels.graph.Values.expand;
import static dev.rowmajor.kernels.graph.Values.gather;
import static dev.rowmajor.kernels.graph.Values.inRange;
import static dev.rowmajor.kernels.graph.Values.isEqual;
import static dev.rowmajor.kernels.graph.Values.isLess;
import static dev.rowmajor.kernels.graph.Values.longs;
import static dev.rowmajor.kernels.graph.Values.multiply;
import static dev.rowmajor.kernels.graph.Values.range;
import static dev.rowmajor.kernels.graph.Values.reduce;
import static dev.rowmajor.kernels.graph.Values.reshape;
import static dev.rowmajor.kernels.graph.Values.scalar;
import static dev.rowmajor.kernels.graph.Values.slice;
import static dev.rowmajor.kernels.graph.Values.subtract;
import static dev.rowmajor.kernels.graph.Values.where;

import dev.rowmajor.kernels.graph.Constants;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.op.ArrayOperators;
import dev.rowmajor.kernels.op.MathOperators;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Translates the scalers and encoders of {@code ai.onnx.ml}. */
final class OnnxPreprocessing {
  private static final String DOMAIN = "ai.onnx.ml.";

  private OnnxPreprocessing() {}

  static void addTo(OnnxOperators table) {
    table.numeric(DOMAIN + "Scaler offset scale", 1, OnnxPreprocessing::scale);
    table.numeric(DOMAIN + "Normalizer norm", 1, OnnxPreprocessing::normalize);
    table.numeric(DOMAIN + "Binarizer threshold", 1, OnnxPreprocessing::binarize);
    table.numeric(
        DOMAIN
            + "Imputer imputed_value_floats imputed_value_int64s replaced_value_float replaced_value_int64",
        1,
        OnnxPreprocessing::impute);
    table.numeric(
        DOMAIN + "FeatureVectorizer inputdimensions",
        OnnxOperators.ANY_NUMBER,
        OnnxPreprocessing::vectorize);
    table.general(
        DOMAIN + "OneHotEncoder cats_int64s cats_strings zeros", 1, OnnxPreprocessing::oneHot);
    table.general(
        DOMAIN
            + "LabelEncoder classes_strings default_float default_int64 default_string default_tensor keys_floats"
            + " keys_int64s keys_strings keys_tensor values_floats values_int64s values_strings values_tensor",
        1,
        OnnxPreprocessing::encode);
  }

  static Value floats(Value x) {
    return x.element().isFloat() ? x : cast(x, ElementType.FLOAT32);
  }

  /** A matrix of examples. These operators take a vector for one example. */
  static Value rows(Value x) {
    return OnnxShapes.flatten(x, x.shape().rank() > 1 ? 1 : 0);
  }

  private static Value scale(OnnxNode node) {
    Value x = floats(node.x());
    Value centred =
        node.value("offset").map(offset -> subtract(x, perFeature(offset, x))).orElse(x);
    return cast(
        node.value("scale").map(factor -> multiply(centred, perFeature(factor, x))).orElse(centred),
        ElementType.FLOAT32);
  }

  private static Value perFeature(OnnxValue values, Value x) {
    int count = values.value().shape().size();
    require(
        count == 1 || (x.shape().rank() > 0 && count == x.shape().dim(-1)),
        "has " + count + " values for the features of " + x.shape());
    return cast(values.value(), x.element());
  }

  private static Value normalize(OnnxNode node) {
    Value x = floats(node.x());
    List<Integer> last = List.of(OnnxNode.resolve(-1, node.rank()));
    Value norm =
        switch (node.choice("norm", "MAX", "L1", "L2")) {
          case "L1" -> OnnxReductions.manhattan(x, last);
          case "L2" -> OnnxReductions.euclidean(x, last);
          default -> reduce(ArrayOperators.MAX, call(MathOperators.ABS, x), last);
        };
    return cast(OnnxNorms.divideByNorm(x, norm), ElementType.FLOAT32);
  }

  private static Value binarize(OnnxNode node) {
    Value x = node.x().element().isFloat() ? node.x() : cast(node.x(), ElementType.FLOAT64);
    return cast(isLess(scalar(x, node.number("threshold", 0)), x), node.x().element());
  }

  private static Value impute(OnnxNode node) {
    Value x = node.x();
    Value missing =
        x.element().isFloat()
            ? scalar(x, node.number("replaced_value_float", 0))
            : reshape(longs(node.integer("replaced_value_int64", 0)));
    return call(
        MathOperators.IMPUTE,
        x,
        missing,
        perFeature(node.required("imputed_value_floats", "imputed_value_int64s"), x));
  }

  private static Value vectorize(OnnxNode node) {
    List<Long> widths = node.longs("inputdimensions").orElse(List.of());
    require(
        widths.size() == node.inputs().size(), "needs one of its inputdimensions for each input");
    List<Value> parts = new ArrayList<>();
    for (Value input : node.inputs()) {
      Value part =
          cast(OnnxShapes.flatten(input, Math.min(1, input.shape().rank())), ElementType.FLOAT32);
      parts.add(
          OnnxShapes.pad(
              part,
              1,
              0,
              StoredTensor.lengthOf(widths.get(parts.size())) - part.shape().dim(1),
              scalar(part, 0)));
    }
    return concat(parts, 1);
  }

  private static List<OnnxValue> oneHot(OnnxNode node) {
    OnnxValue categories = node.required("cats_int64s", "cats_strings");
    Value x = cast(keyed(node, categories), ElementType.INT64);
    if (node.integer("zeros", 1) == 0) {
      Value known =
          lookUp(
              x,
              categories.value(),
              expand(scalar(x, 1), categories.value().shape()),
              scalar(x, 0));
      x =
          multiply(
              x,
              inRange(
                  known,
                  1,
                  1,
                  node.inputName(0) + " has a category that the model was not trained with"));
    }
    return List.of(
        OnnxValue.numbers(
            cast(
                isEqual(OnnxShapes.withUnitAxis(x, node.rank()), categories.value()),
                ElementType.FLOAT32)));
  }

  private static List<OnnxValue> encode(OnnxNode node) {
    // The first version of this operator maps its classes to their positions, or back.
    Optional<OnnxValue> classes = node.value("classes_strings");
    Optional<OnnxValue> positions =
        classes.map(all -> OnnxValue.numbers(range(all.value().shape().size())));
    boolean fromText = node.operand(0).kind().isString();
    OnnxValue keys =
        (fromText ? classes : positions)
            .orElseGet(
                () -> node.required("keys_floats", "keys_int64s", "keys_strings", "keys_tensor"));
    OnnxValue values =
        (fromText ? positions : classes)
            .orElseGet(
                () ->
                    node.required(
                        "values_floats", "values_int64s", "values_strings", "values_tensor"));
    Value otherwise;
    if (node.value("default_tensor").isPresent()) {
      OnnxValue given = node.required("default_tensor");
      require(given.kind() == values.kind(), "the default is not like the values");
      otherwise = given.value();
    } else if (values.kind().isString()) {
      otherwise =
          longs(
              node.importer
                  .program
                  .vocabulary()
                  .code(node.text("default_string", OnnxProgram.DEFAULT_STRING)));
    } else {
      otherwise =
          values.value().element().isFloat()
              ? scalar(values.value(), node.number("default_float", -0f))
              : longs(node.integer("default_int64", -1));
    }
    Value x = keyed(node, keys);
    return List.of(
        OnnxValue.of(
            lookUp(x, cast(keys.value(), x.element()), values.value(), reshape(otherwise)),
            values.kind()));
  }

  private static Value keyed(OnnxNode node, OnnxValue keys) {
    require(
        node.operand(0).kind().isString() == keys.kind().isString(),
        "its input and its keys must both be strings, or both numbers");
    return node.x();
  }

  /** Of equal keys the last counts, and a NaN among them matches NaN. */
  private static Value lookUp(Value x, Value keys, Value values, Value otherwise) {
    require(
        keys.shape().rank() == 1 && keys.shape().equals(values.shape()),
        "needs one value for each key");
    Tensor given = Constants.of(keys).orElseThrow(() -> Refusals.overLimit("too many keys"));
    Comparator<Integer> order =
        given.element().isFloat()
            ? Comparator.comparingDouble(key -> given.get(key) + 0.0)
            : Comparator.comparingLong(given::getLong);
    List<Integer> sorted = IntStream.range(0, given.size()).boxed().sorted(order).toList();
    Value positions = longs(sorted.stream().mapToLong(Integer::longValue).toArray());
    Value found =
        call(
            ArrayOperators.LOOKUP,
            x,
            gather(keys, positions, 0),
            gather(values, positions, 0),
            otherwise);
    int last = sorted.get(sorted.size() - 1);
    return Double.isNaN(given.get(last))
        ? where(call(MathOperators.IS_NAN, x), reshape(slice(values, 0, last, 1)), found)
        : found;
  }
}
