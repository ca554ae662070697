package dev.rowmajor.kernels.model;

import static java.util.stream.Collectors.joining;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.op.Operators;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A model, ready to score.
 *
 * @param sample its graph spelled out, for rows of some lengths if those are free
 * @param parameterCount the floats that its file holds as weights
 */
public record Network(
    Graph graph,
    Graph sample,
    List<Edge> inputs,
    List<Edge> outputs,
    Vocabulary vocabulary,
    long parameterCount) {
  /**
   * The number that an input's value takes when it is missing, by position, where it is imputed.
   */
  public Map<Integer, Double> missingValues(int input) {
    return inputs.get(input).type().shape().isFixed()
        ? MissingValues.of(sample, sample.inputs().get(input))
        : Map.of();
  }

  /** Its inputs, outputs and layers, its number of parameters, and the arithmetic for a row. */
  public String describe() {
    List<String> lines = new ArrayList<>(List.of("Inputs"));
    inputs.forEach(input -> lines.add("  " + input));
    lines.add("Outputs");
    outputs.forEach(output -> lines.add("  " + output));
    boolean free = inputs.stream().anyMatch(input -> !input.type().shape().isFixed());
    String rows =
        free
            ? ", for rows of "
                + sample.inputs().stream()
                    .map(input -> input.shape().toString())
                    .collect(joining(" and "))
            : "";
    lines.add("Layers" + rows);
    List<Call> calls = sample.calls().stream().filter(call -> !call.isShared()).toList();
    for (Call call : calls) {
      if (call.operator() != Operators.RESHAPE) {
        lines.add(
            "  %s(%s) -> %s"
                .formatted(
                    call.operator().name(),
                    call.operandTypes().stream()
                        .map(type -> type.shape().toString())
                        .collect(joining(", ")),
                    call.type()));
      }
    }
    lines.add(String.format(Locale.ROOT, "Parameters: %,d", parameterCount));
    lines.add(
        String.format(Locale.ROOT, "Operations for each row: %,.0f", sample.operationsPerRow()));
    // Names come from a file, and must not pass for lines or for a terminal's commands.
    return lines.stream().map(line -> line.replaceAll("\\p{Cntrl}", "?")).collect(joining("\n"));
  }

  /** The names of the columns that it takes, in order. */
  public List<String> columns() {
    return inputs.stream()
        .flatMap(
            input -> input.columns().isEmpty() ? Stream.of(input.name()) : input.columns().stream())
        .toList();
  }
}
