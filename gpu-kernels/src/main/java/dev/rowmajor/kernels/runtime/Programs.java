package dev.rowmajor.kernels.runtime;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.tensor.HostBuffer;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;

/** What all programs have in common. */
public final class Programs {
  /** The most bytes in one of a batch's buffers; pinned memory allows no more. */
  public static final long MAX_BUFFER_BYTES = Integer.MAX_VALUE - 4095;

  private Programs() {}

  /** Scores a single row. */
  public static List<Tensor> runRow(Program program, List<Tensor> inputs) {
    try (Batch batch = program.newBatch(1)) {
      for (int index = 0; index < inputs.size(); index++) {
        inputs.get(index).copyTo(0, batch.input(index), 0, inputs.get(index).size());
      }
      batch.submit(1);
      batch.await().requireNoFault();
      List<Tensor> outputs = new ArrayList<>();
      for (int index = 0; index < program.graph().outputs().size(); index++) {
        HostBuffer values = batch.output(index);
        outputs.add(
            Tensor.fill(
                program.graph().outputs().get(index).value().type(),
                target -> values.copyTo(0, target, 0, target.size())));
      }
      return outputs;
    }
  }

  /** Refuses a batch size for which one of a plan's buffers would be too large. */
  public static void checkCapacity(Plan<?> plan, int capacityRows) {
    if (capacityRows < 1 || capacityRows > plan.maxRows()) {
      throw new IllegalArgumentException(
          "a batch has room for 1 to %d rows, not %d".formatted(plan.maxRows(), capacityRows));
    }
    for (Plan.Slot slot : plan.slots()) {
      if (slot.bytesPerRow() * capacityRows > MAX_BUFFER_BYTES) {
        throw new KernelException(
            ErrorCode.LIMIT_EXCEEDED,
            "%d rows of %d bytes exceed the %d bytes that one buffer may hold"
                .formatted(capacityRows, slot.bytesPerRow(), MAX_BUFFER_BYTES));
      }
    }
  }
}
