package dev.rowmajor.spark.executor;

import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.SparseInputs;
import dev.rowmajor.kernels.runtime.OwnedCache;
import dev.rowmajor.kernels.tensor.Shape;
import java.io.Serializable;
import java.util.List;

/**
 * How some rows reach a call's graph.
 *
 * @param shapes those of the inputs of {@link #graph}
 * @param sparse the call's inputs that are given as their entries alone
 */
public record Layout(List<Shape> shapes, List<Integer> sparse) implements Serializable {
  private static final OwnedCache<Graph, Graph> SPARSE_GRAPHS = new OwnedCache<>();

  public Graph graph(Routine routine) {
    Graph graph = routine.graph();
    return sparse.isEmpty()
        ? graph
        : SPARSE_GRAPHS.get(graph, sparse, () -> SparseInputs.rewrite(graph, sparse));
  }
}
