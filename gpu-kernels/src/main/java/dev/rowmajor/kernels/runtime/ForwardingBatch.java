package dev.rowmajor.kernels.runtime;

import dev.rowmajor.kernels.tensor.HostBuffer;

/** A batch that shows another's buffers, and owns it. */
abstract class ForwardingBatch implements Batch {
  final Batch batch;

  ForwardingBatch(Batch batch) {
    this.batch = batch;
  }

  @Override
  public final int capacityRows() {
    return batch.capacityRows();
  }

  @Override
  public final HostBuffer input(int index) {
    return batch.input(index);
  }

  @Override
  public final HostBuffer output(int index) {
    return batch.output(index);
  }

  @Override
  public void close() {
    batch.close();
  }
}
