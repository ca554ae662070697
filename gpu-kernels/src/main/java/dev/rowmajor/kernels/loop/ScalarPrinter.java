package dev.rowmajor.kernels.loop;

import dev.rowmajor.kernels.tensor.ElementType;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Prints expressions as scalar statements, one variable a node, within one block. */
public final class ScalarPrinter {
  private final Listing listing;
  private final Dialect dialect;
  private final IdentityHashMap<Expr, String> names = new IdentityHashMap<>();

  public ScalarPrinter(Listing listing, Dialect dialect) {
    this.listing = listing;
    this.dialect = dialect;
  }

  /** A printer for a block inside this one's, which sees the variables declared so far. */
  public ScalarPrinter nested() {
    ScalarPrinter inner = new ScalarPrinter(listing, dialect);
    inner.names.putAll(names);
    return inner;
  }

  /** Records that a variable holds a node's value. */
  public void bind(Expr node, String variable) {
    names.put(node, variable);
  }

  /** Computes now, ahead of loops over {@code axes}, the parts that do not change along them. */
  public void hoist(Expr expr, List<Axis> axes) {
    Predicate<Expr> steady = part -> axes.stream().noneMatch(axis -> Exprs.varies(part, axis));
    Exprs.nodesAbove(expr, steady).stream().filter(steady).forEach(this::value);
  }

  /**
   * Prints nested loops, each after what in {@code expr} does not change along it or inside it.
   *
   * @param alsoVarying axes that {@code body} will loop over in its own way
   */
  public void loops(
      List<Axis> axes, List<Axis> alsoVarying, Expr expr, Consumer<ScalarPrinter> body) {
    loops(axes, alsoVarying, axes.size(), expr, body);
  }

  private void loops(
      List<Axis> axes, List<Axis> alsoVarying, int depth, Expr expr, Consumer<ScalarPrinter> body) {
    hoist(expr, Stream.concat(axes.stream(), alsoVarying.stream()).toList());
    if (axes.isEmpty()) {
      body.accept(this);
      return;
    }
    Axis axis = axes.get(0);
    listing.block(
        "for (%1$s %2$s = 0; %2$s < %3$s; %2$s++)"
            .formatted(dialect.indexType(), listing.index(axis), listing.extent(axis, depth)),
        () -> {
          List<Axis> rest = axes.subList(1, axes.size());
          if (rest.isEmpty() && alsoVarying.isEmpty()) {
            body.accept(nested());
          } else {
            nested().loops(rest, alsoVarying, depth, expr, body);
          }
        });
  }

  /** Declares a reduction's accumulator, which starts at the identity. */
  public String accumulator(Expr.Reduce reduce) {
    return listing.declare(
        dialect.type(reduce.type()), dialect.literal(reduce.type(), reduce.reducer().identity()));
  }

  /** Folds a variable or literal into a reduction's accumulator. */
  public void accumulate(Expr.Reduce reduce, String accumulator, String term) {
    String step = dialect.apply(reduce.reducer().step(), reduce.type(), List.of(accumulator, term));
    listing.line(accumulator + " = " + step + ";");
  }

  /** Prints what it takes to compute {@code expr}, and gives a variable or literal that has it. */
  public String value(Expr expr) {
    for (Expr node :
        Exprs.nodesAbove(expr, part -> names.containsKey(part) || part instanceof Expr.Reduce)) {
      if (!names.containsKey(node)) {
        names.put(node, print(node));
      }
    }
    return name(expr);
  }

  /** As {@link #value}, in the form that an array holds. */
  public String stored(Expr expr) {
    return value(expr.type() == ElementType.BOOL ? expr.cast(ElementType.INT32) : expr);
  }

  /** The position that a load reads, inside the loops of all its axes. */
  public String address(Expr.Load load) {
    return listing.address(
        load.address(), load.address().terms().stream().map(this::value).toList());
  }

  private String name(Expr printed) {
    return Objects.requireNonNull(names.get(printed));
  }

  private String print(Expr node) {
    if (node instanceof Expr.Literal literal) {
      return node.type() == ElementType.BOOL
          ? String.valueOf(literal.value() != 0)
          : dialect.literal(node.type(), literal.value());
    } else if (node instanceof Expr.Reduce reduce) {
      String total = accumulator(reduce);
      loops(
          reduce.axes(),
          List.of(),
          reduce.body(),
          inner -> accumulate(reduce, total, inner.value(reduce.body())));
      return total;
    }
    return listing.declare(dialect.type(node.type()), formula(node));
  }

  private String formula(Expr node) {
    if (node instanceof Expr.Position position) {
      return listing.index(position.axis());
    } else if (node instanceof Expr.Size size) {
      return listing.size(size.value());
    } else if (node instanceof Expr.Cast cast) {
      return conversion(cast.value().type(), cast.type(), name(cast.value()));
    } else if (node instanceof Expr.Load load) {
      String element = dialect.element(load.operand(), address(load));
      return load.type() == ElementType.BOOL ? element + " != 0" : element;
    } else if (node instanceof Expr.Select select) {
      return "%s ? %s : %s"
          .formatted(name(select.condition()), name(select.then()), name(select.otherwise()));
    }
    Expr.Apply apply = (Expr.Apply) node;
    List<String> arguments = apply.arguments().stream().map(this::name).toList();
    return dialect.apply(apply.primitive(), apply.arguments().get(0).type(), arguments);
  }

  private String conversion(ElementType from, ElementType to, String value) {
    if (from == ElementType.BOOL) {
      return "%s ? %s : %s".formatted(value, dialect.literal(to, 1), dialect.literal(to, 0));
    }
    return to == ElementType.BOOL ? value + " != 0" : dialect.cast(from, to, value);
  }
}
