package dev.rowmajor.kernels.cpu;

import dev.rowmajor.kernels.loop.Rendered;
import dev.rowmajor.kernels.registry.Request;

/** Runs the Java that was generated from an operator's definition. */
final class LoopKernel implements CpuKernel {
  private final Generated.Loop loop;
  private final int[] sizes;
  private final Object[] constants;

  LoopKernel(Request request, JavaRenderer renderer) {
    Rendered rendered = renderer.render();
    this.loop = JavaCompiler.instantiate(Generated.Loop.class, rendered.source());
    this.sizes = rendered.sizes();
    this.constants = CpuMemory.constants(request);
  }

  @Override
  public void run(CpuContext context) {
    for (int index = 0; index < constants.length; index++) {
      if (constants[index] != null) {
        context.arrays[index] = constants[index];
      }
    }
    loop.run(context.arrays, context.offsets, sizes, context.rows());
  }
}
