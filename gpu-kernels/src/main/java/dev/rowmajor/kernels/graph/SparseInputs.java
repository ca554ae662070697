package dev.rowmajor.kernels.graph;

import dev.rowmajor.kernels.op.MatrixProduct;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.op.ProductForm;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Rewrites a graph to take some vectors as their entries alone, so that they are never expanded.
 */
public final class SparseInputs {
  /** The index of an entry that only fills a row up to its length. */
  public static final int PADDING = -1;

  private SparseInputs() {}

  /** Whether an input is a vector that is only ever multiplied by constant matrices or vectors. */
  public static boolean canTake(Graph graph, Input input) {
    long products =
        graph.calls().stream().filter(call -> weightsFor(input, call).isPresent()).count();
    return input.type().shape().rank() == 1 && products == graph.useCount(input);
  }

  /**
   * The graph in which each of these inputs holds its entries' values. Their int32 indices are
   * further inputs, in the same order, after all the others.
   */
  public static Graph rewrite(Graph graph, List<Integer> positions) {
    List<Input> inputs = new ArrayList<>(graph.inputs());
    Graph current = graph;
    for (int position : positions) {
      Input dense = inputs.get(position);
      Input values = new Input(dense.name(), dense.type().withShape(Shape.of(Shape.FREE)));
      Input indices = new Input(dense.name(), TensorType.of(ElementType.INT32, Shape.FREE));
      List<Input> before = Stream.concat(inputs.stream(), Stream.of(values, indices)).toList();
      Graph rewritten =
          new Graph(before, current.outputs())
              .rewrite(
                  (original, call) ->
                      weightsFor(dense, call)
                          .map(weights -> multiply(call, indices, values, weights))
                          .orElse(call));
      inputs.set(position, values);
      inputs.add(indices);
      current = new Graph(inputs, rewritten.outputs());
    }
    return current;
  }

  /** The other side of a product with a vector, as a row of outputs for each of its indices. */
  private static Optional<Value> weightsFor(Input vector, Call call) {
    int side = call.operands().indexOf(vector);
    if (!(call.operator() instanceof MatrixProduct product) || side < 0 || side > 1) {
      return Optional.empty();
    }
    Value weights = call.operands().get(1 - side);
    Shape shape = weights.type().shape();
    if (!weights.isShared() || !shape.isFixed() || shape.rank() > 2) {
      return Optional.empty();
    }
    ProductForm form = product.form(call.operandTypes(), call.attributes());
    int outputs = side == 0 ? form.columns() : form.rows();
    boolean depthIsLast = side == 0 ? form.transposeRight() : !form.transposeLeft();
    return Optional.of(
        outputs == 1
            ? Call.reshape(weights, Shape.of(shape.size(), 1))
            : depthIsLast ? Call.of(Operators.TRANSPOSE, weights) : weights);
  }

  private static Value multiply(Call product, Input indices, Input values, Value weights) {
    Value sum = Call.of(SparseProduct.INSTANCE, indices, values, weights);
    if (product.operands().size() > 2) {
      sum = Call.of(Operators.ADD, sum, product.operands().get(2));
    }
    return Call.reshape(sum, product.type().shape());
  }
}
