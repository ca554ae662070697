package dev.rowmajor.kernels.cpu;

import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.runtime.Gemm;
import dev.rowmajor.kernels.tensor.ElementType;

/** Multiplies panel by panel, with a tile of the result held in vector registers. */
final class VectorMultiplier implements Multiplier {
  private final PanelLayout layout;
  private final Generated.Panel fullPanel;
  private final Generated.Panel lastPanel;

  static VectorMultiplier tiled(Request request, VectorUnit unit) {
    return new VectorMultiplier(request, unit, unit.registers() / 8);
  }

  /** With one row, only a wide panel has enough independent sums to hide their latency. */
  static VectorMultiplier oneRow(Request request, VectorUnit unit) {
    return new VectorMultiplier(request, unit, 8);
  }

  private VectorMultiplier(Request request, VectorUnit unit, int vectors) {
    Gemm gemm = Gemm.of(request);
    ElementType type = request.result().type().element();
    int lanes = unit.lanes(type);
    layout =
        new PanelLayout(
            type,
            gemm.depth(),
            gemm.columns(),
            gemm.form().transposeRight(),
            vectors * lanes,
            lanes);
    fullPanel = compile(request, unit, layout.width(0) / lanes);
    lastPanel = compile(request, unit, layout.width(layout.panelCount() - 1) / lanes);
  }

  private static Generated.Panel compile(Request request, VectorUnit unit, int vectors) {
    return JavaCompiler.instantiate(
        Generated.Panel.class, new TileRenderer(request, unit, vectors).render());
  }

  @Override
  public PanelLayout layout() {
    return layout;
  }

  @Override
  public void multiply(Generated.Product product) {
    // The last panel goes first: its padding lanes land on the start of the next row.
    int last = layout.panelCount() - 1;
    lastPanel.multiply(product, layout.offset(last), last * layout.width());
    for (int panel = 0; panel < last; panel++) {
      fullPanel.multiply(product, layout.offset(panel), panel * layout.width());
    }
  }
}
