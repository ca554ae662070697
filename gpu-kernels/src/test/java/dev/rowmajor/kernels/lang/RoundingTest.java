package dev.rowmajor.kernels.lang;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.DeviceChoice;
import dev.rowmajor.kernels.Dispatcher;
import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.runtime.Programs;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import dev.rowmajor.kernels.testing.Case;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RoundingTest {
  /** The first statement has a vector form and the second has none. */
  @ParameterizedTest
  @ValueSource(strings = {"exp(X(i))", "tanh(X(i) / 4)", "erf(X(i) / 4)", "X(i) * X(i) + X(i)"})
  void anExpressionHasTheSameBitsInEveryKindOfKernel(String value) {
    Input x = new Input("x", TensorType.of(ElementType.FLOAT32, 500));
    String source = "def f(float(N) X) -> (same) { Y(i) = $  same +=! $ == Y(i) && i >= 0 }";
    Graph graph = Graph.of(List.of(x), Call.of(Comprehension.of(source.replace("$", value)), x));
    try (Program program =
        Dispatcher.shared().open(graph, List.of(x.type().shape()), DeviceChoice.CPU)) {
      assertThat(program.kernels()).containsExactly("f.Y: vector-loop", "f.same: plain-loop");
      Tensor row = Case.random(x.type(), new Random(Case.SEED));
      assertThat(Programs.runRow(program, List.of(row)).get(0).getLong(0)).isEqualTo(500);
    }
  }
}
