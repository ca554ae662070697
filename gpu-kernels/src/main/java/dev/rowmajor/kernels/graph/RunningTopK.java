package dev.rowmajor.kernels.graph;

import dev.rowmajor.kernels.op.ArrayOperators;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.op.MatrixProduct;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.op.ProductForm;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * Rewrites the {@code top_k} of a wide layer so that the whole of its scores never exists. The
 * layer is cut into parts, and each part's scores compete with the best of those before them.
 */
final class RunningTopK {
  /** A tile of rows by this many scores stays in cache. */
  private static final int MIN_PART_COLUMNS = 2048;

  /** Each part is a few kernels to plan and to launch. */
  private static final int MAX_PARTS = 64;

  /** The best so far are ranked again with each part, so they must be few beside it. */
  private static final int MIN_COLUMNS_PER_RESULT = 32;

  /** Only the last part then has a ragged panel. */
  private static final int COLUMN_STEP = 256;

  private RunningTopK() {}

  static Graph apply(Graph graph, Evaluator evaluator) {
    Iterator<Call> originals = graph.calls().iterator();
    return graph.replace(
        call -> {
          Call original = originals.next();
          return call.operator() == Operators.TOP_K
                  && unshaped(call.operands().get(0)) instanceof Call layer
                  && graph.useCount(original.operands().get(0)) == 1
                  && graph.useCount(unshaped(original.operands().get(0))) == 1
                  && layer.operator() instanceof MatrixProduct product
                  && layer.operands().stream().skip(1).allMatch(Constant.class::isInstance)
                  && layer.operands().get(1).shape().rank() == 2
              ? inParts(
                  call, layer, product.form(layer.operandTypes(), layer.attributes()), evaluator)
              : call.results();
        });
  }

  /** Looks through a reshape that keeps the last axis, as one from a model's file may have. */
  private static Value unshaped(Value scores) {
    return scores instanceof Call call
            && call.operator() == Operators.RESHAPE
            && call.operands().get(0).shape().rank() > 0
            && call.operands().get(0).shape().dim(-1) == call.shape().dim(-1)
        ? call.operands().get(0)
        : scores;
  }

  private static List<Value> inParts(Call top, Call layer, ProductForm form, Evaluator evaluator) {
    int k = top.shape().dim(-1);
    long wanted =
        Math.max(
            Math.max(MIN_PART_COLUMNS, form.columns() / MAX_PARTS),
            (long) k * MIN_COLUMNS_PER_RESULT);
    long width = (wanted + COLUMN_STEP - 1) / COLUMN_STEP * COLUMN_STEP;
    if (k == 0 || form.columns() < 2 * width) {
      return top.results();
    }
    Attributes lastAxis = Attributes.of("axis", layer.shape().rank() - 1);
    List<Value> best = List.of();
    for (int first = 0, count; first < form.columns(); first += count) {
      count = (int) Math.min(width, form.columns() - first);
      List<Value> operands = new ArrayList<>(layer.operands());
      for (int index = 1; index < operands.size(); index++) {
        int axis = index == 1 && !form.transposeRight() ? 1 : 0;
        Attributes range =
            Attributes.of("axis", axis).with("start", first).with("step", 1).with("length", count);
        operands.set(
            index,
            evaluator
                .fold(new Call(ArrayOperators.SLICE, List.of(operands.get(index)), range))
                .get(0));
      }
      if (!(operands.get(1) instanceof Constant)) {
        return top.results();
      }
      Value scores = new Call(layer.operator(), operands, layer.attributes());
      Value rivals =
          best.isEmpty()
              ? scores
              : new Call(ArrayOperators.CONCAT, List.of(best.get(0), scores), lastAxis);
      List<Value> ranked = Call.of(Operators.TOP_K, rivals, top.operands().get(1)).results();
      Value places = ranked.get(1);
      Value indices =
          best.isEmpty()
              ? places
              : Values.where(
                  Values.isLess(places, Values.scalar(places, k)),
                  new Call(ArrayOperators.GATHER_ELEMENTS, List.of(best.get(1), places), lastAxis),
                  Values.add(places, Values.scalar(places, first - k)));
      best = List.of(ranked.get(0), indices);
    }
    return best.stream().map(result -> Values.reshape(result, top.shape())).toList();
  }
}
