package dev.rowmajor.kernels.cpu;

import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.runtime.KernelContext;
import dev.rowmajor.kernels.runtime.Plan;
import dev.rowmajor.kernels.tensor.HostBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A CPU kernel's rows, in buffers that start at the first of them. */
public final class CpuContext extends KernelContext<HostBuffer> {
  /**
   * The padded array in each slot, for the built-in kernels. They fill in those of constants if
   * they want them, and may overwrite up to a vector's worth of values after their last row.
   */
  final Object[] arrays;

  /** Where the first row starts in each array. */
  final int[] offsets;

  private final @Nullable HostBuffer[] buffers;
  private final int[] rowStrides;
  private int rows;

  CpuContext(Plan<?> plan, Plan.Step<?> step, List<HostBuffer> slotBuffers) {
    super(step);
    List<Integer> slots = step.slots();
    arrays = new Object[slots.size()];
    offsets = new int[slots.size()];
    buffers = new HostBuffer[slots.size()];
    rowStrides = new int[slots.size()];
    for (int index = 0; index < arrays.length; index++) {
      if (slots.get(index) != Plan.CONSTANT) {
        Plan.Slot slot = plan.slots().get(slots.get(index));
        HostBuffer buffer = slotBuffers.get(slots.get(index));
        buffers[index] = buffer;
        arrays[index] = buffer.array();
        rowStrides[index] = slot.scratch() ? 0 : slot.valuesPerRow();
      }
    }
  }

  void moveTo(int firstRow, int rowCount) {
    rows = rowCount;
    for (int index = 0; index < offsets.length; index++) {
      offsets[index] = firstRow * rowStrides[index];
    }
  }

  @Override
  public int rows() {
    return rows;
  }

  @Override
  protected HostBuffer memory(int slot, int valueCount, boolean writable) {
    HostBuffer whole = buffers[slot];
    if (whole == null) {
      whole = CpuMemory.sharedBuffer(((Constant) request().operands().get(slot)).tensor());
    }
    HostBuffer part = whole.slice(offsets[slot], valueCount);
    return writable ? part : part.readOnly();
  }
}
