package dev.rowmajor.spark.ml;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.format.OnnxBuilder;
import dev.rowmajor.kernels.format.OnnxBuilder.Name;
import dev.rowmajor.kernels.format.OnnxModel;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The columns of a pipeline, as vectors in the model that is being built. Only the stage that reads
 * a column knows its width, so inputs and assembled vectors take shape at their first use.
 */
final class Columns {
  /** A column that a stage has written. A scalar is held as a vector of one value. */
  private record Written(Name value, int width, boolean scalar) {}

  final OnnxBuilder model = new OnnxBuilder();
  private final Map<String, Written> known = new HashMap<>();
  private final Map<String, List<String>> assembled = new HashMap<>();
  private final Map<String, Integer> hints = new HashMap<>();
  private final Set<String> unread = new LinkedHashSet<>();

  /** Notes a stage's output, unless the stage has no name for it. */
  void write(String column, Name value, int width) {
    write(column, new Written(value, width, false));
  }

  void writeScalar(String column, Name value) {
    write(column, new Written(value, 1, true));
  }

  void assemble(String column, List<String> parts) {
    assembled.put(
        column,
        parts.stream()
            .flatMap(part -> assembled.getOrDefault(part, List.of(part)).stream())
            .toList());
    unread.removeAll(parts);
    unread.add(column);
  }

  void hint(String column, int width) {
    hints.put(column, width);
  }

  Name read(String column, int width) {
    unread.remove(column);
    if (!known.containsKey(column)) {
      List<String> parts = assembled.get(column);
      known.put(
          column,
          new Written(
              parts == null ? model.input(column, width, List.of()) : join(column, parts, width),
              width,
              false));
    }
    return Objects.requireNonNull(known.get(column)).value;
  }

  /** The model whose outputs are the columns that no stage has read. */
  OnnxModel finish() {
    if (unread.isEmpty()) {
      throw new KernelException(ErrorCode.UNSUPPORTED_MODEL, "the model writes no column");
    }
    for (String column : List.copyOf(unread)) {
      Name value = read(column, Shape.FREE);
      boolean scalar = Objects.requireNonNull(known.get(column)).scalar;
      model.output(
          column,
          scalar ? model.node("Squeeze", value, model.constant(Tensor.of(new long[] {1}))) : value);
    }
    return model.build();
  }

  private void write(String column, Written written) {
    if (!column.isEmpty()) {
      known.put(column, written);
      unread.add(column);
    }
  }

  /**
   * Neighbours among the table's own columns form one input, in which a sparse vector stays sparse.
   */
  private Name join(String column, List<String> parts, int width) {
    List<List<String>> runs = new ArrayList<>();
    for (String part : parts) {
      if (runs.isEmpty()
          || known.containsKey(part)
          || known.containsKey(runs.get(runs.size() - 1).get(0))) {
        runs.add(new ArrayList<>());
      }
      runs.get(runs.size() - 1).add(part);
    }
    List<Integer> widths = widths(column, runs, width);
    Name[] pieces = new Name[runs.size()];
    for (int index = 0; index < pieces.length; index++) {
      List<String> run = runs.get(index);
      pieces[index] =
          known.containsKey(run.get(0))
              ? read(run.get(0), Shape.FREE)
              : model.input(column + "[" + index + "]", widths.get(index), run);
    }
    return model.node("Concat", Map.of("axis", 1), pieces);
  }

  private List<Integer> widths(String column, List<List<String>> runs, int total) {
    // A column whose width nothing tells has at least one value.
    List<Integer> widths =
        new ArrayList<>(
            runs.stream()
                .map(run -> run.stream().mapToInt(part -> widthOf(part).orElse(1)).sum())
                .toList());
    int spare = total - widths.stream().mapToInt(Integer::intValue).sum();
    List<Integer> open =
        IntStream.range(0, runs.size())
            .filter(run -> runs.get(run).stream().anyMatch(part -> widthOf(part).isEmpty()))
            .boxed()
            .toList();
    if (total == Shape.FREE) {
      open.forEach(run -> widths.set(run, Shape.FREE));
    } else if (spare > 0 && open.size() == 1) {
      widths.set(open.get(0), widths.get(open.get(0)) + spare);
    } else if (spare != 0) {
      throw new KernelException(
          ErrorCode.UNSUPPORTED_MODEL,
          "the widths of %s, which make up %s, cannot be told; put a VectorSizeHint before each vector among them"
              .formatted(runs, column));
    }
    return widths;
  }

  private Optional<Integer> widthOf(String column) {
    return Optional.ofNullable(known.get(column))
        .map(Written::width)
        .or(() -> Optional.ofNullable(hints.get(column)));
  }
}
