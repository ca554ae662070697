package dev.rowmajor.kernels.lang;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.loop.Primitive;
import dev.rowmajor.kernels.loop.Reducer;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Recognises a sum of products that is a matrix product, and hands it to the tuned kernels. */
final class Contraction {
  /** A factor that is not a whole tensor is written out first, if it is no larger than this. */
  private static final Count MAX_STAGED_VALUES = Count.of(1 << 24);

  /** How often each staged value must be used for that to pay. */
  private static final Count MIN_REUSE = Count.of(4);

  /** A factor as a stack of matrices, whose summed axis is the last or the one before it. */
  private record Matrices(Value value, boolean depthIsLast) {}

  private final Emitter emitter;
  private final Loops loops;
  private final Term left;
  private final Term right;
  private final List<String> batch;
  private final List<String> rows;
  private final List<String> columns;
  private final List<String> depth;

  private Contraction(Emitter emitter, Term left, Term right) {
    this.emitter = emitter;
    this.loops = emitter.loops;
    this.left = left;
    this.right = right;
    batch = outputIndices(/* inLeft= */ true, /* inRight= */ true);
    rows = outputIndices(/* inLeft= */ true, /* inRight= */ false);
    columns = outputIndices(/* inLeft= */ false, /* inRight= */ true);
    List<String> order = whole(left).isPresent() ? left.indices() : right.indices();
    depth = order.stream().filter(loops.statement().reduced()::contains).toList();
  }

  /** The statement's fold, if a product computes it. */
  static Optional<Value> lower(Emitter emitter) {
    Statement statement = emitter.loops.statement();
    if (!statement.reducer().equals(Optional.of(Reducer.SUM))
        || !(statement.value() instanceof Term.Operation product)
        || product.primitive() != Primitive.MULTIPLY
        || !product.type().isFloat()
        || !product.parts().stream()
            .allMatch(side -> side.indices().containsAll(statement.reduced()))
        || !product.indices().containsAll(statement.left())) {
      return Optional.empty();
    }
    Contraction written = new Contraction(emitter, product.parts().get(0), product.parts().get(1));
    Contraction swapped =
        new Contraction(emitter, /* left= */ written.right, /* right= */ written.left);
    // With the constants on the right, a whole batch is one product.
    boolean swaps =
        written.isShared(written.left) == written.isShared(written.right)
            ? !written.order().equals(statement.left())
            : written.isShared(written.left);
    return (swaps ? swapped : written).product();
  }

  private Optional<Value> product() {
    if (columns.isEmpty() || (rows.isEmpty() && !isShared(right))) {
      return Optional.empty();
    }
    return matrices(left, rows, columns)
        .flatMap(a -> matrices(right, columns, rows).map(b -> arrange(multiply(a, b))));
  }

  private Optional<Matrices> matrices(Term factor, List<String> own, List<String> others) {
    List<String> depthLast = Stream.of(batch, own, depth).flatMap(List::stream).toList();
    List<String> depthFirst = Stream.of(batch, depth, own).flatMap(List::stream).toList();
    Optional<List<String>> stored = whole(factor);
    if (stored.isPresent() && (stored.get().equals(depthLast) || stored.get().equals(depthFirst))) {
      return Optional.of(
          new Matrices(
              emitter.tensor(((Term.Read) factor).tensor()), stored.get().equals(depthLast)));
    }
    boolean pays = isShared(factor) || !loops.volume(others).isBelow(MIN_REUSE);
    return pays
            && depthLast.size() <= Shape.MAX_RANK
            && !MAX_STAGED_VALUES.isBelow(loops.volume(depthLast))
        ? Optional.of(new Matrices(emitter.tabulate("_factor", factor, depthLast, List.of()), true))
        : Optional.empty();
  }

  private Call multiply(Matrices a, Matrices b) {
    Value weights = stack(b, columns);
    if (batch.isEmpty() && a.depthIsLast() && isShared(right)) {
      Shape lines = loops.shape(rows).append(loops.volume(depth).wrapped());
      return new Call(
          Operators.DENSE,
          List.of(Call.reshape(a.value(), lines), weights),
          Attributes.of("transpose_weight", !b.depthIsLast()));
    }
    return new Call(
        Operators.MATMUL,
        List.of(stack(a, rows), weights),
        Attributes.of("transpose_a", !a.depthIsLast()).with("transpose_b", b.depthIsLast()));
  }

  private Value stack(Matrices factor, List<String> own) {
    Shape shape = batch.isEmpty() ? Shape.of() : Shape.of(loops.volume(batch).wrapped());
    for (List<String> axis : factor.depthIsLast() ? List.of(own, depth) : List.of(depth, own)) {
      shape = shape.append(loops.volume(axis).wrapped());
    }
    return Call.reshape(factor.value(), shape);
  }

  /** The product's values in the order of the statement's left-hand indices. */
  private Value arrange(Call product) {
    List<String> order = order();
    List<String> wanted = loops.statement().left();
    Value result = Call.reshape(product, loops.shape(order));
    if (order.equals(wanted)) {
      return result;
    }
    Operator permutation =
        new Formula(
            emitter.schema("", result.type().element()),
            loops.shape(wanted),
            emitter.mapping,
            (at, operands) ->
                operands.get(0).at(order.stream().map(wanted::indexOf).map(at::get).toList()));
    return Call.of(permutation, result);
  }

  private List<String> order() {
    return Stream.of(batch, rows, columns).flatMap(List::stream).toList();
  }

  private List<String> outputIndices(boolean inLeft, boolean inRight) {
    return loops.statement().left().stream()
        .filter(
            index ->
                left.indices().contains(index) == inLeft
                    && right.indices().contains(index) == inRight)
        .toList();
  }

  private Optional<List<String>> whole(Term factor) {
    return factor instanceof Term.Read read
        ? loops.wholeRead(read, emitter.tensor(read.tensor()).type().shape())
        : Optional.empty();
  }

  private boolean isShared(Term factor) {
    return factor.all(Term.Read.class).stream()
        .allMatch(read -> emitter.tensor(read.tensor()).isShared());
  }
}
