package dev.rowmajor.kernels.cpu;

import static dev.rowmajor.kernels.runtime.Gemm.BIAS;
import static dev.rowmajor.kernels.runtime.Gemm.LEFT;
import static dev.rowmajor.kernels.runtime.Gemm.RIGHT;

import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.runtime.Gemm;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Feeds the matrices of a batch to a multiplier. A constant right side is packed only once. */
final class ProductKernel implements CpuKernel {
  private final Multiplier multiplier;
  private final PanelLayout layout;
  private final Generated.Product product = new Generated.Product();
  private final boolean stacked;
  private final int rows;
  private final int[] leftMatrices;
  private final int[] rightMatrices;
  private final int[] rowStrides;
  private final boolean leftVaries;
  private final boolean biasVaries;
  private final Object @Nullable [] packedConstant;

  ProductKernel(Request request, Multiplier multiplier) {
    Gemm gemm = Gemm.of(request);
    List<Value> operands = request.operands();
    this.multiplier = multiplier;
    this.layout = multiplier.layout();
    this.stacked = gemm.stacked();
    this.rows = gemm.rows();
    this.leftMatrices = IntStream.range(0, gemm.matrices()).map(gemm::leftMatrix).toArray();
    this.rightMatrices = IntStream.range(0, gemm.matrices()).map(gemm::rightMatrix).toArray();
    this.rowStrides = IntStream.range(0, operands.size()).map(request::rowStride).toArray();
    this.leftVaries = !(operands.get(LEFT) instanceof Constant);
    this.biasVaries = gemm.hasBias() && !(operands.get(BIAS) instanceof Constant);

    product.depth = gemm.depth();
    product.columns = gemm.columns();
    product.leftRowStride = gemm.form().transposeLeft() ? 1 : gemm.depth();
    product.leftDepthStride = gemm.form().transposeLeft() ? gemm.rows() : 1;
    if (operands.get(LEFT) instanceof Constant left) {
      product.left = CpuMemory.shared(left.tensor());
    }
    product.bias =
        gemm.hasBias() && operands.get(BIAS) instanceof Constant bias
            ? CpuMemory.shared(bias.tensor())
            : CpuMemory.allocate(layout.element(), gemm.columns()).array();
    if (operands.get(RIGHT) instanceof Constant right) {
      Tensor weights = right.tensor();
      packedConstant = CpuMemory.shared(weights, layout, Object[].class, () -> packAll(weights));
      product.finite =
          CpuMemory.shared(
              weights,
              "finite",
              Boolean.class,
              () ->
                  IntStream.range(0, weights.size())
                      .allMatch(index -> Double.isFinite(weights.get(index))));
    } else {
      packedConstant = null;
      product.panels = layout.allocate();
    }
  }

  private Object[] packAll(Tensor weights) {
    Object values = CpuMemory.copy(weights).array();
    return IntStream.range(0, weights.shape().dropLast(2).size())
        .mapToObj(index -> layout.pack(values, index * rightSize(), layout.allocate()))
        .toArray();
  }

  private int rightSize() {
    return layout.depth() * layout.columns();
  }

  @Override
  public void run(CpuContext context) {
    Object[] arrays = context.arrays;
    int[] offsets = context.offsets;
    int batchRows = context.rows();
    if (leftVaries) {
      product.left = arrays[LEFT];
    }
    product.result = arrays[arrays.length - 1];
    product.resultOffset = offsets[arrays.length - 1];
    product.rows = stacked ? batchRows * rows : rows;
    for (int row = 0; row < (stacked ? 1 : batchRows); row++) {
      if (biasVaries) {
        product.bias = arrays[BIAS];
        product.biasOffset = offsets[BIAS] + row * rowStrides[BIAS];
      }
      for (int matrix = 0; matrix < leftMatrices.length; matrix++) {
        product.leftOffset =
            offsets[LEFT] + row * rowStrides[LEFT] + leftMatrices[matrix] * rows * product.depth;
        if (packedConstant != null) {
          product.panels = packedConstant[rightMatrices[matrix]];
        } else {
          int from = offsets[RIGHT] + row * rowStrides[RIGHT] + rightMatrices[matrix] * rightSize();
          layout.pack(arrays[RIGHT], from, product.panels);
        }
        multiplier.multiply(product);
        product.resultOffset += product.rows * product.columns;
      }
    }
  }
}
