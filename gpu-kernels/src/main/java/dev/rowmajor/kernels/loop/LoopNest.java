package dev.rowmajor.kernels.loop;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;

/**
 * A definition lowered to loops over a whole batch, in the form that renderers print: for each
 * point of the outer axes, compute the reductions in order, then the body along the inner axis.
 *
 * @param axes the output's axes. The first spans the batch, so its extent is per row.
 */
public record LoopNest(List<Axis> axes, Expr body) {
  /**
   * Adds the batch axis to a definition, and merges neighbouring axes wherever they walk memory as
   * one.
   *
   * @param rowStrides the distance between two rows of each operand, 0 for a constant
   */
  public static LoopNest lower(Definition definition, IntUnaryOperator rowStrides) {
    Axis rows = new Axis(1);
    Expr body =
        rewriteAddresses(
            definition.body(),
            load -> load.address().with(rows, rowStrides.applyAsInt(load.operand())));
    LoopNest nest =
        merge(Stream.concat(Stream.of(rows), definition.axes().stream()).toList(), body);
    return new LoopNest(nest.axes, Exprs.rewrite(nest.body, LoopNest::mergeReducedAxes));
  }

  /** The reductions, each after those that it reads. */
  public List<Expr.Reduce> reductions() {
    return Exprs.nodes(body, Expr.Reduce.class);
  }

  public Axis lastAxis() {
    return axes.get(axes.size() - 1);
  }

  /** The last axis, unless reductions are computed anew along it, as they are for each row. */
  public Optional<Axis> inner() {
    boolean recomputed =
        reductions().stream().anyMatch(fold -> axes.size() == 1 || Exprs.varies(fold, lastAxis()));
    return recomputed ? Optional.empty() : Optional.of(lastAxis());
  }

  public List<Axis> outer() {
    return axes.subList(0, axes.size() - (inner().isPresent() ? 1 : 0));
  }

  /**
   * Whether neighbouring outputs read neighbouring values at each step of the only reduction, as in
   * a sum of columns. Lanes and threads are then best spent on the outputs.
   */
  public boolean reducesColumns() {
    List<Expr.Load> loads = Exprs.nodes(body, Expr.Load.class);
    return reductions().size() == 1
        && inner().isEmpty()
        && loads.stream().anyMatch(load -> load.stride(lastAxis()) == 1)
        && loads.stream().allMatch(load -> Set.of(0, 1).contains(load.stride(lastAxis())));
  }

  /** Where the output's value goes, as a load of the operand at {@code position} would find it. */
  public Expr.Load output(int position) {
    Index address = Index.ZERO;
    for (Axis axis : axes) {
      address = address.times(axis.extent()).plus(Index.of(axis));
    }
    return new Expr.Load(body.type(), position, address);
  }

  private static Expr mergeReducedAxes(Expr node) {
    // Rewriting the body would copy any reduction under it, which other nodes may share.
    if (!(node instanceof Expr.Reduce reduce) || Exprs.nodes(node, Expr.Reduce.class).size() > 1) {
      return node;
    }
    LoopNest merged = merge(reduce.axes(), reduce.body());
    return merged.body.reduce(reduce.reducer(), merged.axes);
  }

  private static LoopNest merge(List<Axis> original, Expr originalBody) {
    Expr body = originalBody;
    List<Axis> axes = new ArrayList<>(original.subList(0, 1));
    for (Axis axis : original.subList(1, original.size())) {
      Axis previous = axes.get(axes.size() - 1);
      if (walkAsOne(body, previous, axis)) {
        Axis merged = new Axis(previous.extent() * axis.extent());
        Axis finer = axis.extent() == 1 ? previous : axis;
        body =
            rewriteAddresses(
                body, load -> load.address().with(merged, load.stride(finer), previous, axis));
        axes.set(axes.size() - 1, merged);
      } else {
        axes.add(axis);
      }
    }
    return new LoopNest(List.copyOf(axes), body);
  }

  private static boolean walkAsOne(Expr body, Axis outer, Axis inner) {
    return Exprs.nodes(body, Expr.Position.class).stream()
            .noneMatch(position -> position.axis() == outer || position.axis() == inner)
        && (inner.extent() == 1
            || Exprs.nodes(body, Expr.Load.class).stream()
                .allMatch(load -> load.stride(outer) == load.stride(inner) * inner.extent()));
  }

  private static Expr rewriteAddresses(Expr root, Function<Expr.Load, Index> address) {
    return Exprs.rewrite(
        root,
        node ->
            node instanceof Expr.Load load
                ? new Expr.Load(load.type(), load.operand(), address.apply(load))
                : node);
  }
}
