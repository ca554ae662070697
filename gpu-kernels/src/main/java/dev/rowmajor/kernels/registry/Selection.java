package dev.rowmajor.kernels.registry;

import java.util.List;

/**
 * The kernel that won a request.
 *
 * @param losers each other candidate, with the reason why it lost
 */
public record Selection<F>(KernelSpec<F> kernel, Adaptation adaptation, List<String> losers) {
  public Selection {
    losers = List.copyOf(losers);
  }
}
