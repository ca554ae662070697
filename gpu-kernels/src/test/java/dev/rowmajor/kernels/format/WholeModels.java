package dev.rowmajor.kernels.format;

import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.model.Idioms;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Models as ONNX itself defines them, to compare with. */
final class WholeModels {
  private WholeModels() {}

  /**
   * Reads a model that has no batch axis, as the graph of its whole inputs, whose shapes must be
   * fixed.
   *
   * @param constants values for some inputs, which the graph then lacks
   */
  static Graph read(DataFile file, Map<String, Tensor> constants) {
    return Refusals.reading(
        file,
        () -> {
          OnnxWeights weights = new OnnxWeights(OnnxFiles.parse(file), file);
          List<Input> inputs = new ArrayList<>();
          List<OnnxValue> outputs =
              new OnnxImporter(weights.program, weights, OnnxImporter.Mode.WHOLE)
                  .run(
                      declared -> {
                        Tensor given = constants.get(declared.getName());
                        if (given != null) {
                          return OnnxValue.numbers(new Constant(given));
                        }
                        inputs.add(new Input(declared.getName(), OnnxInputs.wholeType(declared)));
                        return OnnxValue.numbers(inputs.get(inputs.size() - 1));
                      });
          return Idioms.apply(OnnxRows.named(weights.program, inputs, outputs));
        });
  }
}
