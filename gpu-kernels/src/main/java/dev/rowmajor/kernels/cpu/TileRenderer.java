package dev.rowmajor.kernels.cpu;

import static dev.rowmajor.kernels.cpu.JavaDialect.JAVA;

import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Listing;
import dev.rowmajor.kernels.loop.ScalarPrinter;
import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.runtime.Gemm;
import dev.rowmajor.kernels.tensor.ElementType;

/**
 * Prints the {@link Generated.Panel} for one element type, vector unit and panel width.
 *
 * <p>Each result starts as its bias and takes one fused multiply-add for each step along the depth,
 * in order, so its bits do not depend on the tile or the batch that it is in.
 */
final class TileRenderer {
  private static final int MAX_TILE_ROWS = 8;

  /** One is for the broadcast value. With no more than that, C2 often spills, at half the speed. */
  private static final int SPARE_REGISTERS = 3;

  private final Listing listing = new Listing(0);
  private final Gemm gemm;
  private final Request request;
  private final VectorUnit unit;
  private final ElementType type;
  private final int vectors;
  private final int lanes;

  TileRenderer(Request request, VectorUnit unit, int vectors) {
    this.gemm = Gemm.of(request);
    this.request = request;
    this.unit = unit;
    this.type = request.result().type().element();
    this.vectors = vectors;
    this.lanes = unit.lanes(type);
  }

  String render() {
    // Besides the tile, registers hold one step of the panel.
    int tileRows =
        Math.max(
            1, Math.min(MAX_TILE_ROWS, (unit.registers() - vectors - SPARE_REGISTERS) / vectors));

    tile("tile", tileRows);
    tile("row", 1);
    return VectorPrinter.preamble(unit, type)
        + """
        public void multiply(%1$s p, int panelOffset, int column) {
          if (p.rows < %2$s) {
            for (int r = 0; r < p.rows; r++) row(p, r, panelOffset, column);
          } else {
            // The last tile overlaps the one before it, rather than being short.
            for (int r = 0; r < p.rows; r += %2$s) tile(p, Math.min(r, p.rows - %2$s), panelOffset, column);
          }
        }
        """
            .formatted(Generated.Product.class.getCanonicalName(), tileRows)
        + listing.text();
  }

  /**
   * Prints the epilogue for a vector of whole sums, and gives the variable that holds its result.
   */
  static String finish(Request request, Listing listing, String sum) {
    Epilogue epilogue = Epilogue.of(request);
    ElementType type = epilogue.sum().type();
    VectorPrinter printer =
        new VectorPrinter(
            listing, new ScalarPrinter(listing, JAVA), node -> !(node instanceof Expr.Literal), 0);
    // A skipped term can change only the sign of a zero, and this makes that positive.
    printer.bind(
        epilogue.sum(),
        ZeroSkipper.suits(Gemm.of(request))
            ? VectorPrinter.declare(
                listing, type, "%s.add(%s)".formatted(sum, JAVA.literal(type, 0)))
            : sum);
    return printer.value(epilogue.result());
  }

  private void tile(String name, int rows) {
    String header = "static void %s(%s p, int row, int w0, int column)";
    listing.block(
        header.formatted(name, Generated.Product.class.getCanonicalName()),
        () -> {
          String[][] sums = start(rows);
          accumulate(sums);
          store(sums);
        });
  }

  private String[][] start(int rows) {
    String bias = array("bias");
    String[][] sums = new String[rows][vectors];
    for (int row = 0; row < rows; row++) {
      for (int vector = 0; vector < vectors; vector++) {
        String position = "p.biasOffset + column + " + vector * lanes;
        sums[row][vector] =
            vector(row == 0 ? VectorPrinter.load(type, bias, position) : sums[0][vector]);
      }
    }
    return sums;
  }

  private void accumulate(String[][] sums) {
    // Constant weights fix the depth, and as a literal it folds into every address.
    String depth = gemm.stacked() ? "" + gemm.depth() : listing.declare("int", "p.depth");
    String rowStride = gemm.stacked() ? depth : listing.declare("int", "p.leftRowStride");
    String depthStride =
        gemm.form().transposeLeft() ? listing.declare("int", "p.leftDepthStride") : "1";
    String left = array("left");
    String panels = array("panels");
    listing.line("int x0 = p.leftOffset + row * " + rowStride + ";");
    listing.block(
        "for (int k = 0; k < " + depth + "; k++)",
        () -> {
          String[] weights = new String[vectors];
          for (int vector = 0; vector < vectors; vector++) {
            String position = "k * %s + (w0 + %s)".formatted(vectors * lanes, vector * lanes);
            weights[vector] = vector(VectorPrinter.load(type, panels, position));
          }
          for (int row = 0; row < sums.length; row++) {
            String element =
                "%s[k * %s + x0 + %s * %s]".formatted(left, depthStride, row, rowStride);
            String x = vector(VectorPrinter.broadcast(type, element));
            for (int vector = 0; vector < vectors; vector++) {
              listing.line(
                  "%1$s = %2$s.fma(%3$s, %1$s);".formatted(sums[row][vector], x, weights[vector]));
            }
          }
        });
  }

  private void store(String[][] sums) {
    String result = array("result");
    listing.line("int y0 = p.resultOffset + row * p.columns + column;");
    for (int row = 0; row < sums.length; row++) {
      for (int vector = 0; vector < vectors; vector++) {
        listing.line(
            "%s.intoArray(%s, y0 + %s * p.columns + %s);"
                .formatted(
                    finish(request, listing, sums[row][vector]), result, row, vector * lanes));
      }
    }
  }

  private String array(String field) {
    String arrayType = JAVA.type(type) + "[]";
    return listing.declare(arrayType, "(" + arrayType + ") p." + field);
  }

  private String vector(String value) {
    return VectorPrinter.declare(listing, type, value);
  }
}
