package dev.rowmajor.kernels;

import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.format.DataFile;
import dev.rowmajor.kernels.format.OnnxFiles;
import dev.rowmajor.kernels.model.Network;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.runtime.Programs;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Scores a model in this JVM, without Spark. It can be used from any thread.
 *
 * <pre>{@code
 * Predictor churn = Predictor.load(Path.of("churn.onnx"));
 * Object label = churn.predict(Map.of("tenure", 12, "spend", 80.5, "plan", "pro")).get("output_label");
 * }</pre>
 */
public final class Predictor {
  private final Network network;
  private final RunOptions options;

  private Predictor(Network network, RunOptions options) {
    this.network = network;
    this.options = options;
  }

  /**
   * Reads an ONNX model, to be scored on a GPU where that pays.
   *
   * @throws KernelException if the file is unreadable or malformed, or the model unsupported
   */
  public static Predictor load(Path model) {
    return new Predictor(
        OnnxFiles.read(DataFile.of(model)).network(), RunOptions.on(DeviceChoice.AUTO));
  }

  /** The same model, on another device or at another precision. */
  public Predictor with(RunOptions other) {
    return new Predictor(network, other);
  }

  /** Its inputs, outputs and layers, its number of parameters, and the arithmetic for a row. */
  public String describe() {
    return network.describe();
  }

  /**
   * Scores one row.
   *
   * @param row for each input a {@link Tensor}, a number, a boolean, a string, or arrays or lists
   *     of those
   * @return for each output a number, a boolean, a string, lists of those, or a map
   */
  public Map<String, Object> predict(Map<String, ?> row) {
    return predict(List.of(row)).get(0);
  }

  /** Scores rows in batches, and gives their results in the same order. */
  public List<Map<String, Object>> predict(List<? extends Map<String, ?>> rows) {
    List<List<Tensor>> inputs = rows.stream().map(row -> JavaValues.inputs(network, row)).toList();
    Map<List<Shape>, List<Integer>> byShape =
        IntStream.range(0, rows.size())
            .boxed()
            .collect(
                Collectors.groupingBy(row -> inputs.get(row).stream().map(Tensor::shape).toList()));
    List<Map<String, Object>> results = new ArrayList<>(Collections.nCopies(rows.size(), Map.of()));
    byShape.forEach(
        (shapes, alike) -> {
          try (Program program = Dispatcher.shared().open(network.graph(), shapes, options)) {
            Iterator<Integer> places = alike.iterator();
            Programs.runRows(program, alike.stream().map(inputs::get).toList())
                .forEach(
                    outputs -> results.set(places.next(), JavaValues.outputs(network, outputs)));
          }
        });
    return results;
  }
}
