package dev.rowmajor.kernels.testing;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Composite;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Constants;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.loop.ReferenceEvaluator;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.registry.Request;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Evaluates a graph call by call in float64, with no rewrite, fusion or kernel involved. */
public final class Reference {
  private Reference() {}

  /** The outputs for one row of a graph whose shapes are fixed. */
  public static List<double[]> evaluate(Graph graph, List<double[]> inputs) {
    List<Number[]> boxed =
        inputs.stream()
            .map(values -> Arrays.stream(values).boxed().toArray(Number[]::new))
            .toList();
    return exactly(graph, boxed).stream()
        .map(values -> Arrays.stream(values).mapToDouble(Number::doubleValue).toArray())
        .toList();
  }

  /** The same, with no integer passing through a float. */
  public static List<Number[]> exactly(Graph graph, List<Number[]> inputs) {
    Map<Value, Number[]> known = new HashMap<>();
    for (int index = 0; index < inputs.size(); index++) {
      known.put(graph.inputs().get(index), inputs.get(index));
    }
    for (Value value : graph.values()) {
      if (value instanceof Constant constant) {
        known.put(value, Constants.numbers(constant.tensor()));
      } else if (value instanceof Call call) {
        List<Number[]> operands = call.operands().stream().map(known::get).toList();
        Iterator<Number[]> results = results(call, operands).iterator();
        call.results().forEach(result -> known.put(result, results.next()));
      }
    }
    return graph.outputs().stream().map(output -> known.get(output.value())).toList();
  }

  private static List<Number[]> results(Call call, List<Number[]> operands) {
    if (call.operator() == Operators.TOP_K) {
      return topK(operands.get(0), call.operands().get(0).shape().dim(-1), call.shape().dim(-1));
    } else if (call.operator() instanceof Composite composite) {
      return expanded(composite, call, operands);
    }
    return List.<Number[]>of(ReferenceEvaluator.evaluate(Request.of(call).definition(), operands));
  }

  /** Throws the complaint of the first check that the row fails. */
  private static List<Number[]> expanded(Composite composite, Call call, List<Number[]> operands) {
    List<Input> inputs = new ArrayList<>();
    List<Number[]> row = new ArrayList<>();
    List<Value> arguments = new ArrayList<>(call.operands());
    for (int index = 0; index < arguments.size(); index++) {
      if (!(arguments.get(index) instanceof Constant)) {
        Input input = new Input("x" + index, arguments.get(index).type());
        inputs.add(input);
        row.add(operands.get(index));
        arguments.set(index, input);
      }
    }
    List<Composite.Check> checks = new ArrayList<>();
    List<Value> results =
        composite.expand(new Call(composite, arguments, call.attributes()), checks::add);
    for (Composite.Check check : checks) {
      long offender = exactly(Graph.of(inputs, check.offender()), row).get(0)[0].longValue();
      if (offender != Composite.Check.PASSED) {
        throw check.complaint().apply(offender);
      }
    }
    return exactly(
        new Graph(inputs, results.stream().map(one -> new Graph.Output("y", one)).toList()), row);
  }

  /** A stable sort of each line. Adding 0 makes both zeros one, and NaN sorts above all. */
  private static List<Number[]> topK(Number[] x, int length, int k) {
    Comparator<Integer> rising =
        x.length > 0 && x[0] instanceof Long
            ? Comparator.comparingLong(at -> x[at].longValue())
            : Comparator.comparingDouble(at -> x[at].doubleValue() + 0.0);
    List<Integer> best = new ArrayList<>();
    for (int start = 0; start < x.length; start += length) {
      IntStream.range(start, start + length)
          .boxed()
          .sorted(rising.reversed())
          .limit(k)
          .forEach(best::add);
    }
    return List.of(
        best.stream().map(at -> x[at]).toArray(Number[]::new),
        best.stream().map(at -> (long) (at % length)).toArray(Number[]::new));
  }
}
