package dev.rowmajor.kernels.graph;

import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.op.MatrixProduct;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.op.ProductForm;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;

/** Rewrites that keep a graph's meaning and make it cheaper on every device. */
public final class Rewrites {
  private Rewrites() {}

  /** Applies every rewrite, and folds the constants that {@code evaluator} can. */
  public static Graph simplify(Graph graph, Evaluator evaluator) {
    Graph folded =
        graph.replace(evaluator::fold).rewrite((original, call) -> moveWeightsRight(call));
    return RunningTopK.apply(
        folded.rewrite((original, call) -> absorbBias(folded, original, call)), evaluator);
  }

  /** A constant matrix times each row's vector is one product for the whole batch. */
  private static Value moveWeightsRight(Call call) {
    List<Value> operands = call.operands();
    if (call.operator() != Operators.MATMUL || operands.size() > 2) {
      return call;
    }
    ProductForm form = Operators.MATMUL.form(call.operandTypes(), call.attributes());
    if (!(operands.get(0) instanceof Constant)
        || form.left().rank() > 2
        || form.right().rank() > 1) {
      return call;
    }
    return new Call(
        Operators.MATMUL,
        List.of(operands.get(1), operands.get(0)),
        Attributes.of("transpose_b", !form.transposeLeft()));
  }

  /** A constant added to each column of a product is that product's bias. */
  private static Value absorbBias(Graph graph, Call original, Call sum) {
    for (int side = 0; sum.operator() == Operators.ADD && side < 2; side++) {
      if (sum.operands().get(side) instanceof Call product
          && product.operator() instanceof MatrixProduct
          && product.operands().size() == 2
          && product.operands().get(1).type().shape().rank() > 1
          && product.type().equals(sum.type())
          && graph.useCount(original.operands().get(side)) == 1
          && sum.operands().get(1 - side) instanceof Constant addend
          && isOnePerColumn(addend.tensor(), sum.type().shape())) {
        List<Value> operands = new ArrayList<>(product.operands());
        operands.add(new Constant(addend.tensor().reshape(Shape.of(addend.tensor().size()))));
        return new Call(product.operator(), operands, product.attributes());
      }
    }
    return sum;
  }

  private static boolean isOnePerColumn(Tensor addend, Shape result) {
    return addend.shape().rank() > 0
        && addend.shape().dim(-1) == addend.size()
        && addend.size() == result.dim(-1);
  }
}
