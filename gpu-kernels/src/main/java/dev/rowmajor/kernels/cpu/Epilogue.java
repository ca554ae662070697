package dev.rowmajor.kernels.cpu;

import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Exprs;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.registry.Request;
import java.util.List;

/** The activations after a product, as an expression in which {@code sum} is one of its values. */
record Epilogue(Expr sum, Expr result) {
  /** A tile repeats the epilogue for each register, and C2 copes with only so much code. */
  private static final int MAX_OPERATIONS = 3;

  static Epilogue of(Request request) {
    Expr sum = new Expr.Load(request.head().type().element(), 0, Index.ZERO);
    return new Epilogue(sum, request.applyEpilogue(sum));
  }

  /** Whether a request's epilogue reads only the product, and is cheap enough for registers. */
  static boolean fitsRegisters(Request request) {
    if (request.operands().size() > request.head().operands().size()) {
      return false;
    }
    Epilogue epilogue = of(request);
    List<Expr> operations =
        Exprs.nodes(epilogue.result()).stream()
            .filter(node -> node != epilogue.sum() && !(node instanceof Expr.Literal))
            .toList();
    return operations.size() <= MAX_OPERATIONS
        && epilogue.result().type() == epilogue.sum().type()
        && operations.stream()
            .allMatch(
                node -> VectorPrinter.canPrint(node) && Exprs.nodes(node).contains(epilogue.sum()));
  }
}
