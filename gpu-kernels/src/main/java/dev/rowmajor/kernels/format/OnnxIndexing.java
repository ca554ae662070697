package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.OnnxNode.require;
import static dev.rowmajor.kernels.format.OnnxNode.resolve;
import static dev.rowmajor.kernels.graph.Values.add;
import static dev.rowmajor.kernels.graph.Values.call;
import static dev.rowmajor.kernels.graph.Values.cast;
import static dev.rowmajor.kernels.graph.Values.expand;
import static dev.rowmajor.kernels.graph.Values.gather;
import static dev.rowmajor.kernels.graph.Values.inRange;
import static dev.rowmajor.kernels.graph.Values.isEqual;
import static dev.rowmajor.kernels.graph.Values.isLess;
import static dev.rowmajor.kernels.graph.Values.range;
import static dev.rowmajor.kernels.graph.Values.reshape;
import static dev.rowmajor.kernels.graph.Values.scalar;
import static dev.rowmajor.kernels.graph.Values.slice;
import static dev.rowmajor.kernels.graph.Values.subtract;
import static dev.rowmajor.kernels.graph.Values.times;
import static dev.rowmajor.kernels.graph.Values.where;

import dev.rowmajor.kernels.graph.InRange;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.graph.Values;
import dev.rowmajor.kernels.op.ArrayOperators;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Translates the ONNX operators that pick values by their positions. */
final class OnnxIndexing {
  private OnnxIndexing() {}

  static void addTo(OnnxOperators table) {
    table.moving("Slice", 5, OnnxIndexing::sliced);
    table.moving(
        "Gather axis",
        2,
        node -> gather(node.x(), indices(node, node.input(1), node.axis(0)), node.axis(0)));
    table.moving(
        "GatherElements axis",
        2,
        node -> gatherElements(node.x(), indices(node, node.input(1), node.axis(0)), node.axis(0)));
    table.moving("GatherND batch_dims", 2, OnnxIndexing::gatherPoints);
    table.moving("ai.onnx.ml.ArrayFeatureExtractor", 2, OnnxIndexing::features);
    table.numeric("OneHot axis", 3, OnnxIndexing::oneHot);
    table.numeric("Trilu upper", 2, OnnxIndexing::triangle);
  }

  /** A position that counts from the end if it is negative, moved into a range. */
  static long clamp(long position, int length, long low, long high) {
    return Math.max(low, Math.min(high, position < 0 ? position + length : position));
  }

  private static Value sliced(OnnxNode node) {
    List<Long> starts = node.longs(1);
    List<Long> ends = node.longs(2);
    List<Long> axes =
        node.optional(3)
            .map(given -> node.longs(3))
            .orElse(LongStream.range(0, starts.size()).boxed().toList());
    List<Long> steps =
        node.optional(4).map(given -> node.longs(4)).orElse(Collections.nCopies(starts.size(), 1L));
    require(
        Stream.of(ends, axes, steps).allMatch(list -> list.size() == starts.size())
            && !steps.contains(0L),
        "needs as many ends, axes and steps as starts, and no step of 0");
    Value result = node.x();
    for (int index = 0; index < starts.size(); index++) {
      int axis = resolve(axes.get(index), node.rank());
      int length = result.shape().dim(axis);
      int step = (int) Math.max(-Shape.MAX_SIZE, Math.min(Shape.MAX_SIZE, steps.get(index)));
      long last = step > 0 ? length : length - 1;
      long start = clamp(starts.get(index), length, 0, last);
      long end = clamp(ends.get(index), length, step > 0 ? 0 : -1, last);
      int count = length == 0 ? 0 : (int) Math.max(0, -Math.floorDiv(start - end, step));
      result = slice(result, axis, (int) start, count > 1 ? step : 1, count);
    }
    return result;
  }

  /** Positions on an axis of the first input, checked, and counted from its start. */
  private static Value indices(OnnxNode node, Value given, int axis) {
    int length = node.x().shape().dim(axis);
    // A row's index into a table is an id, and one below 0 is a mistake, not a count from the end.
    boolean isId =
        node.importer.mode != OnnxImporter.Mode.WHOLE && node.x().isShared() && !given.isShared();
    int low = isId ? 0 : -length;
    String complaint =
        "expected an %s from %d to %d in %s, but got %s"
            .formatted(isId ? "id" : "index", low, length - 1, node.inputName(1), InRange.VALUE);
    Value checked = inRange(given, low, length - 1, complaint);
    return isId ? checked : fromStart(checked, length);
  }

  /** A negative index counts from the end. */
  private static Value fromStart(Value index, int length) {
    return where(isLess(index, scalar(index, 0)), add(index, scalar(index, length)), index);
  }

  private static Value gatherElements(Value x, Value indices, int axis) {
    return call(ArrayOperators.GATHER_ELEMENTS, Attributes.of("axis", axis), x, indices);
  }

  /** Merges the indexed axes into one, and each point's coordinates into a position on that. */
  private static Value gatherPoints(OnnxNode node) {
    Shape data = node.x().shape();
    Value points = node.input(1);
    int last = resolve(-1, points.shape().rank());
    int shared = resolve(node.integer("batch_dims", 0), Math.min(data.rank(), last + 1));
    int end = shared + points.shape().dim(last);
    require(
        end > shared
            && end <= data.rank()
            && data.dims().subList(0, shared).equals(points.shape().dims().subList(0, shared)),
        "indices of shape " + points.shape() + " do not fit " + data);
    Value position = scalar(points, 0);
    for (int axis = shared; axis < end; axis++) {
      Value coordinate = indices(node, slice(points, last, axis - shared, 1), axis);
      position = axis == shared ? coordinate : add(times(position, data.dim(axis)), coordinate);
    }
    int groups = data.size(0, shared);
    int count = points.shape().size(shared, last);
    int width = data.size(end, data.rank());
    Value merged = reshape(node.x(), groups, data.size(shared, end), width);
    Value taken =
        shared == 0
            ? gather(merged, reshape(position, count), 1)
            : gatherElements(
                merged,
                expand(reshape(position, groups, count, 1), Shape.of(groups, count, width)),
                1);
    return reshape(
        taken,
        new Shape(
            Stream.concat(
                    points.shape().dims().stream().limit(last), data.dims().stream().skip(end))
                .toList()));
  }

  private static Value features(OnnxNode node) {
    int last = resolve(-1, node.rank());
    Value taken = gather(node.x(), reshape(indices(node, node.input(1), last), Shape.FREE), last);
    return last == 0 ? OnnxShapes.withUnitAxis(taken, 0) : taken;
  }

  private static Value oneHot(OnnxNode node) {
    int depth = OnnxShapes.shapeOf(node.longs(1)).size();
    int axis = resolve(node.integer("axis", -1), node.rank() + 1);
    Value x = OnnxShapes.withUnitAxis(cast(node.x(), ElementType.INT64), axis);
    Value positions =
        reshape(range(depth), new Shape(Collections.nCopies(node.rank() + 1, 1)).with(axis, depth));
    Value hot = isEqual(fromStart(x, depth), positions);
    Value choices = reshape(node.input(2), 2);
    return where(hot, reshape(slice(choices, 0, 1, 1)), reshape(slice(choices, 0, 0, 1)));
  }

  private static Value triangle(OnnxNode node) {
    Shape shape = node.x().shape();
    int rows = shape.dim(resolve(-2, shape.rank()));
    Value above = subtract(range(shape.dim(-1)), reshape(range(rows), rows, 1));
    Value diagonal = node.optional(1).map(Values::reshape).orElse(scalar(above, 0));
    Value outside =
        node.integer("upper", 1) != 0 ? isLess(above, diagonal) : isLess(diagonal, above);
    return where(outside, scalar(node.x(), 0), node.x());
  }
}
