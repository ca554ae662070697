package dev.rowmajor.kernels.testing;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.loop.ReferenceEvaluator;
import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.Arrays;
import java.util.HashMap;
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
        known.put(value, numbers(constant.tensor()));
      } else if (value instanceof Call call) {
        List<Number[]> operands = call.operands().stream().map(known::get).toList();
        known.put(value, ReferenceEvaluator.evaluate(Request.of(call).definition(), operands));
      }
    }
    return graph.outputs().stream().map(output -> known.get(output.value())).toList();
  }

  /** A tensor's values as the evaluator holds them. */
  public static Number[] numbers(Tensor tensor) {
    IntStream indices = IntStream.range(0, tensor.size());
    return tensor.element().isFloat()
        ? indices.mapToObj(tensor::get).toArray(Number[]::new)
        : indices.mapToObj(tensor::getLong).toArray(Number[]::new);
  }
}
