package dev.rowmajor.kernels.loop;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Walks and rewrites expressions, visiting each shared node once. */
public final class Exprs {
  private Exprs() {}

  /** Every node under and including {@code root}, each after its children. */
  public static List<Expr> nodes(Expr root) {
    return nodesAbove(root, node -> false);
  }

  /** As {@link #nodes}, but without looking under a node for which {@code leaf} holds. */
  public static List<Expr> nodesAbove(Expr root, Predicate<Expr> leaf) {
    List<Expr> order = new ArrayList<>();
    visit(root, leaf, Collections.newSetFromMap(new IdentityHashMap<>()), order);
    return order;
  }

  /** The nodes of one kind, each after those under it. */
  public static <T extends Expr> List<T> nodes(Expr root, Class<T> kind) {
    return nodes(root).stream().filter(kind::isInstance).map(kind::cast).toList();
  }

  /** Whether the value may change along an axis that no reduction under it binds. */
  public static boolean varies(Expr root, Axis axis) {
    return nodes(root).stream()
        .anyMatch(
            node ->
                (node instanceof Expr.Load load && load.stride(axis) != 0)
                    || (node instanceof Expr.Position position && position.axis() == axis));
  }

  /** Applies {@code rule} to every node, after its children have been rewritten. */
  public static Expr rewrite(Expr root, UnaryOperator<Expr> rule) {
    IdentityHashMap<Expr, Expr> done = new IdentityHashMap<>();
    Expr result = root;
    for (Expr node : nodes(root)) {
      result = rule.apply(withChildren(node, children(node).stream().map(done::get).toList()));
      done.put(node, result);
    }
    return result;
  }

  static List<Expr> children(Expr node) {
    if (node instanceof Expr.Load load) {
      return load.address().terms();
    } else if (node instanceof Expr.Apply apply) {
      return apply.arguments();
    } else if (node instanceof Expr.Cast cast) {
      return List.of(cast.value());
    } else if (node instanceof Expr.Select select) {
      return List.of(select.condition(), select.then(), select.otherwise());
    } else if (node instanceof Expr.Reduce reduce) {
      return List.of(reduce.body());
    }
    return List.of();
  }

  private static Expr withChildren(Expr node, List<Expr> parts) {
    if (node instanceof Expr.Load load) {
      Index address = load.address();
      return new Expr.Load(
          node.type(), load.operand(), new Index(address.offset(), address.strides(), parts));
    } else if (node instanceof Expr.Apply apply) {
      return new Expr.Apply(node.type(), apply.primitive(), parts);
    } else if (node instanceof Expr.Cast) {
      return new Expr.Cast(node.type(), parts.get(0));
    } else if (node instanceof Expr.Select) {
      return parts.get(0).select(parts.get(1), parts.get(2));
    } else if (node instanceof Expr.Reduce reduce) {
      return parts.get(0).reduce(reduce.reducer(), reduce.axes());
    }
    return node;
  }

  private static void visit(Expr node, Predicate<Expr> leaf, Set<Expr> seen, List<Expr> order) {
    if (seen.add(node)) {
      if (!leaf.test(node)) {
        for (Expr child : children(node)) {
          visit(child, leaf, seen, order);
        }
      }
      order.add(node);
    }
  }
}
