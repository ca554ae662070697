package dev.rowmajor.kernels.lang;

import dev.rowmajor.kernels.DeviceChoice;
import dev.rowmajor.kernels.Dispatcher;
import dev.rowmajor.kernels.RunOptions;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.registry.KernelSpec;
import dev.rowmajor.kernels.registry.Wishes;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.List;

/** The ways in which a graph can run. */
enum Engine {
  PLAIN(
      RunOptions.on(DeviceChoice.CPU)
          .with(
              Wishes.NONE
                  .preferring(KernelSpec.ENGINE, "plain-product", 2)
                  .preferring(KernelSpec.ENGINE, "plain-loop", 1))),
  VECTOR(RunOptions.on(DeviceChoice.CPU)),
  GPU(RunOptions.on(DeviceChoice.GPU));

  static final List<Engine> CPU = List.of(PLAIN, VECTOR);

  @SuppressWarnings("ImmutableEnumChecker") // Its collections are unmodifiable copies.
  private final RunOptions options;

  Engine(RunOptions options) {
    this.options = options;
  }

  Program open(Graph graph) {
    return open(graph, graph.inputs().stream().map(input -> input.type().shape()).toList());
  }

  Program open(Graph graph, List<Shape> rowShapes) {
    return Dispatcher.shared().open(graph, rowShapes, options);
  }
}
