package dev.rowmajor.kernels;

import static dev.rowmajor.kernels.Fakes.graph;
import static dev.rowmajor.kernels.tensor.ElementType.FLOAT32;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.registry.Wishes;
import dev.rowmajor.kernels.runtime.GpuOptions;
import dev.rowmajor.kernels.testing.Case;
import dev.rowmajor.kernels.testing.Cases;
import org.junit.jupiter.api.Test;

class ExplainTest {
  private static final RunOptions NO_GPU =
      RunOptions.on(DeviceChoice.AUTO)
          .with(GpuOptions.DEFAULT.with(new GpuOptions.Access.Denied("none is ours")));

  private static String explain(Graph graph, RunOptions options) {
    return Dispatcher.shared().explain(graph, Fakes.shapes(graph), options);
  }

  @Test
  void eachStepShowsItsFusedCallsItsKernelAndTheLosers() {
    assertThat(
            explain(Cases.perceptron(Case.SEED, 8, 4, 2).graph(), RunOptions.on(DeviceChoice.CPU)))
        .startsWith("device: cpu (")
        .containsSubsequence(
            "not on a GPU: the device is set to cpu",
            "1. dense+relu: vector-product",
            "computes dense{transpose_weight=false}(float32[8], float32[4, 8], float32[4]) -> float32[4]",
            "computes relu(float32[4]) -> float32[4]",
            "lost: vector-dot",
            "needs x with 64 or more along axis -1, not [8]",
            "lost: vector-row",
            "needs a batch size of at most 1",
            "lost: plain-product has a lower priority",
            "2. dense: vector-product");
  }

  @Test
  void theReasonForNotUsingAGpuIsGiven() {
    Graph light = graph(Operators.RELU, FLOAT32, 8);
    assertThat(explain(light, NO_GPU))
        .contains("not on a GPU: a trip to a GPU pays from 40 operations");
    assertThat(explain(Cases.perceptron(Case.SEED, 8, 64, 32, 2).graph(), NO_GPU))
        .contains("not on a GPU: no usable GPU: none is ours");
    assertThat(explain(light, RunOptions.on(DeviceChoice.CPU).with(Wishes.NONE.withMaxRows(1))))
        .contains("not on a GPU: single rows never repay the trip");
  }
}
