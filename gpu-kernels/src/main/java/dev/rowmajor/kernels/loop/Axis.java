package dev.rowmajor.kernels.loop;

import dev.rowmajor.kernels.tensor.Shape;
import java.util.List;

/** A loop variable that runs from 0 to its extent. Axes are compared by identity. */
public final class Axis {
  private final int extent;

  public Axis(int extent) {
    this.extent = extent;
  }

  /** One new axis for each length of a fixed shape. */
  public static List<Axis> over(Shape shape) {
    return shape.dims().stream().map(Axis::new).toList();
  }

  /** The number of points that some axes span. */
  public static double volume(List<Axis> axes) {
    return axes.stream().mapToDouble(Axis::extent).reduce(1, (left, right) -> left * right);
  }

  public int extent() {
    return extent;
  }
}
