package dev.rowmajor.kernels.registry;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Evaluator;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Layout;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The casts and transposes that make a call fit a kernel. */
public final class Adaptation {
  /** A terminal, and the type in which the kernel has it. */
  private record Change(Terminal terminal, ElementType element) {
    boolean casts() {
      return element != terminal.element();
    }

    /** A transpose is done on the narrower side of the cast. */
    long bytes() {
      int own = terminal.element().bytes();
      long perValue =
          (casts() ? own + element.bytes() : 0)
              + (terminal.needsTranspose() ? 2L * Math.min(own, element.bytes()) : 0);
      return perValue * terminal.value().type().shape().size();
    }
  }

  private final List<Change> changes;
  private final int inputCount;

  private Adaptation(List<Change> changes, int inputCount) {
    this.changes = changes;
    this.inputCount = inputCount;
  }

  /** Why no allowed cast gives the kernel a type that it accepts, if none does. */
  static Optional<String> objection(KernelSpec<?> kernel, Request request) {
    List<Terminal> all = Terminal.of(kernel, request.head());
    for (Terminal terminal : all) {
      if (!terminal.port().types().contains(terminal.element())
          && typeFor(terminal, all, request.wishes().lowerPrecision()).isEmpty()) {
        return Optional.of(
            "needs %s as %s, and %s"
                .formatted(
                    terminal.name(),
                    terminal.port().typeNames(),
                    typeFor(terminal, all, /* lowerPrecision= */ true).isPresent()
                        ? "the precision setting does not allow lowering " + terminal.element()
                        : "no cast from " + terminal.element() + " keeps the meaning"));
      }
    }
    return Optional.empty();
  }

  /** The adaptation that moves the fewest bytes, for a kernel that has no objection. */
  static Adaptation cheapest(KernelSpec<?> kernel, Request request) {
    List<Terminal> all = Terminal.of(kernel, request.head());
    boolean lower = request.wishes().lowerPrecision();
    return new Adaptation(
        all.stream().map(one -> new Change(one, typeFor(one, all, lower).orElseThrow())).toList(),
        request.head().operands().size());
  }

  private static Optional<ElementType> typeFor(
      Terminal terminal, List<Terminal> all, boolean lowerPrecision) {
    ElementType own = terminal.element();
    return Stream.concat(Stream.of(own), Stream.of(ElementType.values()))
        // Integers and floats divide and overflow differently, so neither stands in for the other.
        .filter(type -> type.isFloat() == own.isFloat())
        .filter(type -> type.wider(own) == type || (lowerPrecision && type.isFloat()))
        .filter(
            type ->
                all.stream()
                    .filter(other -> other.group().equals(terminal.group()))
                    .allMatch(other -> other.port().types().contains(type)))
        .findFirst();
  }

  public boolean isExact() {
    return changes.stream().noneMatch(change -> change.casts() || change.terminal.needsTranspose());
  }

  /** The bytes that it moves for each row. */
  long rowBytes() {
    return bytes(/* shared= */ false);
  }

  /** The bytes of constants that it moves, once. */
  long constantBytes() {
    return bytes(/* shared= */ true);
  }

  private long bytes(boolean shared) {
    return changes.stream()
        .filter(change -> change.terminal.value().isShared() == shared)
        .mapToLong(Change::bytes)
        .sum();
  }

  /** The outputs of the call, computed through the selected kernel. */
  List<Value> apply(Call call, Selection<?> selection, Evaluator evaluator) {
    UnaryOperator<Value> fold =
        value -> value instanceof Call step ? evaluator.fold(step).get(0) : value;
    List<Value> operands = new ArrayList<>();
    for (Change change : changes.subList(0, inputCount)) {
      Value value = change.terminal.value();
      // Under its old shape, a transposed tensor is the old one in the other layout.
      operands.add(
          fold.apply(
              Call.reshape(convert(value, change, change.element, fold), value.type().shape())));
    }
    List<Change> outputs = changes.subList(inputCount, changes.size());
    List<TensorType> written =
        outputs.stream()
            .map(change -> new TensorType(change.element, change.terminal.value().type().shape()))
            .toList();
    Call run =
        new Call(new Chosen(call.operator(), selection, written), operands, call.attributes());
    List<Value> results = new ArrayList<>();
    for (Change change : outputs) {
      Value raw = run.results().get(results.size());
      Shape shape = raw.type().shape();
      Value stored = Call.reshape(raw, change.terminal.needsTranspose() ? shape.reversed() : shape);
      results.add(convert(stored, change, change.terminal.element(), UnaryOperator.identity()));
    }
    return results;
  }

  private static Value convert(
      Value value, Change change, ElementType target, UnaryOperator<Value> fold) {
    boolean shrinks = target.bytes() < value.type().element().bytes();
    Value result = shrinks ? fold.apply(Call.cast(value, target)) : value;
    if (change.terminal.needsTranspose()) {
      result = fold.apply(Call.of(Operators.TRANSPOSE, result));
    }
    return fold.apply(Call.cast(result, target));
  }

  /** What changes, such as {@code weight as float64, column-major (once)}. */
  @Override
  public String toString() {
    List<String> parts = new ArrayList<>();
    for (Change change : changes) {
      boolean transposes = change.terminal.needsTranspose();
      if (change.casts() || transposes) {
        parts.add(
            "%s as %s%s%s"
                .formatted(
                    change.terminal.name(),
                    change.element,
                    transposes ? ", " + Layout.COLUMN_MAJOR : "",
                    change.terminal.value().isShared() ? " (once)" : ""));
      }
    }
    return String.join("; ", parts);
  }
}
