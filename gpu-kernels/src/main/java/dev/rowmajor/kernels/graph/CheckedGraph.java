package dev.rowmajor.kernels.graph;

import dev.rowmajor.kernels.error.KernelException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.function.Predicate;

/**
 * A graph whose composite calls have been expanded.
 *
 * @param graph has the original outputs, and then the offender of each check
 * @param complaints one for each check
 */
public record CheckedGraph(Graph graph, List<LongFunction<KernelException>> complaints) {
  /**
   * Expands and simplifies a graph whose shapes are fixed.
   *
   * @param kept the composite calls that a kernel takes whole
   */
  public static CheckedGraph expand(Graph bound, Predicate<Call> kept, Evaluator evaluator) {
    List<Composite.Check> checks = new ArrayList<>();
    Graph expanded = bound;
    // A model expands to composite calls in its turn, of which those that no output needs are
    // dropped. Offenders count as outputs, since they too may read such calls.
    while (true) {
      int known = checks.size();
      List<Graph.Output> all = new ArrayList<>(expandOnce(expanded, kept, checks).outputs());
      checks.stream()
          .skip(known)
          .forEach(check -> all.add(new Graph.Output("check", check.offender())));
      if (all.equals(expanded.outputs())) {
        break;
      }
      expanded = new Graph(bound.inputs(), all);
    }
    if (expanded.equals(bound)) {
      return new CheckedGraph(bound, List.of());
    }
    List<Graph.Output> simple = Rewrites.simplify(expanded, evaluator).outputs();

    // Checks that read no row, such as those of a padded convolution, are settled by now.
    int first = bound.outputs().size();
    List<Graph.Output> outputs = new ArrayList<>(simple.subList(0, first));
    List<LongFunction<KernelException>> complaints = new ArrayList<>();
    for (int index = 0; index < checks.size(); index++) {
      Graph.Output offender = simple.get(first + index);
      if (!(offender.value() instanceof Constant settled
          && settled.tensor().getLong(0) == Composite.Check.PASSED)) {
        outputs.add(offender);
        complaints.add(checks.get(index).complaint());
      }
    }
    return new CheckedGraph(new Graph(bound.inputs(), outputs), List.copyOf(complaints));
  }

  private static Graph expandOnce(Graph graph, Predicate<Call> kept, List<Composite.Check> checks) {
    return graph.replace(
        call ->
            call.operator() instanceof Composite composite && !kept.test(call)
                ? composite.expand(call, checks::add)
                : call.results());
  }
}
