package dev.rowmajor.kernels.lang;

import static java.util.stream.Collectors.joining;

import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** The inputs of a random definition, which are made up as its expressions ask for them. */
final class RandomInputs {
  private static final int ROWS = 5;
  private static final int ROW_WITH_SPECIAL_FLOATS = 1;
  private static final int ROW_WITH_EXTREME_INTEGERS = 3;

  final List<Oracle> rows = Stream.generate(Oracle::new).limit(ROWS).toList();
  final Map<String, TensorType> types = new LinkedHashMap<>();
  final List<String> declarations = new ArrayList<>();
  final Set<Integer> constants = new HashSet<>();
  private final Set<Integer> namedLengths = new HashSet<>();
  private final Random random;

  RandomInputs(Random random) {
    this.random = random;
  }

  /** Declares an input of small numbers, and gives its name. */
  String declare(TensorType type) {
    return declare(type, row -> value(type.element(), row));
  }

  /** Declares an input of subscripts for an axis, of which a few lie outside it. */
  String declareSubscripts(TensorType type, int length) {
    return declare(
        type,
        row ->
            row == ROW_WITH_EXTREME_INTEGERS
                ? random.nextLong(-1, length + 1)
                : random.nextLong(Math.max(1, length)));
  }

  private String declare(TensorType type, IntFunction<Number> valueInRow) {
    String name = "X" + types.size();
    boolean shared = random.nextInt(3) == 0;
    for (int row = 0; row < ROWS; row++) {
      int number = row;
      rows.get(row)
          .tensors
          .put(
              name,
              shared && row > 0
                  ? Objects.requireNonNull(rows.get(0).tensors.get(name))
                  : Stream.generate(() -> valueInRow.apply(number))
                      .limit(type.shape().size())
                      .toArray(Number[]::new));
    }
    if (shared) {
      constants.add(types.size());
    }
    types.put(name, type);
    type.shape().dims().stream().filter(length -> random.nextBoolean()).forEach(namedLengths::add);
    declarations.add(spell(type) + " " + name);
    return name;
  }

  String spell(TensorType type) {
    return type.shape().dims().stream()
        .map(this::spell)
        .collect(joining(", ", type.element() + "(", ")"));
  }

  /** A length as a size name, if an input has declared one. */
  String spell(int length) {
    return (namedLengths.contains(length) ? "N" : "") + length;
  }

  private Number value(ElementType element, int row) {
    boolean odd = random.nextInt(8) == 0;
    if (element.isFloat()) {
      return odd && row == ROW_WITH_SPECIAL_FLOATS
          ? random.nextInt(-1, 2) / 0.0
          : random.nextInt(-6, 7) / 2.0;
    } else if (element == ElementType.BOOL) {
      return random.nextLong(2);
    } else if (odd && row == ROW_WITH_EXTREME_INTEGERS) {
      long greatest = element == ElementType.INT32 ? Integer.MAX_VALUE : Long.MAX_VALUE;
      return random.nextBoolean() ? greatest : -greatest - 1;
    }
    return random.nextLong(-4, 6);
  }
}
