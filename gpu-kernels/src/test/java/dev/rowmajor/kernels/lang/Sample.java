package dev.rowmajor.kernels.lang;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.CheckedGraph;
import dev.rowmajor.kernels.graph.Composite;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Constants;
import dev.rowmajor.kernels.graph.Evaluator;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.runtime.Batch;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.tensor.HostBuffer;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.testing.Reference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A definition with some rows, and the answers that they must give.
 *
 * @param constants the positions of the inputs that all rows share, which the first row gives
 * @param tolerance the error that a float may have, relative to 1 plus its magnitude
 */
public record Sample(
    String source, Attributes options, Set<Integer> constants, List<Row> rows, double tolerance) {
  /** A row's inputs, and either its outputs or the faults of which it must have one. */
  record Row(List<Tensor> inputs, List<Tensor> outputs, Set<ErrorCode> faults) {}

  /** What a row gave: its outputs, or its fault. */
  record Outcome(List<Number[]> outputs, Optional<KernelException> fault) {}

  static Sample of(String source, Integer... constants) {
    return new Sample(source, Attributes.NONE, Set.of(constants), List.of(), 0);
  }

  Sample row(String inputs, String outputs) {
    return row(new Row(Tensors.parseAll(inputs), Tensors.parseAll(outputs), Set.of()));
  }

  Sample row(String inputs, ErrorCode fault) {
    return row(new Row(Tensors.parseAll(inputs), List.of(), Set.of(fault)));
  }

  Sample row(Row row) {
    List<Row> more = Stream.concat(rows.stream(), Stream.of(row)).toList();
    return new Sample(source, options, constants, more, tolerance);
  }

  Sample with(String option, Object value) {
    return new Sample(source, options.with(option, value), constants, rows, tolerance);
  }

  Sample within(double error) {
    return new Sample(source, options, constants, rows, error);
  }

  /** The graph of one call of a definition. */
  public static Graph graph(String source, List<Value> operands, Attributes options) {
    return new Graph(
        operands.stream().filter(Input.class::isInstance).map(Input.class::cast).toList(),
        new Call(Comprehension.of(source), operands, options).outputs());
  }

  public Graph graph() {
    return graph(UnaryOperator.identity());
  }

  private Graph graph(UnaryOperator<Shape> declared) {
    List<Value> operands = new ArrayList<>();
    for (Tensor tensor : rows.get(0).inputs()) {
      operands.add(
          constants.contains(operands.size())
              ? new Constant(tensor)
              : new Input("x", tensor.type().withShape(declared.apply(tensor.shape()))));
    }
    return graph(source, operands, options);
  }

  List<String> kernels(Engine engine) {
    try (Program program = engine.open(graph())) {
      return program.kernels();
    }
  }

  /** Runs all rows as one batch, and checks them. As in a query, only rows tell their lengths. */
  List<Outcome> check(Engine engine) {
    Graph free = graph(shape -> new Shape(Collections.nCopies(shape.rank(), Shape.FREE)));
    List<Shape> rowShapes = varying(rows.get(0)).stream().map(Tensor::shape).toList();
    try (Program program = engine.open(free, rowShapes)) {
      for (Row row : rows) {
        if (row.faults().isEmpty()) {
          assertThat(program.graph().outputs().stream().map(out -> out.value().type()))
              .as("the types of %s", this)
              .containsExactlyElementsOf(row.outputs().stream().map(Tensor::type).toList());
        }
      }
      return check(run(program), engine + " " + program.kernels());
    }
  }

  /** Evaluates the expanded graph with no kernel, and checks what that gives. */
  List<Outcome> checkReference() {
    Graph graph = graph();
    CheckedGraph expanded = CheckedGraph.expand(graph, call -> false, Evaluator.NONE);
    int count = graph.outputs().size();
    List<Outcome> outcomes = new ArrayList<>();
    for (Row row : rows) {
      List<Number[]> all =
          Reference.exactly(
              expanded.graph(), varying(row).stream().map(Constants::numbers).toList());
      Optional<KernelException> fault =
          IntStream.range(count, all.size())
              .filter(check -> all.get(check)[0].longValue() != Composite.Check.PASSED)
              .mapToObj(
                  check ->
                      expanded.complaints().get(check - count).apply(all.get(check)[0].longValue()))
              .findFirst();
      outcomes.add(new Outcome(all.subList(0, count), fault));
    }
    return check(outcomes, "the reference");
  }

  List<Outcome> run(Program program) {
    try (Batch batch = program.newBatch(rows.size() + 1)) {
      for (int row = 0; row < rows.size(); row++) {
        List<Tensor> inputs = varying(rows.get(row));
        for (int input = 0; input < inputs.size(); input++) {
          int size = inputs.get(input).size();
          inputs.get(input).copyTo(0, batch.input(input), row * size, size);
        }
      }
      batch.submit(rows.size());
      Batch.Report report = batch.await();
      return IntStream.range(0, rows.size())
          .mapToObj(
              row ->
                  new Outcome(
                      outputs(program.graph(), batch, row),
                      Optional.ofNullable(report.faults().get(row)).map(Supplier::get)))
          .toList();
    }
  }

  private static List<Number[]> outputs(Graph graph, Batch batch, int row) {
    List<Number[]> outputs = new ArrayList<>();
    for (Graph.Output output : graph.outputs()) {
      HostBuffer all = batch.output(outputs.size());
      outputs.add(
          Constants.numbers(
              Tensor.fill(
                  output.value().type(), own -> all.copyTo(row * own.size(), own, 0, own.size()))));
    }
    return outputs;
  }

  private List<Tensor> varying(Row row) {
    return IntStream.range(0, row.inputs().size())
        .filter(position -> !constants.contains(position))
        .mapToObj(row.inputs()::get)
        .toList();
  }

  private List<Outcome> check(List<Outcome> outcomes, String runner) {
    for (int row = 0; row < rows.size(); row++) {
      Row expected = rows.get(row);
      Outcome actual = outcomes.get(row);
      String place = "%s on %s, row %s".formatted(this, runner, row);
      if (expected.faults().isEmpty()) {
        assertThat(actual.fault()).as("%s", place).isEmpty();
      } else {
        assertThat(actual.fault().map(KernelException::code))
            .as("%s", place)
            .get()
            .isIn(expected.faults());
      }
      for (int output = 0; output < expected.outputs().size(); output++) {
        Number[] wanted = Constants.numbers(expected.outputs().get(output));
        Number[] found = actual.outputs().get(output);
        for (int index = 0; index < wanted.length; index++) {
          if (!agrees(found[index], wanted[index])) {
            assertThat(found[index])
                .as("%s, output %s, value %s", place, output, index)
                .isEqualTo(wanted[index]);
          }
        }
      }
    }
    return outcomes;
  }

  private boolean agrees(Number actual, Number expected) {
    double wanted = expected.doubleValue();
    return (expected instanceof Double && Double.isFinite(wanted))
        ? Math.abs(actual.doubleValue() - wanted) <= tolerance * (1 + Math.abs(wanted))
        : actual.equals(expected);
  }

  @Override
  public String toString() {
    return "%s with the constants %s and the options %s"
        .formatted(source.strip(), new TreeSet<>(constants), options);
  }
}
