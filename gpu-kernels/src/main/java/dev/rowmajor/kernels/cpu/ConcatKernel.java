package dev.rowmajor.kernels.cpu;

import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.tensor.Shape;

/** Copies each operand's runs of values, where generated code would read every operand for each. */
final class ConcatKernel implements CpuKernel {
  private final Object[] constants;
  private final int[] runLengths;
  private final int runsPerRow;
  private final int width;

  ConcatKernel(Request request) {
    int axis = (int) request.head().attributes().integer("axis");
    Shape result = request.result().shape();
    constants = CpuMemory.constants(request);
    runsPerRow = result.size(0, axis);
    width = result.size(axis, result.rank());
    runLengths =
        request.operands().stream()
            .mapToInt(part -> part.shape().size(axis, result.rank()))
            .toArray();
  }

  @Override
  public void run(CpuContext context) {
    Object result = context.arrays[runLengths.length];
    int runs = context.rows() * runsPerRow;
    for (int part = 0, start = context.offsets[runLengths.length];
        part < runLengths.length;
        start += runLengths[part++]) {
      int length = runLengths[part];
      boolean repeats = constants[part] != null;
      Object source = repeats ? constants[part] : context.arrays[part];
      for (int run = 0; run < runs; run++) {
        int from = context.offsets[part] + (repeats ? run % runsPerRow : run) * length;
        System.arraycopy(source, from, result, start + run * width, length);
      }
    }
  }
}
