package dev.rowmajor.examples.plugin;

import dev.rowmajor.kernels.Plugin;
import dev.rowmajor.kernels.lang.Comprehension;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.registry.KernelSpec;
import java.util.List;

/** Adds {@code ewma} and {@code cosine}. The jar names this class in {@code META-INF/services}. */
public final class SignalPlugin implements Plugin {
  /** An operator that index notation can express needs no kernel: each device compiles one. */
  private static final Operator COSINE =
      Comprehension.of(
          """
          def cosine(float(N) A, float(N) B) -> (similarity) {
            ab +=! A(n) * B(n)
            aa +=! A(n) * A(n)
            bb +=! B(n) * B(n)
            similarity = ab / (sqrt(aa) * sqrt(bb))
          }
          """);

  @Override
  public List<Operator> operators() {
    return List.of(Ewma.OPERATOR, COSINE);
  }

  @Override
  public List<KernelSpec<?>> kernels() {
    return List.of(Ewma.ON_CPU, Ewma.ON_CUDA);
  }
}
