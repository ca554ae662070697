package dev.rowmajor.kernels.cpu;

import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.runtime.Gemm;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.HostBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Multiplies the leading panels of a wide layer without the zeros of its left side, where they are
 * many.
 */
final class ZeroSkipper {
  /** The rows that share each block of weights once it has been fetched. */
  static final int BLOCK_ROWS = 240;

  /** A power of two, for which a part of the workbench has room. */
  static final int MAX_ROWS = 256;

  /** With fewer columns, listing a value costs about as much as skipping it can save. */
  private static final int MIN_COLUMNS = 192;

  /** The sums that a row has under way, enough to hide their latency. */
  private static final int VECTORS = 8;

  private static final int MIN_DEPTH = 128;

  /** With fewer rows, fetching the weights costs more than skipping can save. */
  private static final int MIN_ROWS = 30;

  /** It is prime, so that the sample falls on all columns. */
  private static final int SAMPLE_STRIDE = 61;

  /** One thread's lists of values, each with its step in a block. */
  private static final class Lists {
    final Object values;
    final byte[] steps;

    Lists(ElementType element, int size) {
      values = HostBuffer.allocate(element, size).array();
      steps = new byte[size];
    }
  }

  private final PanelLayout layout;
  private final int groupPanels;
  private final String source;
  private volatile Generated.@Nullable Skipping code;

  ZeroSkipper(Request request, PanelLayout layout, VectorUnit unit) {
    this.layout = layout;
    this.groupPanels = VECTORS * layout.lanes() / layout.width();
    this.source = new SkippingRenderer(request, layout, unit, groupPanels).render();
  }

  /** Whether a product is of the kind in which zeros may be skipped. */
  static boolean suits(Gemm gemm) {
    return gemm.stacked() && gemm.columns() >= MIN_COLUMNS && gemm.depth() >= MIN_DEPTH;
  }

  /** Whether the zeros are many, and skipping them changes no result. */
  static boolean pays(Generated.Product product) {
    return product.finite
        && product.rows >= MIN_ROWS
        && cost(density(product), product.columns) < 0.95;
  }

  /** Computes some first panels, and gives their number. */
  int multiply(Generated.Product product) {
    Generated.Skipping kernel = code;
    if (kernel == null) {
      kernel = JavaCompiler.instantiate(Generated.Skipping.class, source);
      code = kernel;
    }
    Integer part = Workbench.borrow();
    if (part == null) {
      return 0;
    }
    try {
      Lists lists = lists(product);
      kernel.list(product, lists.values, lists.steps);
      int count = layout.columns() / layout.width() / groupPanels * groupPanels;
      for (int panel = 0; panel < count; panel += groupPanels) {
        kernel.multiply(
            product,
            lists.values,
            lists.steps,
            part / layout.element().bytes(),
            layout.offset(panel),
            panel * layout.width());
      }
      return count;
    } finally {
      Workbench.giveBack(part);
    }
  }

  /**
   * The time beside that of tiles, as fitted on AVX2: the terms, the lists' ends, and the listing.
   */
  private static double cost(double density, int columns) {
    return 1.4 * density + 0.14 + 60.0 / columns;
  }

  private static double density(Generated.Product product) {
    int size = product.rows * product.depth;
    int stride = Math.max(1, size / 256 / SAMPLE_STRIDE) * SAMPLE_STRIDE | 1;
    int seen = 0;
    int filled = 0;
    for (int index = product.leftOffset;
        index - product.leftOffset < size;
        index += stride, seen++) {
      filled +=
          (product.left instanceof float[] floats
                      ? floats[index]
                      : ((double[]) product.left)[index])
                  != 0
              ? 1
              : 0;
    }
    return (double) filled / seen;
  }

  private Lists lists(Generated.Product product) {
    int size =
        Math.multiplyExact(
            product.rows, product.depth + product.depth / SkippingRenderer.BLOCK_STEPS + 1);
    if (!(product.scratch instanceof Lists kept && kept.steps.length >= size)) {
      product.scratch = new Lists(layout.element(), size);
    }
    return (Lists) product.scratch;
  }
}
