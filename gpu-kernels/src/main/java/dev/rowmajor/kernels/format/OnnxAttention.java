package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.OnnxNode.require;
import static dev.rowmajor.kernels.format.Refusals.unsupported;
import static dev.rowmajor.kernels.graph.Values.add;
import static dev.rowmajor.kernels.graph.Values.call;
import static dev.rowmajor.kernels.graph.Values.concat;
import static dev.rowmajor.kernels.graph.Values.expand;
import static dev.rowmajor.kernels.graph.Values.gather;
import static dev.rowmajor.kernels.graph.Values.isEqual;
import static dev.rowmajor.kernels.graph.Values.isLess;
import static dev.rowmajor.kernels.graph.Values.multiply;
import static dev.rowmajor.kernels.graph.Values.range;
import static dev.rowmajor.kernels.graph.Values.reshape;
import static dev.rowmajor.kernels.graph.Values.scalar;
import static dev.rowmajor.kernels.graph.Values.slice;
import static dev.rowmajor.kernels.graph.Values.subtract;
import static dev.rowmajor.kernels.graph.Values.swap;
import static dev.rowmajor.kernels.graph.Values.times;
import static dev.rowmajor.kernels.graph.Values.where;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.InRange;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.graph.Values;
import dev.rowmajor.kernels.op.ArrayOperators;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Translates the attention operators of opset 23, on tensors of [batch, heads, positions, width].
 */
final class OnnxAttention {
  private OnnxAttention() {}

  static void addTo(OnnxOperators table) {
    table.numeric(
        "Attention is_causal kv_num_heads q_num_heads qk_matmul_output_mode scale softcap softmax_precision",
        7,
        OnnxAttention::attend);
    table.numeric(
        "RotaryEmbedding interleaved num_heads rotary_embedding_dim", 4, OnnxAttention::rotate);
  }

  private static Value attend(OnnxNode node) {
    if (node.outputCount() > 1
        || IntStream.range(4, 7).anyMatch(index -> node.optional(index).isPresent())) {
      throw unsupported("a cache of keys and values, or an output besides the first");
    }
    Value query = byHead(node, 0, "q_num_heads");
    Value keys = repeated(byHead(node, 1, "kv_num_heads"), query.shape().dim(1));
    Value values = repeated(byHead(node, 2, "kv_num_heads"), query.shape().dim(1));
    double scale = node.number("scale", Float.NaN);
    Value scaled = times(query, Double.isNaN(scale) ? 1 / Math.sqrt(query.shape().dim(3)) : scale);
    Value scores = Call.of(Operators.MATMUL, scaled, swap(keys, 2, 3));
    double cap = node.number("softcap", 0);
    if (cap > 0) {
      scores = times(call(Operators.TANH, times(scores, 1 / cap)), cap);
    }
    Value zero = scalar(scores, 0);
    Value never = scalar(scores, Double.NEGATIVE_INFINITY);
    if (node.flag("is_causal")) {
      int count = query.shape().dim(2);
      scores =
          add(
              scores,
              where(
                  isLess(reshape(range(count), count, 1), range(keys.shape().dim(2))),
                  never,
                  zero));
    }
    Value mask = node.optional(3).orElse(null);
    if (mask == null) {
      return likeInput(node, Call.of(Operators.MATMUL, call(Operators.SOFTMAX, scores), values));
    }
    Value masked =
        add(scores, mask.element() == ElementType.BOOL ? where(mask, zero, never) : mask);
    // As in PyTorch, a position that may see nothing gives zeros.
    Value blind = isEqual(Values.reduce(ArrayOperators.MAX, masked, List.of(3)), never);
    return likeInput(
        node,
        where(blind, zero, Call.of(Operators.MATMUL, call(Operators.SOFTMAX, masked), values)));
  }

  private static Value rotate(OnnxNode node) {
    Value x = byHead(node, 0, "num_heads");
    int width = x.shape().dim(3);
    int given = StoredTensor.lengthOf(node.integer("rotary_embedding_dim", 0));
    int half = (given == 0 ? width : given) / 2;
    Value cos = angles(node, 1, half);
    Value sin = angles(node, 2, half);
    boolean interleaved = node.flag("interleaved");
    Value first = slice(x, 3, 0, interleaved ? 2 : 1, half);
    Value second = interleaved ? slice(x, 3, 1, 2, half) : slice(x, 3, half, half);
    List<Value> turned =
        Stream.of(
                subtract(multiply(cos, first), multiply(sin, second)),
                add(multiply(sin, first), multiply(cos, second)))
            .map(part -> interleaved ? OnnxShapes.withUnitAxis(part, 4) : part)
            .toList();
    Value rotated = reshape(concat(turned, interleaved ? 4 : 3), x.shape().with(3, 2 * half));
    return likeInput(
        node,
        2 * half == width
            ? rotated
            : concat(List.of(rotated, slice(x, 3, 2 * half, width - 2 * half)), 3));
  }

  private static Value angles(OnnxNode node, int input, int count) {
    Value table = node.input(input);
    Value own = table;
    if (node.optional(3).isPresent()) {
      int last = table.shape().dim(OnnxNode.resolve(0, table.shape().rank())) - 1;
      own =
          gather(
              table,
              Values.inRange(
                  node.input(3),
                  0,
                  last,
                  "expected a position from 0 to " + last + ", but got " + InRange.VALUE),
              0);
    }
    require(
        own.shape().rank() == 3, "needs angles for each row and position, but has " + own.shape());
    return OnnxShapes.withUnitAxis(slice(own, 2, 0, count), 1);
  }

  /** An input of three axes has its heads side by side on the last. */
  private static Value byHead(OnnxNode node, int input, String count) {
    Value x = node.input(input);
    Shape shape = x.shape();
    int heads = StoredTensor.lengthOf(node.integer(count, 0));
    require(
        shape.rank() == 4 || (shape.rank() == 3 && heads > 0),
        "needs four axes, or three and " + count + ", but has " + shape);
    return shape.rank() == 4
        ? x
        : swap(reshape(x, shape.dim(0), shape.dim(1), heads, shape.dim(2) / heads), 1, 2);
  }

  private static Value likeInput(OnnxNode node, Value result) {
    Shape shape = result.shape();
    return node.rank() == 4
        ? result
        : reshape(swap(result, 1, 2), shape.dim(0), shape.dim(2), shape.dim(1) * shape.dim(3));
  }

  /** Each head once for each of the neighbouring query heads that share it. */
  private static Value repeated(Value x, int heads) {
    Value spaced = OnnxShapes.withUnitAxis(x, 2);
    return reshape(
        expand(spaced, spaced.shape().with(2, heads / x.shape().dim(1))), x.shape().with(1, heads));
  }
}
