package dev.rowmajor.kernels.lang;

import dev.rowmajor.kernels.lang.Oracle.Node;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;

/** Makes up the expressions of one statement. Every one that it gives out must be used. */
final class RandomTerms {
  /** Beyond this many, reads reuse inputs, so that a definition stays within its limit. */
  private static final int MAX_INPUTS = 32;

  final Set<String> used = new LinkedHashSet<>();

  private final Random random;
  private final RandomInputs inputs;
  private final Map<String, Integer> lengths;
  private final Map<String, TensorType> assigned;
  private final ElementType favourite;
  private final boolean mixed;
  private final List<Node> bindings = new ArrayList<>();
  private final List<String> clauses = new ArrayList<>();

  /** The indices whose ranges a plain subscript gives, and those that a subscript would shrink. */
  private final Set<String> inferred = new HashSet<>();

  private final Set<String> shrunk = new HashSet<>();

  /**
   * Prepares a statement.
   *
   * @param lengths those of the indices that it may use
   * @param mixed whether it may have what vector code cannot, such as other types than the
   *     favourite
   */
  RandomTerms(
      Random random,
      RandomInputs inputs,
      Map<String, Integer> lengths,
      Map<String, TensorType> assigned,
      ElementType favourite,
      boolean mixed) {
    this.random = random;
    this.inputs = inputs;
    this.lengths = lengths;
    this.assigned = assigned;
    this.favourite = favourite;
    this.mixed = mixed;
  }

  static <T> T pick(Random random, Collection<T> options) {
    return List.copyOf(options).get(random.nextInt(options.size()));
  }

  /** The statement's bindings, and the ranges that inference would not find. */
  String where(List<String> left) {
    List<String> all = new ArrayList<>(clauses);
    lengths.forEach(
        (index, length) -> {
          if ((used.contains(index) || left.contains(index))
              && (!inferred.contains(index) || shrunk.contains(index))) {
            all.add(index + " in 0:" + inputs.spell(length));
          }
        });
    return all.isEmpty() ? "" : " where " + String.join(", ", all);
  }

  Node term(int depth) {
    if (depth <= 0) {
      return leaf();
    }
    return switch (random.nextInt(mixed ? 16 : 9)) {
      case 0, 1, 2 -> Oracle.binary(word("+ - * min max"), term(depth - 1), term(depth - 2));
      case 3 -> Oracle.choice(condition(depth - 1), term(depth - 1), term(depth - 2));
      case 4 -> Oracle.negate(term(depth - 1));
      case 5 -> Oracle.builtin(word("fmin fmax"), List.of(term(depth - 1), term(depth - 2)));
      case 6 -> Oracle.builtin("fma", List.of(term(depth - 1), leaf(), leaf()));
      case 7 -> bind(term(depth - 1));
      case 8 -> quotient(term(depth - 1), depth);
      case 9 -> Oracle.cast(pick(random, List.of(ElementType.values())), term(depth - 1));
      case 10 -> condition(depth);
      case 11 ->
          random.nextInt(4) == 0
              ? Oracle.builtin("fmod", List.of(term(depth - 1), leaf()))
              : Oracle.builtin(word("ceil floor round trunc fabs"), List.of(term(depth - 1)));
      case 12, 13, 14 -> quotient(integer(term(depth - 1)), depth);
      default -> lengths.isEmpty() ? leaf() : shifted(depth);
    };
  }

  Node condition(int depth) {
    return switch (depth <= 0 ? 0 : random.nextInt(mixed ? 6 : 4)) {
      case 0, 1 -> Oracle.binary(word("< <= > >= == !="), term(depth - 1), leaf());
      case 2 -> Oracle.logic(word("&& ||"), condition(depth - 1), condition(depth - 2));
      case 3 -> Oracle.not(condition(depth - 1));
      case 4 -> Oracle.choice(condition(0), condition(0), condition(0));
      default -> Oracle.cast(ElementType.BOOL, term(depth - 1));
    };
  }

  Node literal(int whole) {
    return new Node("" + whole, ElementType.INT32, row -> (long) whole);
  }

  /** A new input, read at exactly these indices. */
  Node whole(ElementType element, List<String> indices) {
    TensorType type = new TensorType(element, shape(indices));
    return whole(inputs.declare(type), type, indices);
  }

  Node whole(String tensor, TensorType type, List<String> indices) {
    inferred.addAll(indices);
    return Oracle.read(tensor, type, indices.stream().map(this::index).toList());
  }

  Shape shape(List<String> indices) {
    return new Shape(indices.stream().map(this::length).toList());
  }

  private Node quotient(Node dividend, int depth) {
    if (dividend.type().isFloat()) {
      return Oracle.binary("/", dividend, literal(pick(random, List.of(2, -2, 4))));
    }
    Node divisor =
        random.nextBoolean()
            ? literal(pick(random, List.of(-3, -1, 2, 5)))
            : bind(integer(term(depth - 2)));
    Node result = Oracle.binary(word("/ %"), dividend, divisor);
    return random.nextInt(4) == 0
        ? result
        : Oracle.choice(Oracle.binary("!=", divisor, literal(0)), result, leaf());
  }

  /** A conditional linear read, which leaves its tensor unless the condition prevents it. */
  private Node shifted(int depth) {
    String index = pick(random, lengths.keySet());
    shrunk.add(index);
    TensorType type = TensorType.of(element(), length(index));
    Node read =
        Oracle.read(
            inputs.declare(type), type, List.of(Oracle.binary("-", index(index), literal(1))));
    Node guard =
        random.nextInt(4) == 0
            ? condition(depth - 2)
            : Oracle.binary(">", index(index), literal(0));
    return Oracle.choice(guard, read, leaf());
  }

  private Node bind(Node value) {
    Node name = new Node("v" + bindings.size(), value.type(), value.value());
    bindings.add(name);
    clauses.add(name.text() + " = " + value.text());
    return name;
  }

  private Node leaf() {
    int kind = random.nextInt(12);
    if (kind == 0 && !bindings.isEmpty()) {
      return pick(random, bindings);
    } else if (kind == 1 && mixed && !lengths.isEmpty()) {
      return index(pick(random, lengths.keySet()));
    } else if (kind == 2) {
      int length = lengths.isEmpty() ? 3 : pick(random, lengths.values());
      return new Node(inputs.spell(length), ElementType.INT32, row -> (long) length);
    } else if (kind == 3) {
      double value = random.nextInt(-4, 5) / 2.0;
      return favourite.isFloat()
          ? new Node("" + value, ElementType.FLOAT32, row -> value)
          : literal((int) value);
    } else if (kind < 8 && !assigned.isEmpty()) {
      return reread(assigned);
    }
    return inputs.types.size() > MAX_INPUTS || (kind == 8 && !inputs.types.isEmpty())
        ? reread(inputs.types)
        : newRead();
  }

  /** A tensor that exists already, at indices that fit it or at a remainder. */
  private Node reread(Map<String, TensorType> tensors) {
    String name = pick(random, tensors.keySet());
    TensorType type = Objects.requireNonNull(tensors.get(name));
    List<Node> subscripts = new ArrayList<>();
    for (int length : type.shape().dims()) {
      List<String> fitting =
          lengths.keySet().stream().filter(index -> length(index) == length).toList();
      if (fitting.isEmpty()) {
        Node any = lengths.isEmpty() ? literal(7) : index(pick(random, lengths.keySet()));
        subscripts.add(Oracle.binary("%", any, literal(length)));
      } else {
        String index = pick(random, fitting);
        inferred.add(index);
        subscripts.add(index(index));
      }
    }
    return Oracle.read(name, type, subscripts);
  }

  private Node newRead() {
    List<String> indices = new ArrayList<>(lengths.keySet());
    indices.removeIf(index -> random.nextInt(4) == 0);
    if (random.nextInt(4) == 0) {
      Collections.shuffle(indices, random);
    }
    List<Node> subscripts = new ArrayList<>();
    List<Integer> dims = new ArrayList<>();
    for (String index : indices) {
      int last = Math.max(0, length(index) - 1);
      int kind = random.nextInt(mixed ? 9 : 20);
      if (kind == 0) {
        int step = pick(random, List.of(1, 2, -1));
        int offset = random.nextInt(2) + (step < 0 ? last : 0);
        subscripts.add(
            Oracle.binary("+", Oracle.binary("*", literal(step), index(index)), literal(offset)));
        dims.add(offset + Math.max(0, step * last) + 1 + random.nextInt(2));
      } else if (kind == 1) {
        String other = pick(random, lengths.keySet());
        subscripts.add(Oracle.binary("+", index(index), index(other)));
        dims.add(last + Math.max(1, length(other)));
      } else if (kind == 2) {
        int length = random.nextInt(1, 6);
        TensorType type =
            TensorType.of(
                random.nextBoolean() ? ElementType.INT32 : ElementType.INT64, length(index));
        subscripts.add(whole(inputs.declareSubscripts(type, length), type, List.of(index)));
        dims.add(length);
      } else {
        inferred.add(index);
        subscripts.add(index(index));
        dims.add(length(index));
      }
    }
    TensorType type = new TensorType(element(), new Shape(dims));
    return Oracle.read(inputs.declare(type), type, subscripts);
  }

  private Node integer(Node any) {
    return any.type().isInteger() ? any : Oracle.cast(ElementType.INT32, any);
  }

  private Node index(String name) {
    used.add(name);
    return new Node(
        name, ElementType.INT32, row -> Objects.requireNonNull(row.indices.get(name)).longValue());
  }

  private int length(String index) {
    return Objects.requireNonNull(lengths.get(index));
  }

  private ElementType element() {
    return mixed && random.nextInt(3) == 0
        ? pick(random, List.of(ElementType.values()))
        : favourite;
  }

  private String word(String options) {
    return pick(random, List.of(options.split(" ", -1)));
  }
}
