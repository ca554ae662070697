package dev.rowmajor.kernels.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import dev.rowmajor.kernels.DeviceChoice;
import dev.rowmajor.kernels.Dispatcher;
import dev.rowmajor.kernels.Predictor;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.runtime.Programs;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class OnnxIdsTest {
  private static TinyModel embedding(Object... dims) {
    return new TinyModel()
        .input("x", DataType.INT64, dims)
        .counting("table", 4, 2)
        .node("y = Gather(table, x)");
  }

  @ParameterizedTest
  @ValueSource(longs = {-1, 4, 1L << 32, Long.MIN_VALUE})
  void anIdOutsideTheTableFailsItsRow(long id) {
    for (TinyModel model : List.of(embedding("N", 2), embedding(5, 2), embedding("N", "length"))) {
      assertThat(model.predict(List.of(3, 0))).isEqualTo(List.of(List.of(7f, 8f), List.of(1f, 2f)));
      assertThatThrownBy(() -> model.predict(List.of(0, id)))
          .hasMessageContainingAll(
              "OUT_OF_RANGE", "expected an id from 0 to 3 in 'x', but got " + id);
    }
  }

  @Test
  void anIdMayComeFromAModelOfFreeLength() {
    Graph first =
        new TinyModel()
            .input("x", DataType.INT64, "N", "length")
            .nodes("a = Gather([3 0 1], x)\ny = ReduceSum<keepdims=0>(a, [1])")
            .read();
    Graph both =
        new Graph(
            first.inputs(), embedding("N").read().apply(List.of(first.outputs().get(0).value())));
    try (Program program = Dispatcher.shared().open(both, List.of(Shape.of(2)), DeviceChoice.CPU)) {
      assertThat(Programs.runRow(program, List.of(Tensor.of(new long[] {0, 1}))))
          .containsExactly(Tensor.of(new float[] {7, 8}));
      assertThatThrownBy(() -> Programs.runRow(program, List.of(Tensor.of(new long[] {0, 2}))))
          .hasMessageContaining("but got 4");
      assertThatThrownBy(() -> Programs.runRow(program, List.of(Tensor.of(new long[] {0}))))
          .hasMessageContaining("the program takes [int64[2]]");
      assertThat(Programs.runRows(program, List.of())).isEmpty();
    }
  }

  @Test
  void theLargestIdFailsToo() {
    assertThatThrownBy(() -> embedding("N").predict(Long.MAX_VALUE))
        .hasMessageContaining("OUT_OF_RANGE");
  }

  @Test
  void anIndexIntoTheRowItselfMayCountFromTheEnd() {
    Predictor model =
        TinyModel.withInput("N", 3)
            .input("at", DataType.INT64, "N", 1)
            .node("y = GatherElements<axis=1>(x, at)")
            .predictor();
    assertThat(model.predict(Map.of("x", List.of(1, 2, 3), "at", -1)))
        .containsEntry("y", List.of(3f));
    assertThatThrownBy(() -> model.predict(Map.of("x", List.of(1, 2, 3), "at", -4)))
        .hasMessageContaining("expected an index from -3 to 2");
  }

  @Test
  void aBadIdDoesNotFailAnOutputThatDoesNotNeedIt() {
    for (Object length : List.of(1, "length")) {
      Graph all = embedding("N", length).node("twice = Add(x, x)").output("twice").read();
      Graph selected = new Graph(all.inputs(), all.outputs().subList(1, 2));
      try (Program program =
          Dispatcher.shared().open(selected, List.of(Shape.of(1)), DeviceChoice.CPU)) {
        assertThat(Programs.runRow(program, List.of(Tensor.of(new long[] {99}))))
            .containsExactly(Tensor.of(new long[] {198}));
        assertThat(program.kernels()).noneMatch(kernel -> kernel.contains("gather"));
      }
    }
  }

  @Test
  void anIntegerDivisionByZeroFailsItsRow() {
    TinyModel model = new TinyModel().input("x", DataType.INT64, "N").node("y = Mod(7, x)");
    assertThat(model.predict(-2)).isEqualTo(-1L);
    assertThatThrownBy(() -> model.predict(0)).hasMessageContaining("divided by zero");
  }
}
