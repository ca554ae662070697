package dev.rowmajor.kernels.runtime;

import dev.rowmajor.kernels.graph.Graph;
import java.util.List;

/**
 * A graph made ready on a device for rows of fixed shapes. A program and its batches belong to one
 * thread at a time. It is cheap to open, because weights and compiled code are shared.
 */
public interface Program extends AutoCloseable {
  /** The graph that runs, in which every shape is fixed. */
  Graph graph();

  /** The device, such as {@code cpu (256-bit vectors)} or {@code gpu 0 (NVIDIA H100)}. */
  String device();

  Plan<?> plan();

  /** The kernels in the order they run, such as {@code dense+relu: vector-product}. */
  default List<String> kernels() {
    return plan().kernelNames();
  }

  /** The batch size beyond which there is nothing to gain. Wide rows make it smaller. */
  int preferredRows();

  /** How many batches to have under way at once, so that filling one overlaps running others. */
  int preferredBatches();

  /** Buffers for up to {@code capacityRows} rows, which can be filled and run again and again. */
  Batch newBatch(int capacityRows);

  /** Releases the program, after its batches have been closed. */
  @Override
  void close();
}
