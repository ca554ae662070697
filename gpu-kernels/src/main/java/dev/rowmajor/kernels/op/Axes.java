package dev.rowmajor.kernels.op;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.loop.Index;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** What the operators that work along an axis share. */
final class Axes {
  private Axes() {}

  /** A call's {@code axis}, checked against its first operand. */
  static int axis(Schema schema, Arguments arguments) {
    long axis = arguments.attributes().integer("axis");
    require(
        schema,
        axis >= 0 && axis < arguments.shape(0).rank(),
        "%s has no axis %d",
        arguments.shape(0),
        axis);
    return (int) axis;
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
  static void require(Schema schema, boolean holds, String problem, Object... details) {
    if (!holds) {
      throw schema.error(ErrorCode.SHAPE_MISMATCH, String.format(Locale.ROOT, problem, details));
    }
  }

  /** Subscripts with another one on an axis. */
  static List<Index> with(List<Index> at, int axis, Index subscript) {
    List<Index> changed = new ArrayList<>(at);
    changed.set(axis, subscript);
    return changed;
  }
}
