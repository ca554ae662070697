package dev.rowmajor.kernels.cuda;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.loop.Mapping;
import dev.rowmajor.kernels.op.DefinedOperator;
import dev.rowmajor.kernels.op.Elementwise;
import dev.rowmajor.kernels.op.MatrixProduct;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.op.Schema;
import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.runtime.Gemm;
import dev.rowmajor.kernels.runtime.Precision;
import dev.rowmajor.kernels.tensor.ElementType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Decides what is stored in 16 bits under {@code bf16} and {@code fp16}: both sides of float32
 * layers, that is, of products with constant weights. Whichever kernel computes a left side writes
 * it narrow, so a chain of layers converts nothing in between. Other products use TF32.
 */
final class Narrowing {
  /** From this many outputs on, a layer's arithmetic repays a copy of its left side. */
  private static final int WIDE_LAYER_COLUMNS = 256;

  /** Unlike a cast, it can have no kernel from a plugin, which would not know to write narrow. */
  private static final Operator COPY =
      new Elementwise(
          Schema.named("narrow")
              .inputs("x: float32")
              .outputs("y: float32")
              .build()
              .internal("cuda"),
          Mapping.DEFAULT,
          (x, attributes) -> x.get(0));

  private final Precision precision;
  private final Graph graph;
  private final Set<Call> narrowLayers = new HashSet<>();
  private final Set<Value> narrowValues = new HashSet<>();

  Narrowing(Graph original, Precision precision) {
    this.precision = precision;
    boolean narrows = precision == Precision.BF16 || precision == Precision.FP16;
    this.graph =
        original.rewrite(
            (before, call) -> narrows && isLayer(call) ? narrow(original, before, call) : call);
  }

  /** The graph to plan, in which each narrow value has a kernel that writes it and one reader. */
  Graph graph() {
    return graph;
  }

  Job job(Request request) {
    Storage narrow = precision == Precision.BF16 ? Storage.BFLOAT16 : Storage.FLOAT16;
    List<Storage> arrays = new ArrayList<>(Job.atFullPrecision(request).arrays());
    boolean narrowResult = narrowValues.contains(request.result());
    if (narrowResult) {
      arrays.set(arrays.size() - 1, narrow);
    }
    if (narrowLayers.contains(request.head())) {
      arrays.set(Gemm.LEFT, narrow);
      arrays.set(Gemm.RIGHT, narrow);
      // cuBLASLt takes a bias only in the result's type.
      if (narrowResult && Gemm.of(request).hasBias()) {
        arrays.set(Gemm.BIAS, narrow);
      }
    }
    return new Job(request, List.copyOf(arrays), precision != Precision.FULL);
  }

  private Call narrow(Graph original, Call before, Call layer) {
    List<Value> operands = new ArrayList<>(layer.operands());
    if (original.useCount(before.operands().get(Gemm.LEFT)) > 1
        || !canBeWrittenNarrow(operands.get(Gemm.LEFT))) {
      Gemm gemm = Gemm.of(Request.of(layer));
      // The copy would move more bytes than narrow results save. On an H100, 128 by 64 followed by
      // 64 by 1 is a quarter faster in TF32.
      if (gemm.columns() < Math.min(gemm.depth(), WIDE_LAYER_COLUMNS)) {
        return layer;
      }
      operands.set(Gemm.LEFT, Call.of(COPY, operands.get(Gemm.LEFT)));
    }
    Call narrowed = new Call(layer.operator(), operands, layer.attributes());
    narrowLayers.add(narrowed);
    narrowValues.add(operands.get(Gemm.LEFT));
    return narrowed;
  }

  /** Any generated kernel can narrow its result, but cuBLASLt only that of narrow operands. */
  private boolean canBeWrittenNarrow(Value value) {
    if (!(value instanceof Call call)
        || !(call.operator() instanceof DefinedOperator)
        || call.operator() == Operators.RESHAPE) {
      return false;
    }
    Call writer =
        call.operator() == Operators.RELU && call.operands().get(0) instanceof Call fused
            ? fused
            : call;
    return !(writer.operator() instanceof MatrixProduct) || narrowLayers.contains(writer);
  }

  private static boolean isLayer(Call call) {
    return call.operator() instanceof MatrixProduct
        && call.type().element() == ElementType.FLOAT32
        && Gemm.of(Request.of(call)).stacked();
  }
}
