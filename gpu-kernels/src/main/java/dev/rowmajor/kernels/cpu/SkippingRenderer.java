package dev.rowmajor.kernels.cpu;

import static dev.rowmajor.kernels.cpu.JavaDialect.JAVA;

import dev.rowmajor.kernels.loop.Listing;
import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.tensor.ElementType;
import java.util.ArrayList;
import java.util.List;

/**
 * Prints the {@link Generated.Skipping} for one element type, vector unit and epilogue.
 *
 * <p>It lists each row's values that are not zero, block by block along the depth. A row then runs
 * through its list with the sums of several panels in registers, over a block of weights that stays
 * in the nearest cache for all rows. The sums take their terms in the order that a tile's do.
 */
final class SkippingRenderer {
  /** The steps along the depth in one block. */
  static final int BLOCK_STEPS = 64;

  /** A list starts with its length, in the place of a step. */
  private static final String DRIVER =
      """
      public void list(PRODUCT p, Object values, byte[] steps) {
        int count = 0;
        for (int first = 0; first < p.depth; first += BLOCK) {
          int length = Math.min(BLOCK, p.depth - first);
          for (int row = 0; row < p.rows; row++) {
            int end = listLine((T[]) p.left, p.leftOffset + row * p.depth + first, length, (T[]) values, steps, count + 1);
            steps[count] = (byte) (end - count - 1);
            count = end;
          }
        }
      }

      static int listLine(T[] x, int from, int length, T[] values, byte[] steps, int count) {
        for (int k = 0; k < length; k++) {
          T value = x[from + k];
          values[count] = value;
          steps[count] = (byte) k;
          count += (int) (-(SIZE_BITS) >>> SIGN);
        }
        return count;
      }

      // A part of the workbench has a block of weights, and then each row's sums.
      public void multiply(PRODUCT p, Object values, byte[] steps, int part, int w0, int column) {
        int sums = part + BLOCK * GROUP;
        for (int row = 0; row < p.rows; row++) {
          System.arraycopy(p.bias, p.biasOffset + column, BENCH, sums + row * GROUP, GROUP);
        }
        for (int first = 0, n = 0; first < p.depth; first += BLOCK) {
          int count = Math.min(BLOCK, p.depth - first);
          for (int c = 0; c < GROUP; c += WIDTH) {
            fetch((T[]) p.panels, w0 + c * p.depth + first * WIDTH, part + c, count);
          }
          for (int row = 0; row < p.rows; row++) n = block((T[]) values, steps, n, part, row);
        }
        for (int row = 0; row < p.rows; row++) {
          finish(sums + row * GROUP, (T[]) p.result, p.resultOffset + row * p.columns + column);
        }
      }
      """;

  private final Listing listing = new Listing(0);
  private final Request request;
  private final PanelLayout layout;
  private final ElementType type;
  private final VectorUnit unit;
  private final int columns;

  SkippingRenderer(Request request, PanelLayout layout, VectorUnit unit, int panels) {
    this.request = request;
    this.layout = layout;
    this.type = layout.element();
    this.unit = unit;
    this.columns = panels * layout.width();
  }

  String render() {
    listing.block(
        "static int block(T[] values, byte[] steps, int n, int part, int row)", this::block);
    listing.block(
        "static void fetch(T[] w, int from, int to, int count)",
        () -> listing.block("for (int k = 0; k < count; k++)", this::copyStep));
    listing.block(
        "static void finish(int at, T[] y, int y0)",
        () ->
            listing.block(
                "for (int c = 0; c < GROUP; c += " + layout.lanes() + ")",
                () ->
                    listing.line(
                        TileRenderer.finish(request, listing, load("at + c"))
                            + ".intoArray(y, y0 + c);")));
    boolean single = type == ElementType.FLOAT32;
    return VectorPrinter.preamble(unit, type)
        + (DRIVER + listing.text())
            .replaceAll("\\bT\\b", JAVA.type(type))
            .replace("PRODUCT", Generated.Product.class.getCanonicalName())
            .replace(
                "BENCH",
                (single ? Workbench.Floats.class : Workbench.Doubles.class).getCanonicalName()
                    + ".VALUES")
            .replace(
                "SIZE_BITS",
                single
                    ? "Float.floatToRawIntBits(value) & Integer.MAX_VALUE"
                    : "Double.doubleToRawLongBits(value) & Long.MAX_VALUE")
            .replace("SIGN", single ? "31" : "63")
            .replace("BLOCK", Integer.toString(BLOCK_STEPS))
            .replace("WIDTH", Integer.toString(layout.width()))
            .replace("GROUP", Integer.toString(columns));
  }

  private void copyStep() {
    for (int column = 0; column < layout.width(); column += layout.lanes()) {
      listing.line(
          "%s.intoArray(BENCH, to + k * GROUP + %s);"
              .formatted(
                  VectorPrinter.declare(
                      listing, type, VectorPrinter.load(type, "w", "from + k * WIDTH + " + column)),
                  column));
    }
  }

  private void block() {
    // These bounds change no value. They tell the compiler that every address is inside the array.
    listing.line(
        "int w0 = Math.min(Math.max(part, %s), %s);"
            .formatted(Workbench.MARGIN_BYTES / type.bytes(), Workbench.lastPart() / type.bytes()));
    listing.line(
        "int at = w0 + BLOCK * GROUP + (row & %s) * GROUP;".formatted(ZeroSkipper.MAX_ROWS - 1));
    List<String> sums = new ArrayList<>();
    for (int column = 0; column < columns; column += layout.lanes()) {
      sums.add(load("at + " + column));
    }
    listing.line("int end = n + 1 + steps[n];");
    listing.block(
        "for (n++; n < end; n++)",
        () -> {
          String x =
              VectorPrinter.declare(listing, type, VectorPrinter.broadcast(type, "values[n]"));
          listing.line("int step = w0 + steps[n] * GROUP;");
          for (int index = 0; index < sums.size(); index++) {
            int place = index * layout.lanes();
            listing.line(
                "%1$s = %2$s.fma(%3$s, %1$s);"
                    .formatted(sums.get(index), x, load("step + " + place)));
          }
        });
    for (int index = 0; index < sums.size(); index++) {
      listing.line(
          "%s.intoArray(BENCH, at + %s);".formatted(sums.get(index), index * layout.lanes()));
    }
    listing.line("return end;");
  }

  private String load(String position) {
    return VectorPrinter.declare(listing, type, VectorPrinter.load(type, "BENCH", position));
  }
}
