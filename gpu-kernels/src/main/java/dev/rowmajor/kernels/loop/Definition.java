package dev.rowmajor.kernels.loop;

import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** What an operator computes for one row: {@code output[axes] = body}, in row-major order. */
public record Definition(List<Axis> axes, Expr body) {
  public Definition {
    axes = List.copyOf(axes);
  }

  /** How often the innermost loop's body runs. */
  public double steps() {
    return Axis.volume(axes)
        * Exprs.nodes(body, Expr.Reduce.class).stream()
            .mapToDouble(reduce -> Axis.volume(reduce.axes()))
            .reduce(1, Math::max);
  }

  /** A listing that two definitions share only if they compute the same. */
  @Override
  public String toString() {
    Map<Axis, String> names = new HashMap<>();
    Function<Axis, String> name =
        axis -> names.computeIfAbsent(axis, unnamed -> "i" + names.size() + "<" + axis.extent());
    StringBuilder text = new StringBuilder(axes.stream().map(name).toList().toString());
    IdentityHashMap<Expr, Integer> numbers = new IdentityHashMap<>();
    for (Expr node : Exprs.nodes(body)) {
      text.append("\n%s: %s %s".formatted(numbers.size(), node.type(), label(node, name)))
          .append(Exprs.children(node).stream().map(numbers::get).toList());
      numbers.put(node, numbers.size());
    }
    return text.toString();
  }

  private static String label(Expr node, Function<Axis, String> name) {
    if (node instanceof Expr.Load load) {
      StringBuilder text = new StringBuilder("a" + load.operand() + " " + load.address().offset());
      load.address().strides().forEach((i, step) -> text.append(" " + step + name.apply(i)));
      return text.toString();
    } else if (node instanceof Expr.Position position) {
      return name.apply(position.axis());
    } else if (node instanceof Expr.Reduce reduce) {
      return reduce.reducer() + " " + reduce.axes().stream().map(name).toList();
    } else if (node instanceof Expr.Apply apply) {
      return apply.primitive().name();
    }
    return Exprs.children(node).isEmpty() ? node.toString() : node.getClass().getSimpleName();
  }
}
