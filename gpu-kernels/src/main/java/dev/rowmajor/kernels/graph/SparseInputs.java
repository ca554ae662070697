package dev.rowmajor.kernels.graph;

import dev.rowmajor.kernels.op.ArrayOperators;
import dev.rowmajor.kernels.op.MatrixProduct;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.op.ProductForm;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Rewrites a graph to take some vectors as their entries alone, so that they are never expanded. A
 * row's entries are in order of their indices, and end with at least one of padding.
 */
public final class SparseInputs {
  /** The index of an entry that only fills a row up to its length. Its value is 0. */
  public static final int PADDING = Integer.MAX_VALUE;

  private record Entries(Value indices, Value values) {
    /** The vector's values at some indices. */
    Call at(Value wanted) {
      return Call.of(ArrayOperators.LOOKUP, wanted, indices, values, Values.scalar(values, 0));
    }
  }

  private final Map<Value, Entries> sparse = new HashMap<>();

  private SparseInputs() {}

  /** Whether an input is a vector that nothing turns into another of its size, or reads whole. */
  public static boolean canTake(Graph graph, Input input) {
    long uses = 0;
    for (Call call : graph.calls()) {
      for (int side = 0; side < call.operands().size(); side++) {
        uses += call.operands().get(side).equals(input) && readsEntries(call, side) ? 1 : 0;
      }
    }
    return input.type().shape().rank() == 1 && uses == graph.useCount(input);
  }

  /**
   * The graph in which each of these inputs holds its entries' values. Their int32 indices are
   * further inputs, in the same order, after all the others.
   */
  public static Graph rewrite(Graph graph, List<Integer> positions) {
    SparseInputs rewriter = new SparseInputs();
    List<Input> inputs = new ArrayList<>(graph.inputs());
    for (int position : positions) {
      Input dense = inputs.get(position);
      Input values = dense.withShape(Shape.of(Shape.FREE));
      Input indices = new Input(dense.name(), TensorType.of(ElementType.INT32, Shape.FREE));
      rewriter.sparse.put(dense, new Entries(indices, values));
      inputs.set(position, values);
      inputs.add(indices);
    }
    List<Input> both = Stream.concat(graph.inputs().stream(), inputs.stream()).distinct().toList();
    Graph rewritten =
        new Graph(both, graph.outputs()).rewrite((before, call) -> rewriter.apply(call));
    return new Graph(inputs, rewritten.outputs());
  }

  private static boolean readsEntries(Call call, int side) {
    if (call.operator() instanceof MatrixProduct && side < 2) {
      Shape other = call.operands().get(1 - side).type().shape();
      return other.rank() == 1 || (other.rank() == 2 && other.isFixed());
    }
    return call.operator() == Operators.ARGMAX;
  }

  private Value apply(Call call) {
    for (int side = 0; side < call.operands().size(); side++) {
      Entries entries = sparse.get(call.operands().get(side));
      if (entries != null) {
        return call.operator() instanceof MatrixProduct product
            ? multiply(call, product.form(call.operandTypes(), call.attributes()), side, entries)
            : Call.of(SparseArgmax.INSTANCE, entries.indices, entries.values);
      }
    }
    return call;
  }

  private Value multiply(Call product, ProductForm form, int side, Entries entries) {
    Value other = product.operands().get(1 - side);
    Entries others = sparse.get(other);
    Value sum;
    if (others != null) {
      Call met = others.at(entries.indices);
      // Looked up from the other side and back, the values that meet no entry are gone.
      Call own = new Entries(others.indices, entries.at(others.indices)).at(entries.indices);
      sum = Call.of(Operators.MATMUL, own, met);
    } else {
      // One row of outputs for each of the vector's indices.
      boolean depthIsLast = side == 0 ? form.transposeRight() : !form.transposeLeft();
      Value weights =
          (side == 0 ? form.columns() : form.rows()) == 1
              ? Call.reshape(other, Shape.of(Shape.FREE, 1))
              : depthIsLast ? Call.of(Operators.TRANSPOSE, other) : other;
      sum = Call.of(SparseProduct.INSTANCE, entries.indices, entries.values, weights);
    }
    if (product.operands().size() > 2) {
      sum = Call.of(Operators.ADD, sum, product.operands().get(2));
    }
    return Call.reshape(sum, product.type().shape());
  }
}
