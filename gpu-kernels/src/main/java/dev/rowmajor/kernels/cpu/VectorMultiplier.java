package dev.rowmajor.kernels.cpu;

import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.runtime.Gemm;
import dev.rowmajor.kernels.tensor.ElementType;
import org.jspecify.annotations.Nullable;

/** Multiplies panel by panel, with a tile of the result held in vector registers. */
final class VectorMultiplier implements Multiplier {
  /** The left side's rows that meet every panel in turn stay in a core's own cache. */
  private static final int BLOCK_BYTES = 192 << 10;

  /** Fewer would not repay a pass over the right side. */
  private static final int MIN_BLOCK_ROWS = 120;

  /** The rows of a whole number of register tiles, for any vector unit. */
  private static final int TILE_MULTIPLE = 30;

  private final int blockRows;
  private final PanelLayout layout;
  private final Generated.Panel fullPanel;
  private final Generated.Panel lastPanel;
  private final @Nullable ZeroSkipper skipper;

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
    blockRows = Math.max(MIN_BLOCK_ROWS, BLOCK_BYTES / type.bytes() / Math.max(1, gemm.depth()));
    fullPanel = compile(request, unit, layout.width(0) / lanes);
    lastPanel = compile(request, unit, layout.width(layout.panelCount() - 1) / lanes);
    skipper =
        ZeroSkipper.suits(gemm) && request.wishes().maxRows() > 1
            ? new ZeroSkipper(request, layout, unit)
            : null;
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
    boolean skips = skipper != null && ZeroSkipper.pays(product);
    int rows = product.rows;
    int leftOffset = product.leftOffset;
    int resultOffset = product.resultOffset;
    int blocks = (rows - 1) / (skips ? ZeroSkipper.BLOCK_ROWS : blockRows) + 1;
    int step = (rows + blocks * TILE_MULTIPLE - 1) / (blocks * TILE_MULTIPLE) * TILE_MULTIPLE;
    for (int first = 0; first < rows; first += step) {
      product.rows = Math.min(step, rows - first);
      product.leftOffset = leftOffset + first * product.leftRowStride;
      product.resultOffset = resultOffset + first * product.columns;
      multiplyBlock(product, skips ? skipper : null);
    }
    product.rows = rows;
    product.leftOffset = leftOffset;
    product.resultOffset = resultOffset;
  }

  private void multiplyBlock(Generated.Product product, @Nullable ZeroSkipper leading) {
    // A ragged panel goes first: its padding lanes land on the start of the next row.
    int whole = layout.columns() / layout.width();
    if (whole < layout.panelCount()) {
      lastPanel.multiply(product, layout.offset(whole), whole * layout.width());
    }
    for (int panel = leading == null ? 0 : leading.multiply(product); panel < whole; panel++) {
      fullPanel.multiply(product, layout.offset(panel), panel * layout.width());
    }
  }
}
