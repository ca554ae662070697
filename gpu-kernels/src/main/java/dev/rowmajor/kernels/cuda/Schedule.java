package dev.rowmajor.kernels.cuda;

import dev.rowmajor.kernels.loop.Axis;
import dev.rowmajor.kernels.loop.LoopNest;
import dev.rowmajor.kernels.loop.Mapping;

/**
 * How a loop nest is laid onto a grid.
 *
 * @param cooperative whether a block takes one point of the outer axes, and its threads share out
 *     each reduction and then the inner axis. If not, each thread computes whole output values.
 * @param valuesPerThread how many of those it has under way at once
 */
record Schedule(
    boolean cooperative, int blockThreads, int valuesPerThread, int maxBlocks, int pointsPerRow) {
  static final int WARP_THREADS = 32;
  static final int DEFAULT_BLOCK_THREADS = 256;

  /** Independent loads in each thread, without which memory is not kept busy. */
  private static final int DEFAULT_VALUES_PER_THREAD = 4;

  /** Enough blocks to fill any GPU; with more work than this, each block takes several turns. */
  static final int DEFAULT_MAX_BLOCKS = 1 << 16;

  /** A thread's share of a reduction, below which more threads only add to the combining. */
  private static final int TERMS_PER_THREAD = 8;

  static Schedule of(LoopNest nest, Mapping mapping) {
    int terms =
        nest.reductions().stream().mapToInt(fold -> (int) Axis.volume(fold.axes())).max().orElse(0);
    boolean shared = nest.inner().isPresent() && !nest.reductions().isEmpty();
    boolean coalescesAlone = nest.reducesColumns() && nest.axes().size() > 1;
    boolean cooperative =
        mapping.sharedMemory() && (shared || (terms >= WARP_THREADS && !coalescesAlone));
    return new Schedule(
        cooperative,
        Mapping.or(mapping.block(), cooperative ? sharingThreads(terms) : DEFAULT_BLOCK_THREADS),
        Mapping.or(mapping.unroll(), nest.reductions().isEmpty() ? DEFAULT_VALUES_PER_THREAD : 1),
        Mapping.or(mapping.grid(), DEFAULT_MAX_BLOCKS),
        (int) Axis.volume(cooperative ? nest.outer() : nest.axes()));
  }

  /** The threads of a block that shares out a reduction. */
  static int sharingThreads(int terms) {
    return Math.min(
        DEFAULT_BLOCK_THREADS,
        Math.max(WARP_THREADS, Integer.highestOneBit(terms / TERMS_PER_THREAD)));
  }

  int blocks(int points) {
    return Math.min(
        maxBlocks, cooperative ? points : (points - 1) / (blockThreads * valuesPerThread) + 1);
  }
}
