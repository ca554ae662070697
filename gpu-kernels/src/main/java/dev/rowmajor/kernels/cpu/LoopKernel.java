package dev.rowmajor.kernels.cpu;

import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.loop.Rendered;
import dev.rowmajor.kernels.registry.Request;
import java.util.List;

/** Runs the Java that was generated from an operator's definition. */
final class LoopKernel implements CpuKernel {
  private final Generated.Loop loop;
  private final int[] sizes;
  private final Object[] constants;

  LoopKernel(Request request, JavaRenderer renderer) {
    Rendered rendered = renderer.render();
    this.loop = JavaCompiler.instantiate(Generated.Loop.class, rendered.source());
    this.sizes = rendered.sizes();
    List<Value> operands = request.operands();
    this.constants = new Object[operands.size()];
    for (int index = 0; index < constants.length; index++) {
      if (operands.get(index) instanceof Constant constant) {
        constants[index] = CpuMemory.shared(constant.tensor());
      }
    }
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
