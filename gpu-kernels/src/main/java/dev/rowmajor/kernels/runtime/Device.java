package dev.rowmajor.kernels.runtime;

import dev.rowmajor.kernels.graph.Graph;

/** Something that runs graphs. A device is shared by all threads. */
public interface Device {
  /** Prepares a graph whose shapes are all fixed, with the kernels that {@code planner} picks. */
  Program open(Graph graph, Planner planner);
}
