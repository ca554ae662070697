package dev.rowmajor.kernels.cuda;

/** One of the back end's own kernels. Every method is called under the GPU's lock. */
interface Launcher extends Resource {
  /** Queues the work for some rows; the addresses are the operands' and then the result's. */
  void launch(Lane lane, long[] addresses, int rows);
}
