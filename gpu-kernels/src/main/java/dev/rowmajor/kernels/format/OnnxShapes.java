package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.OnnxNode.require;
import static dev.rowmajor.kernels.format.OnnxNode.resolve;
import static dev.rowmajor.kernels.format.Refusals.malformed;
import static dev.rowmajor.kernels.graph.Values.concat;
import static dev.rowmajor.kernels.graph.Values.expand;
import static dev.rowmajor.kernels.graph.Values.permute;
import static dev.rowmajor.kernels.graph.Values.reshape;
import static dev.rowmajor.kernels.graph.Values.scalar;
import static dev.rowmajor.kernels.graph.Values.slice;

import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.graph.Values;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Translates the ONNX operators that rearrange, repeat, join and split values. */
final class OnnxShapes {
  private OnnxShapes() {}

  static void addTo(OnnxOperators table) {
    table.general("Identity", 1, node -> List.of(node.operand(0)));
    table.moving("Reshape allowzero", 2, OnnxShapes::reshaped);
    table.moving(
        "Flatten axis",
        1,
        node ->
            flatten(node.x(), node.integer("axis", 1) == node.rank() ? node.rank() : node.axis(1)));
    table.moving("Squeeze axes", 2, OnnxShapes::squeeze);
    table.moving("Unsqueeze axes", 2, OnnxShapes::unsqueeze);
    table.moving("Transpose perm", 1, OnnxShapes::transpose);
    table.moving("Expand", 2, node -> expand(node.x(), shapeOf(node.longs(1))));
    table.moving("Tile", 2, OnnxShapes::tile);
    table.merging(
        "Concat axis",
        OnnxOperators.ANY_NUMBER,
        /* first= */ 0,
        node -> concat(node.inputs(), node.axis(Long.MAX_VALUE)));
    table.movingSeveral("Split axis split num_outputs", 2, OnnxShapes::split);
    table.numeric("Pad mode", 4, OnnxShapes::pad);
  }

  static Shape shapeOf(List<Long> lengths) {
    require(lengths.stream().allMatch(length -> length >= 0), "a shape has a negative length");
    return StoredTensor.shapeOf(lengths);
  }

  /** A matrix whose rows span the axes from {@code axis} on. */
  static Value flatten(Value x, int axis) {
    return reshape(x, x.shape().size(0, axis), x.shape().size(axis, x.shape().rank()));
  }

  static Value withUnitAxis(Value x, int axis) {
    List<Integer> dims = new ArrayList<>(x.shape().dims());
    dims.add(axis, 1);
    return reshape(x, new Shape(dims));
  }

  private static Value reshaped(OnnxNode node) {
    List<Integer> dims = new ArrayList<>();
    for (long length : node.longs(1)) {
      boolean copies = length == 0 && !node.flag("allowzero");
      dims.add(
          copies
              ? node.x().shape().dim(resolve(dims.size(), node.rank()))
              : length == -1 ? Shape.FREE : shapeOf(List.of(length)).dim(0));
    }
    return reshape(node.x(), new Shape(dims));
  }

  private static Value squeeze(OnnxNode node) {
    Shape shape = node.x().shape();
    Optional<List<Integer>> named =
        node.longs("axes", 1)
            .filter(axes -> !axes.isEmpty())
            .map(axes -> resolve(axes, shape.rank()));
    require(
        named.isPresent()
            || node.x().isShared()
            || node.importer.mode != OnnxImporter.Mode.ONE_OF_MANY,
        "without axes, it would also drop the batch of one row");
    List<Integer> axes =
        named.orElse(shape.axes().stream().filter(axis -> shape.dim(axis) == 1).toList());
    require(
        axes.stream().allMatch(axis -> shape.dim(axis) == 1),
        "the axes " + axes + " of " + shape + " are not of length 1");
    return reshape(node.x(), shape.without(axes));
  }

  private static Value unsqueeze(OnnxNode node) {
    List<Long> axes = node.longs("axes", 1).orElseThrow(() -> malformed("lacks its axes"));
    Value result = node.x();
    Set<Integer> places = new TreeSet<>(resolve(axes, node.rank() + axes.size()));
    require(places.size() == axes.size(), "names an axis twice");
    for (int axis : places) {
      result = withUnitAxis(result, axis);
    }
    return result;
  }

  private static Value transpose(OnnxNode node) {
    int rank = node.rank();
    return permute(
        node.x(),
        node.longs("perm")
            .map(axes -> resolve(axes, rank))
            .orElse(IntStream.range(0, rank).mapToObj(axis -> rank - 1 - axis).toList()));
  }

  private static Value tile(OnnxNode node) {
    Shape repeats = shapeOf(node.longs(1));
    require(repeats.rank() == node.rank(), "needs one number of repeats for each axis");
    Value result = node.x();
    for (int axis : repeats.axes()) {
      Shape before = result.shape();
      Value spaced = withUnitAxis(result, axis);
      Value repeated = expand(spaced, spaced.shape().with(axis, repeats.dim(axis)));
      result = reshape(repeated, before.with(axis, repeated.shape().size(axis, axis + 2)));
    }
    return result;
  }

  private static List<Value> split(OnnxNode node) {
    int axis = node.axis(0);
    long length = node.x().shape().dim(axis);
    int count = node.outputCount();
    long share = (length + count - 1) / count;
    List<Long> sizes =
        node.longs("split", 1)
            .orElse(
                LongStream.range(0, count)
                    .mapToObj(part -> Math.max(0, Math.min(share, length - part * share)))
                    .toList());
    require(
        sizes.size() == count && sizes.stream().mapToLong(StoredTensor::lengthOf).sum() == length,
        "the parts " + Refusals.clip(sizes.toString()) + " do not make up a length of " + length);
    List<Value> parts = new ArrayList<>();
    int start = 0;
    for (long size : sizes) {
      parts.add(slice(node.x(), axis, start, (int) size));
      start += (int) size;
    }
    return parts;
  }

  private static Value pad(OnnxNode node) {
    node.choice("mode", "constant");
    List<Integer> axes =
        node.optional(3)
            .map(given -> resolve(node.longs(3), node.rank()))
            .orElse(node.x().shape().axes());
    List<Long> pads = node.longs(1);
    require(pads.size() == 2 * axes.size(), "needs two pads for each axis");
    Value filler = node.optional(2).map(Values::reshape).orElse(scalar(node.x(), 0));
    Value result = node.x();
    for (int index = 0; index < axes.size(); index++) {
      result =
          pad(
              result,
              axes.get(index),
              Math.toIntExact(pads.get(index)),
              Math.toIntExact(pads.get(index + axes.size())),
              filler);
    }
    return result;
  }

  /** Adds values at both ends of an axis, or for a negative number drops some. */
  static Value pad(Value x, int axis, int before, int after, Value filler) {
    Value kept =
        slice(
            x,
            axis,
            Math.max(0, -before),
            x.shape().dim(axis) + Math.min(0, before) + Math.min(0, after));
    List<Value> parts = new ArrayList<>(List.of(kept));
    if (before > 0) {
      parts.add(0, expand(filler, x.shape().with(axis, before)));
    }
    if (after > 0) {
      parts.add(expand(filler, x.shape().with(axis, after)));
    }
    return concat(parts, axis);
  }
}
