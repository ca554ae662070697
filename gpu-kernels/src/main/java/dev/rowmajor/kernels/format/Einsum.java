package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.OnnxNode.require;
import static dev.rowmajor.kernels.graph.Values.permute;
import static dev.rowmajor.kernels.graph.Values.reshape;
import static dev.rowmajor.kernels.graph.Values.slice;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A value with a label on each axis. Einstein's notation becomes products of such, left to right.
 */
record Einsum(Value value, List<Integer> labels) {
  private static final String TERM = "[a-zA-Z]*(\\.\\.\\.[a-zA-Z]*)?";

  static Value apply(String equation, List<Value> operands) {
    String[] sides = equation.replace(" ", "").split("->", -1);
    String[] terms = sides[0].split(",", -1);
    if (sides.length > 2
        || terms.length != operands.size()
        || !Stream.concat(Stream.of(terms), Stream.of(sides).skip(1))
            .allMatch(term -> term.matches(TERM))) {
      throw Refusals.malformed(
          "%s is no equation for %d inputs".formatted(Refusals.quote(equation), operands.size()));
    }
    List<Einsum> factors = new ArrayList<>();
    for (Value operand : operands) {
      String term = terms[factors.size()];
      List<Integer> labels = labels(term, operand.shape().rank() - term.replace(".", "").length());
      require(
          labels.size() == operand.shape().rank(),
          Refusals.quote(term) + " does not fit " + operand.shape());
      factors.add(new Einsum(operand, labels));
    }
    List<Integer> all = factors.stream().flatMap(factor -> factor.labels.stream()).toList();
    List<Integer> result =
        sides.length == 2
            ? labels(sides[1], -all.stream().reduce(0, Math::min))
            : all.stream()
                .filter(label -> label < 0 || Collections.frequency(all, label) == 1)
                .distinct()
                .sorted()
                .toList();
    require(all.containsAll(result), "the result has a label that no input has");
    Einsum product = factors.remove(0).diagonal();
    while (!factors.isEmpty()) {
      Einsum next = factors.remove(0).diagonal();
      Set<Integer> needed = new HashSet<>(result);
      factors.forEach(later -> needed.addAll(later.labels));
      product = product.times(next, needed);
    }
    return product.keeping(result::contains).inOrder(result);
  }

  /** A term's letters, with negative numbers up to -1 for the axes under its ellipsis. */
  private static List<Integer> labels(String term, int ellipsisRank) {
    List<Integer> labels = new ArrayList<>(term.replace(".", "").chars().boxed().toList());
    if (term.contains(".")) {
      labels.addAll(term.indexOf('.'), IntStream.range(-ellipsisRank, 0).boxed().toList());
    }
    return labels;
  }

  /** The values at which axes of one label have one position. */
  private Einsum diagonal() {
    for (int first = 0; first < labels.size(); first++) {
      int second = labels.lastIndexOf(labels.get(first));
      if (second > first) {
        int length = value.shape().dim(first);
        require(
            length == value.shape().dim(second),
            "two axes of one label differ in " + value.shape());
        List<Integer> order = new ArrayList<>(value.shape().axes());
        order.removeAll(List.of(first, second));
        Shape merged = value.shape().without(List.of(first, second)).append(length * length);
        order.addAll(List.of(first, second));
        Value line =
            slice(reshape(permute(value, order), merged), merged.rank() - 1, 0, length + 1, length);
        return new Einsum(line, order.stream().limit(merged.rank()).map(labels::get).toList())
            .diagonal();
      }
    }
    return this;
  }

  /** The sum over all other labels. */
  private Einsum keeping(Predicate<Integer> kept) {
    List<Integer> axes =
        value.shape().axes().stream().filter(axis -> !kept.test(labels.get(axis))).toList();
    return new Einsum(
        reshape(OnnxReductions.sum(value, axes), value.shape().without(axes)),
        labels.stream().filter(kept).toList());
  }

  private Einsum times(Einsum other, Set<Integer> needed) {
    // An axis of length 1 broadcasts, and so counts as absent.
    Einsum left = keeping(label -> meets(label, other, needed));
    Einsum right = other.keeping(label -> other.meets(label, this, needed));
    left = left.keeping(label -> needed.contains(label) || right.labels.contains(label));
    List<Integer> common = left.labels.stream().filter(right.labels::contains).toList();
    List<Integer> batch = common.stream().filter(needed::contains).toList();
    List<Integer> summed = common.stream().filter(label -> !needed.contains(label)).toList();
    List<Integer> rows = left.labels.stream().filter(label -> !common.contains(label)).toList();
    List<Integer> columns = right.labels.stream().filter(label -> !common.contains(label)).toList();
    Value product =
        Call.of(
            Operators.MATMUL,
            left.matrices(batch, rows, summed),
            right.matrices(batch, summed, columns));
    List<Integer> dims =
        joined(product.shape().dropLast(2).dims(), left.lengths(rows), right.lengths(columns));
    return new Einsum(reshape(product, new Shape(dims)), joined(batch, rows, columns));
  }

  /** Whether a label must last until the product. If not, it can be summed over first. */
  private boolean meets(int label, Einsum other, Set<Integer> needed) {
    return needed.contains(label)
        || (other.labels.contains(label)
            && !lengths(List.of(label)).contains(1)
            && !other.lengths(List.of(label)).contains(1));
  }

  private Value matrices(List<Integer> batch, List<Integer> rows, List<Integer> columns) {
    Shape shape =
        new Shape(lengths(batch))
            .append(new Shape(lengths(rows)).size())
            .append(new Shape(lengths(columns)).size());
    return reshape(inOrder(joined(batch, rows, columns)), shape);
  }

  private Value inOrder(List<Integer> order) {
    return permute(value, order.stream().map(labels::indexOf).toList());
  }

  private List<Integer> lengths(List<Integer> some) {
    return some.stream().map(label -> value.shape().dim(labels.indexOf(label))).toList();
  }

  private static List<Integer> joined(
      List<Integer> first, List<Integer> second, List<Integer> third) {
    return Stream.of(first, second, third).flatMap(List::stream).toList();
  }
}
