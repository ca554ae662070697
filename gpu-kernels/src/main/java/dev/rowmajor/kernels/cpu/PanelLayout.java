package dev.rowmajor.kernels.cpu;

import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.HostBuffer;

/**
 * A product's right side cut into panels of {@code width} columns, each stored row by row, so that
 * a kernel reads it from start to end. The last panel is narrower: its columns, and then zeros up
 * to a multiple of {@code lanes}.
 */
record PanelLayout(
    ElementType element, int depth, int columns, boolean transposed, int width, int lanes) {
  /** G1 puts a large array's data 16 bytes past a region's start; this reaches a cache line. */
  static final int LEAD_BYTES = 48;

  int panelCount() {
    return (columns + width - 1) / width;
  }

  int width(int panel) {
    return Math.min(width, (columns - panel * width + lanes - 1) / lanes * lanes);
  }

  int offset(int panel) {
    return LEAD_BYTES / element.bytes() + Math.multiplyExact(panel * width, depth);
  }

  Object allocate() {
    int last = panelCount() - 1;
    int size = Math.addExact(offset(last), Math.multiplyExact(width(last), depth));
    return HostBuffer.allocate(element, size).array();
  }

  /** Packs the matrix that starts at {@code from} into an array from {@link #allocate}. */
  Object pack(Object matrix, int from, Object panels) {
    int columnStride = transposed ? depth : 1;
    int depthStride = transposed ? 1 : columns;
    for (int panel = 0; panel < panelCount(); panel++) {
      int panelWidth = width(panel);
      int count = Math.min(panelWidth, columns - panel * width);
      int source = from + panel * width * columnStride;
      for (int k = 0, to = offset(panel); k < depth; k++, to += panelWidth) {
        gather(matrix, source + k * depthStride, columnStride, panels, to, count);
      }
    }
    return panels;
  }

  private static void gather(
      Object source, int from, int stride, Object target, int to, int count) {
    if (stride == 1) {
      System.arraycopy(source, from, target, to, count);
    } else if (source instanceof float[] floats) {
      for (int index = 0; index < count; index++) {
        ((float[]) target)[to + index] = floats[from + index * stride];
      }
    } else {
      for (int index = 0; index < count; index++) {
        ((double[]) target)[to + index] = ((double[]) source)[from + index * stride];
      }
    }
  }
}
