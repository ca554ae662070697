package dev.rowmajor.kernels.loop;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;

/**
 * How loops are laid onto a device. It affects only speed and rounding. A number that is {@link
 * #AUTO} is left to the back end.
 *
 * @param tile the rows that the CPU takes through all kernels at a time
 * @param block the threads in a GPU's block
 * @param grid the most blocks in a launch
 * @param unroll a CPU's vectors in each step of a reduction, and a GPU thread's output values
 * @param sharedMemory whether a block's threads may share out a reduction
 * @param fuse whether neighbouring calls may run in one kernel
 */
public record Mapping(
    int tile, int block, int grid, int unroll, boolean sharedMemory, boolean fuse) {
  public static final int AUTO = 0;
  public static final Mapping DEFAULT = new Mapping(AUTO, AUTO, AUTO, AUTO, true, true);

  /** Checks the limits, of which those on blocks and grids are the same on all CUDA devices. */
  public Mapping {
    require("tile", tile, tile <= 4096, "at most 4096");
    require("block", block, block <= 1024 && block % 32 == 0, "a multiple of 32, at most 1024");
    require("grid", grid, grid <= 1 << 20, "at most 1048576");
    require("unroll", unroll, unroll <= 8, "at most 8");
  }

  /** The value, unless it is left to the back end. */
  public static int or(int value, int otherwise) {
    return value == AUTO ? otherwise : value;
  }

  private static void require(String option, int value, boolean holds, String limit) {
    if (value < 0 || !holds) {
      throw new KernelException(
          ErrorCode.LIMIT_EXCEEDED,
          "option '%s' must be positive and %s, or 0 for the default".formatted(option, limit));
    }
  }
}
