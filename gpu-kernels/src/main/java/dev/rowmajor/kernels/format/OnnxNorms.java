package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.OnnxNode.require;
import static dev.rowmajor.kernels.format.OnnxReductions.mean;
import static dev.rowmajor.kernels.format.Refusals.unsupported;
import static dev.rowmajor.kernels.graph.Values.call;
import static dev.rowmajor.kernels.graph.Values.cast;
import static dev.rowmajor.kernels.graph.Values.divide;
import static dev.rowmajor.kernels.graph.Values.isEqual;
import static dev.rowmajor.kernels.graph.Values.multiply;
import static dev.rowmajor.kernels.graph.Values.reshape;
import static dev.rowmajor.kernels.graph.Values.scalar;
import static dev.rowmajor.kernels.graph.Values.subtract;
import static dev.rowmajor.kernels.graph.Values.swap;
import static dev.rowmajor.kernels.graph.Values.where;

import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.graph.Values;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.op.MathOperators;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;

/** Translates ONNX's normalisations. Ours work on the last axis, so others are merged or moved. */
final class OnnxNorms {
  /** Before this opset, a softmax spans every axis from the named one on. */
  private static final int SINGLE_AXIS_SOFTMAX_OPSET = 13;

  private OnnxNorms() {}

  static void addTo(OnnxOperators table) {
    table.numeric("Softmax axis", 1, node -> softmax(node, Operators.SOFTMAX));
    table.numeric("LogSoftmax axis", 1, node -> softmax(node, Operators.LOG_SOFTMAX));
    // stash_type is the precision of the statistics, which here is that of x and never below
    // float32.
    table.several("LayerNormalization axis epsilon stash_type", 3, OnnxNorms::layerNorm);
    table.numeric("RMSNormalization axis epsilon stash_type", 2, OnnxNorms::rmsNorm);
    table.numeric("BatchNormalization epsilon momentum training_mode", 5, OnnxNorms::batchNorm);
    table.numeric("InstanceNormalization epsilon", 3, OnnxNorms::instanceNorm);
    table.numeric("LpNormalization axis p", 1, OnnxNorms::lpNorm);
  }

  /** Leaves values as they are where their norm is 0. */
  static Value divideByNorm(Value x, Value norm) {
    return divide(x, where(isEqual(norm, scalar(x, 0)), scalar(x, 1), norm));
  }

  private static Value softmax(OnnxNode node, Operator operator) {
    Value x = node.x();
    if (node.opset() < SINGLE_AXIS_SOFTMAX_OPSET) {
      return reshape(call(operator, mergeFrom(node.axis(1), x)), x.shape());
    }
    int axis = node.axis(-1);
    return swap(call(operator, swap(x, axis, node.rank() - 1)), axis, node.rank() - 1);
  }

  private static List<Value> layerNorm(OnnxNode node) {
    Value x = node.x();
    int axis = node.axis(-1);
    Shape line = new Shape(x.shape().dims().subList(axis, node.rank()));
    // Applied to merged axes, a scale and a bias for each value can become part of the same call.
    boolean perValue =
        node.inputsGiven().stream().skip(1).allMatch(one -> one.value().shape().equals(line));
    UnaryOperator<Value> laid =
        one -> perValue ? mergeFrom(one.shape().rank() - line.rank(), one) : one;
    Value scaled = multiply(laid.apply(standardize(node, axis)), laid.apply(node.input(1)));
    Value shifted =
        node.optional(2).map(bias -> Values.add(scaled, laid.apply(bias))).orElse(scaled);
    Value result = perValue ? reshape(shifted, x.shape()) : shifted;
    require(
        result.shape().equals(x.shape()),
        "the scale and the bias do not broadcast to " + x.shape());
    Value mean = mean(x, OnnxReductions.from(axis, x));
    return List.of(
        result, mean, divide(scalar(x, 1), rootMeanSquare(node, subtract(x, mean), axis)));
  }

  private static Value instanceNorm(OnnxNode node) {
    require(node.rank() >= 2, "needs a batch axis and a channel axis, but got " + node.x().shape());
    return Values.add(multiply(standardize(node, 2), perChannel(node, 1)), perChannel(node, 2));
  }

  private static Value standardize(OnnxNode node, int axis) {
    Attributes options = Attributes.of("epsilon", node.number("epsilon", 1e-5f));
    return reshape(
        call(Operators.LAYER_NORM, options, mergeFrom(axis, node.x())), node.x().shape());
  }

  private static Value rmsNorm(OnnxNode node) {
    Value scale = node.input(1);
    return multiply(
        cast(divide(node.x(), rootMeanSquare(node, node.x(), node.axis(-1))), scale.element()),
        scale);
  }

  private static Value rootMeanSquare(OnnxNode node, Value x, int axis) {
    return call(
        MathOperators.SQRT,
        Values.add(
            mean(multiply(x, x), OnnxReductions.from(axis, x)),
            scalar(x, node.number("epsilon", 1e-5f))));
  }

  private static Value batchNorm(OnnxNode node) {
    if (node.flag("training_mode") || node.outputCount() > 1) {
      throw unsupported(
          "training mode, which mixes the rows of a batch; export the model for inference");
    }
    Value deviation =
        call(
            MathOperators.SQRT,
            Values.add(perChannel(node, 4), scalar(node.x(), node.number("epsilon", 1e-5f))));
    return Values.add(
        multiply(subtract(node.x(), perChannel(node, 3)), divide(perChannel(node, 1), deviation)),
        perChannel(node, 2));
  }

  /** An input with one value for each position on axis 1 of the first. */
  private static Value perChannel(OnnxNode node, int index) {
    Shape shape = new Shape(Collections.nCopies(Math.max(1, node.rank() - 1), 1));
    return cast(
        reshape(node.input(index), shape.with(0, node.rank() > 1 ? node.x().shape().dim(1) : 1)),
        node.x().element());
  }

  private static Value lpNorm(OnnxNode node) {
    long p = node.integer("p", 2);
    if (p != 1 && p != 2) {
      throw unsupported("p = " + p);
    }
    List<Integer> axes = List.of(node.axis(-1));
    return divideByNorm(
        node.x(),
        p == 1
            ? OnnxReductions.manhattan(node.x(), axes)
            : OnnxReductions.euclidean(node.x(), axes));
  }

  private static Value mergeFrom(int axis, Value x) {
    Shape shape = x.shape();
    return reshape(x, shape.dropLast(shape.rank() - axis).append(shape.size(axis, shape.rank())));
  }
}
