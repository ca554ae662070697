package dev.rowmajor.kernels.graph;

import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.op.Operator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongFunction;

/** An operator that is written as calls of others, once its inputs' shapes are known. */
public interface Composite extends Operator {
  /**
   * A condition that each row must meet. Kernels never fail on a row: they compute something
   * harmless, and a check tells whether it may be used.
   *
   * @param offender an int64 scalar: {@link #PASSED}, or the value at fault
   * @param complaint the error for such a value
   */
  record Check(Value offender, LongFunction<KernelException> complaint) {
    public static final long PASSED = Long.MAX_VALUE;

    /** An offender in words. The largest value is reported as one less, since it means a pass. */
    public static String show(long offender) {
      return offender + (offender == PASSED - 1 ? " or more" : "");
    }
  }

  /** The outputs of a call whose shapes are fixed. Checks are given in the order they apply. */
  List<Value> expand(Call call, Consumer<Check> checks);
}
