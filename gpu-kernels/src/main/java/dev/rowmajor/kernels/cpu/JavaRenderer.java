package dev.rowmajor.kernels.cpu;

import dev.rowmajor.kernels.loop.Axis;
import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Listing;
import dev.rowmajor.kernels.loop.LoopNest;
import dev.rowmajor.kernels.loop.Rendered;
import dev.rowmajor.kernels.loop.ScalarPrinter;
import dev.rowmajor.kernels.tensor.ElementType;
import java.util.List;
import java.util.function.Consumer;

/** Prints a loop nest as the body of a {@link Generated.Loop}, one value at a time. */
class JavaRenderer {
  final Listing listing = new Listing(1);
  final LoopNest nest;
  final Expr.Load output;
  private final List<ElementType> arrayTypes;
  private final JavaDialect dialect;

  /** The arrays are the operands' and then the result's. */
  JavaRenderer(LoopNest nest, List<ElementType> arrayTypes, JavaDialect dialect) {
    this.dialect = dialect;
    this.nest = nest;
    this.arrayTypes = arrayTypes;
    this.output = nest.output(arrayTypes.size() - 1);
  }

  final Rendered render() {
    for (int index = 0; index < arrayTypes.size(); index++) {
      ElementType stored = arrayTypes.get(index).wider(ElementType.INT32);
      listing.line(
          "%1$s[] a%2$s = (%1$s[]) arrays[%2$s]; int o%2$s = offsets[%2$s];"
              .formatted(dialect.type(stored), index));
    }
    body();
    String source =
        preamble()
            + "public void run(Object[] arrays, int[] offsets, int[] sizes, int rows) {\n"
            + listing.forEachSize("  int s# = sizes[#];\n")
            + listing.text()
            + "}\n";
    return new Rendered(source, listing.sizes());
  }

  String preamble() {
    return dialect.methods(nest.body());
  }

  void body() {
    loops(
        nest.outer(),
        scalars ->
            nest.inner()
                .ifPresentOrElse(
                    inner -> {
                      scalars.hoist(nest.body(), List.of(inner));
                      loop(inner, 1, () -> store(scalars.nested()));
                    },
                    () -> store(scalars)));
  }

  /** Prints loops over some of the output's axes, with a fresh printer inside them. */
  final void loops(List<Axis> axes, Consumer<ScalarPrinter> body) {
    if (axes.isEmpty()) {
      body.accept(new ScalarPrinter(listing, dialect));
    } else {
      loop(axes.get(0), 1, () -> loops(axes.subList(1, axes.size()), body));
    }
  }

  final void loop(Axis axis, int step, Runnable body) {
    String end =
        listing.declare(
            "int",
            axis == nest.axes().get(0)
                ? "rows * " + listing.size(axis.extent())
                : listing.extent(axis, nest.axes().size() - 1));
    listing.block(
        "for (int %1$s = 0; %1$s < %2$s; %1$s += %3$s)".formatted(listing.index(axis), end, step),
        body);
  }

  final void store(ScalarPrinter scalars) {
    String value = scalars.stored(nest.body());
    listing.line(dialect.element(output.operand(), scalars.address(output)) + " = " + value + ";");
  }
}
