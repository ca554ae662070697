package dev.rowmajor.kernels.cpu;

import dev.rowmajor.kernels.loop.Axis;
import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Exprs;
import dev.rowmajor.kernels.loop.LoopNest;
import dev.rowmajor.kernels.loop.Mapping;
import dev.rowmajor.kernels.loop.ScalarPrinter;
import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.tensor.ElementType;
import java.util.ArrayList;
import java.util.List;

/**
 * Prints a loop nest on vectors: along its reductions and its inner axis, or, where it reduces
 * columns, along its outputs.
 *
 * <p>There are no scalar tails, so a value's bits do not depend on where it lies. A last vector
 * reads and writes past the end of its line instead: into the next line, which is written later, or
 * into the padding that every array has.
 */
final class VectorRenderer extends JavaRenderer {
  /** Past about this many vector operations in a method, C2 stops inlining and boxes them. */
  private static final int MAX_OPERATIONS = 100;

  /** Independent sums that hide the latency of an addition. */
  private static final int DEFAULT_UNROLL = 4;

  private final VectorUnit unit;
  private final ElementType type;
  private final int lanes;
  private final int unroll;

  VectorRenderer(Request request, VectorUnit unit) {
    super(expand(request.loopNest()), request.elementTypes(), JavaDialect.JAVA);
    // A sum across lanes rounds by their number, and x86 executors of either width must agree.
    boolean sumsLanes = !nest.reductions().isEmpty() && !runsOnColumns();
    this.unit = sumsLanes && unit.bits() > VectorUnit.AVX2.bits() ? VectorUnit.AVX2 : unit;
    this.type = nest.body().type();
    this.lanes = this.unit.lanes(type);
    // Each copy of a loop's body has its loads and its step too, and the masked loop is one more.
    int affordable = MAX_OPERATIONS / (2 * operations(nest) + 4) - 1;
    this.unroll = Math.min(affordable, Mapping.or(request.mapping().unroll(), DEFAULT_UNROLL));
  }

  /** Whether all that varies along the vectorised axes is contiguous and has a vector form. */
  static boolean canRender(LoopNest original) {
    LoopNest nest = expand(original);
    return nest.body().type().isFloat()
        && operations(nest) <= MAX_OPERATIONS
        && (fitsLines(nest) || fitsColumns(nest));
  }

  private static int operations(LoopNest nest) {
    return Exprs.nodes(nest.body(), Expr.Apply.class).size();
  }

  private static boolean fitsLines(LoopNest nest) {
    ElementType type = nest.body().type();
    return nest.inner().stream().allMatch(axis -> fitsLanes(nest.body(), axis, type))
        && nest.reductions().stream()
            .allMatch(fold -> fitsLanes(fold.body(), fold.lastAxis(), type));
  }

  private static boolean fitsColumns(LoopNest nest) {
    return nest.reducesColumns() && fitsLanes(nest.body(), nest.lastAxis(), nest.body().type());
  }

  private static boolean fitsLanes(Expr root, Axis axis, ElementType type) {
    return root.type() == type
        && Exprs.nodes(root).stream()
            .filter(node -> Exprs.varies(node, axis))
            .allMatch(
                node ->
                    node instanceof Expr.Load load
                        ? load.type() == type && load.stride(axis) == 1
                        : (node instanceof Expr.Reduce || VectorPrinter.canPrint(node))
                            && (node.type() == type || node.type() == ElementType.BOOL));
  }

  private static LoopNest expand(LoopNest nest) {
    return new LoopNest(nest.axes(), Polynomials.expand(nest.body()));
  }

  @Override
  String preamble() {
    return VectorPrinter.preamble(unit, type)
        + "static final %1$s LANE = (%1$s) %1$s.zero(S).addIndex(1);\n"
            .formatted(VectorPrinter.vectorType(type));
  }

  @Override
  void body() {
    if (runsOnColumns()) {
      loops(nest.axes().subList(0, nest.axes().size() - 1), this::columns);
    } else {
      loops(nest.outer(), this::lines);
    }
  }

  /** Where both fit, the longer axis fills more lanes. Only a row's own lengths may decide. */
  private boolean runsOnColumns() {
    return fitsColumns(nest) && (!fitsLines(nest) || isWide());
  }

  private boolean isWide() {
    return nest.axes().size() > 1
        && nest.lastAxis().extent() > nest.reductions().get(0).lastAxis().extent();
  }

  private void lines(ScalarPrinter scalars) {
    for (Expr.Reduce reduce : nest.reductions()) {
      scalars.bind(reduce, reduceLine(reduce, scalars));
    }
    nest.inner()
        .ifPresentOrElse(
            inner -> {
              scalars.hoist(nest.body(), List.of(inner));
              loop(inner, lanes, () -> store(vectors(inner, 0, scalars), scalars));
            },
            () -> store(scalars));
  }

  private void columns(ScalarPrinter outer) {
    Axis axis = nest.lastAxis();
    Expr.Reduce reduce = nest.reductions().get(0);
    loop(
        axis,
        lanes,
        () -> {
          ScalarPrinter scalars = outer.nested();
          String total = identity(reduce);
          scalars.loops(
              reduce.axes(),
              List.of(axis),
              reduce.body(),
              inner -> accumulate(reduce, total, vectors(axis, 0, inner).value(reduce.body())));
          VectorPrinter printer = vectors(axis, 0, scalars);
          printer.bind(reduce, total);
          store(printer, scalars);
        });
  }

  /** Prints a reduction, and gives the variable that holds its result. */
  private String reduceLine(Expr.Reduce reduce, ScalarPrinter scalars) {
    List<String> partials = new ArrayList<>();
    do {
      partials.add(identity(reduce));
    } while (partials.size() < unroll);
    List<Axis> axes = reduce.axes();
    scalars.loops(
        axes.subList(0, axes.size() - 1),
        List.of(reduce.lastAxis()),
        reduce.body(),
        inner -> foldLine(reduce, partials, inner));
    String partial = partials.get(0);
    partials.subList(1, partials.size()).forEach(other -> accumulate(reduce, partial, other));

    // reduceLanes adds in an order that changes when the JIT compiles it, so fold in memory: in
    // the padding at the end of the result, which is the only memory that this kernel owns.
    String spill = "a%1$s.length - %2$s".formatted(output.operand(), lanes);
    listing.line("%s.intoArray(a%s, %s);".formatted(partial, output.operand(), spill));
    List<String> totals = new ArrayList<>();
    for (int lane = 0; lane < lanes; lane++) {
      String value = "a%s[%s + %s]".formatted(output.operand(), spill, lane);
      totals.add(listing.declare(JavaDialect.JAVA.type(type), value));
    }
    for (int half = lanes / 2; half > 0; half /= 2) {
      for (int lane = 0; lane < half; lane++) {
        scalars.accumulate(reduce, totals.get(lane), totals.get(lane + half));
      }
    }
    return totals.get(0);
  }

  /** Takes whole groups of vectors while there are any, and then single ones under a mask. */
  private void foldLine(Expr.Reduce reduce, List<String> partials, ScalarPrinter scalars) {
    Axis axis = reduce.lastAxis();
    String index = listing.index(axis);
    String end = listing.size(axis.extent());
    String whole =
        unroll > 0
            ? listing.declare("int", "%1$s - %1$s %% %2$s".formatted(end, unroll * lanes))
            : "0";
    String header = "for (int %1$s = %2$s; %1$s < %3$s; %1$s += %4$s)";
    if (unroll > 0) {
      listing.block(
          header.formatted(index, 0, whole, unroll * lanes),
          () -> {
            for (int copy = 0; copy < unroll; copy++) {
              String term = vectors(axis, copy * lanes, scalars).value(reduce.body());
              accumulate(reduce, partials.get(copy), term);
            }
          });
    }
    listing.block(
        header.formatted(index, whole, end, lanes),
        () -> {
          String term = vectors(axis, 0, scalars).value(reduce.body());
          String masked =
              "%s.blend(%s, LANE.lt((%s) (%s - %s)))"
                  .formatted(identity(reduce), term, JavaDialect.JAVA.type(type), end, index);
          accumulate(reduce, partials.get(0), VectorPrinter.declare(listing, type, masked));
        });
  }

  private String identity(Expr.Reduce reduce) {
    String literal = JavaDialect.JAVA.literal(type, reduce.reducer().identity());
    return VectorPrinter.declare(listing, type, VectorPrinter.broadcast(type, literal));
  }

  private void accumulate(Expr.Reduce reduce, String partial, String term) {
    String step = VectorPrinter.apply(reduce.reducer().step(), List.of(partial, term));
    listing.line(partial + " = " + VectorPrinter.declare(listing, type, step) + ";");
  }

  private void store(VectorPrinter vectors, ScalarPrinter scalars) {
    listing.line(
        "%1$s.intoArray(a%2$s, o%2$s + %3$s);"
            .formatted(vectors.value(nest.body()), output.operand(), scalars.address(output)));
  }

  private VectorPrinter vectors(Axis axis, int ahead, ScalarPrinter scalars) {
    return new VectorPrinter(listing, scalars.nested(), node -> Exprs.varies(node, axis), ahead);
  }
}
