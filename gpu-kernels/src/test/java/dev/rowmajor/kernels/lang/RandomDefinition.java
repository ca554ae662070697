package dev.rowmajor.kernels.lang;

import static dev.rowmajor.kernels.lang.RandomTerms.pick;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.lang.Oracle.Node;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;

/** Makes up a valid definition, and computes its answers statement by statement as it goes. */
final class RandomDefinition {
  static final long FIRST_SEED = Long.getLong("rowmajor.test.seed", 20270102);

  /** Either side of the vector widths and of a warp. */
  private static final List<Integer> LENGTHS =
      List.of(1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 32, 33, 70);

  private static final int MAX_POINTS = 400;

  private final Random random;
  private final RandomInputs inputs;
  private final ElementType favourite;
  private final boolean mixed;
  private final List<Integer> lengths = new ArrayList<>();
  private final Map<String, TensorType> assigned = new LinkedHashMap<>();
  private final Set<String> typed = new HashSet<>();
  private final List<String> statements = new ArrayList<>();

  private RandomDefinition(long seed) {
    random = new Random(new SplittableRandom(seed).nextLong());
    inputs = new RandomInputs(random);
    favourite =
        random.nextInt(3) == 0 ? ElementType.FLOAT32 : pick(random, List.of(ElementType.values()));
    mixed = !favourite.isFloat() || random.nextInt(3) == 0;
    while (lengths.size() < 3) {
      lengths.add(random.nextInt(25) == 0 ? 0 : pick(random, LENGTHS));
    }
  }

  /** Compares the engines and the reference evaluator with each other and with the answers. */
  static void check(int definitions, List<Engine> engines) {
    int answered = 0;
    for (long seed = FIRST_SEED; seed < FIRST_SEED + definitions; seed++) {
      Sample sample = new RandomDefinition(seed).sample();
      if (!sample.rows().isEmpty()) {
        try {
          List<Optional<String>> faults = messages(sample.checkReference());
          for (Engine engine : engines) {
            assertThat(messages(sample.check(engine))).isEqualTo(faults);
          }
        } catch (RuntimeException | AssertionError failure) {
          throw new AssertionError("seed " + seed + ": " + sample, failure);
        }
        answered += sample.rows().stream().anyMatch(row -> row.faults().isEmpty()) ? 1 : 0;
      }
    }
    assertThat(answered)
        .as("definitions with a row that has values")
        .isGreaterThan(definitions / 2);
  }

  private static List<Optional<String>> messages(List<Sample.Outcome> outcomes) {
    return outcomes.stream().map(row -> row.fault().map(KernelException::detail)).toList();
  }

  private Sample sample() {
    for (int count = random.nextInt(1, 5); count > 0; count--) {
      statement();
    }
    List<String> outputs = new ArrayList<>(assigned.keySet());
    String last = outputs.get(outputs.size() - 1);
    outputs.removeIf(name -> !name.equals(last) && !typed.contains(name) && random.nextBoolean());
    String source =
        "def random(%s) -> (%s) {\n  %s\n}"
            .formatted(
                String.join(", ", inputs.declarations),
                outputs.stream()
                    .map(
                        name -> typed.contains(name) ? inputs.spell(type(name)) + " " + name : name)
                    .collect(joining(", ")),
                String.join("\n  ", statements));
    List<Sample.Row> rows = new ArrayList<>();
    for (Oracle row : inputs.rows) {
      if (row.exact) {
        rows.add(
            new Sample.Row(
                tensors(row, inputs.types.keySet()),
                row.faults.isEmpty() ? tensors(row, outputs) : List.of(),
                row.faults));
      }
    }
    return new Sample(source, options(), inputs.constants, rows, 0);
  }

  private Attributes options() {
    Attributes options = Attributes.NONE;
    for (String flag : List.of("shared_memory", "fuse", "library")) {
      options = random.nextInt(8) == 0 ? options.with(flag, false) : options;
    }
    for (String number : List.of("tile", "block", "grid", "unroll")) {
      long value = random.nextLong(1, 5) * (number.equals("block") ? 32 : 1);
      options = random.nextInt(6) == 0 ? options.with(number, value) : options;
    }
    return options;
  }

  private void statement() {
    boolean again = !assigned.isEmpty() && random.nextInt(3) == 0;
    String target = again ? pick(random, assigned.keySet()) : "T" + assigned.size();
    Map<String, Integer> indices = new LinkedHashMap<>();
    if (again) {
      type(target).shape().dims().forEach(length -> indices.put("i" + indices.size(), length));
    } else {
      addIndices(indices, random.nextInt(4));
    }
    List<String> left = List.copyOf(indices.keySet());
    boolean product = favourite.isFloat() && random.nextInt(3) == 0;
    String reducer =
        product ? "+" : pick(random, List.of("", "", "", "", "+", "+", "*", "min", "max"));
    if (!reducer.isEmpty()) {
      addIndices(indices, random.nextInt(product ? 1 : 0, 3));
    }
    Map<String, TensorType> others = new LinkedHashMap<>(assigned);
    others.remove(target);
    RandomTerms terms = new RandomTerms(random, inputs, indices, others, favourite, mixed);
    Node value = product ? product(terms, left, indices.keySet()) : terms.term(random.nextInt(6));
    if (again && reducer.isEmpty()) {
      value = Oracle.binary("+", terms.whole(target, type(target), left), value);
      value = random.nextBoolean() ? value : Oracle.binary("max", value, terms.literal(0));
    }
    ElementType element = reducer.isEmpty() ? value.type() : value.type().wider(ElementType.INT32);
    if (again) {
      element = type(target).element();
      reducer = element == ElementType.BOOL && reducer.matches("[+*]") ? "max" : reducer;
      value = element.wider(value.type()) == element ? value : Oracle.cast(element, value);
    } else if (random.nextInt(6) == 0) {
      typed.add(target);
      element = element.wider(pick(random, List.of(ElementType.values())));
    }
    boolean keeps = again && !reducer.isEmpty() && random.nextInt(4) > 0;
    assigned.put(target, new TensorType(element, terms.shape(left)));
    statements.add(
        "%s(%s) %s=%s %s%s"
            .formatted(
                target,
                String.join(", ", left),
                reducer,
                reducer.isEmpty() || keeps ? "" : "!",
                value.text(),
                terms.where(left)));
    List<String> reduced = terms.used.stream().filter(index -> !left.contains(index)).toList();
    for (Oracle row : inputs.rows) {
      Number[] result = new Number[terms.shape(left).size()];
      for (int point = 0; point < result.length; point++) {
        move(row, left, terms.shape(left), point);
        List<Number> folded =
            new ArrayList<>(keeps ? List.of(values(row, target)[point]) : List.of());
        for (int step = 0, steps = terms.shape(reduced).size(); step < steps; step++) {
          move(row, reduced, terms.shape(reduced), step);
          folded.add(value.as(element, row));
        }
        result[point] = reducer.isEmpty() ? folded.get(0) : row.fold(reducer, element, folded);
      }
      row.tensors.put(target, result);
    }
  }

  /** Two factors that share the reduced indices, with the others dealt out and in any order. */
  private Node product(RandomTerms terms, List<String> left, Set<String> indices) {
    List<List<String>> sides = List.of(new ArrayList<>(indices), new ArrayList<>(indices));
    left.stream()
        .filter(index -> random.nextInt(5) > 0)
        .forEach(index -> pick(random, sides).remove(index));
    List<Node> factors = new ArrayList<>();
    for (List<String> side : sides) {
      if (random.nextBoolean()) {
        Collections.shuffle(side, random);
      }
      Node factor = terms.whole(favourite, side);
      factors.add(random.nextInt(5) > 0 ? factor : Oracle.binary("-", factor, terms.term(0)));
    }
    return Oracle.binary("*", factors.get(0), factors.get(1));
  }

  private void addIndices(Map<String, Integer> indices, int count) {
    for (int added = 0; added < count; added++) {
      int points = indices.values().stream().reduce(1, (a, b) -> a * Math.max(1, b));
      int length = pick(random, lengths);
      indices.put("i" + indices.size(), points * length <= MAX_POINTS ? length : 2);
    }
  }

  private static void move(Oracle row, List<String> indices, Shape shape, int point) {
    for (int axis = indices.size() - 1, rest = point; axis >= 0; rest /= shape.dim(axis--)) {
      row.indices.put(indices.get(axis), rest % shape.dim(axis));
    }
  }

  private List<Tensor> tensors(Oracle row, Collection<String> names) {
    return names.stream().map(name -> Tensors.of(type(name), values(row, name))).toList();
  }

  private static Number[] values(Oracle row, String tensor) {
    return Objects.requireNonNull(row.tensors.get(tensor));
  }

  private TensorType type(String tensor) {
    return Objects.requireNonNull(assigned.getOrDefault(tensor, inputs.types.get(tensor)));
  }
}
