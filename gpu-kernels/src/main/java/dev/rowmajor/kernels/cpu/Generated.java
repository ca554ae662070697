package dev.rowmajor.kernels.cpu;

/** What generated classes implement. It is public only for their class loaders' sake. */
public final class Generated {
  private Generated() {}

  /** A loop nest. Arrays and offsets are the operands' and then the result's. */
  public interface Loop {
    void run(Object[] arrays, int[] offsets, int[] sizes, int rows);
  }

  /** Some rows of a product, across one panel of the right side. */
  public interface Panel {
    void multiply(Product product, int panelOffset, int column);
  }

  /** Some panels of a product, over lists of its left side's values that are not zero. */
  public interface Skipping {
    void list(Product product, Object values, byte[] steps);

    /** Takes a part of the {@link Workbench}, by its first value. */
    void multiply(
        Product product, Object values, byte[] steps, int part, int panelOffset, int column);
  }

  /** A search through floats. */
  public interface Search {
    /** The first position, or a few before it, of a value that is NaN or above {@code bound}. */
    int skipUpTo(Object values, int from, int end, double bound);
  }

  /** A whole product. */
  public interface WholeProduct {
    void multiply(Product product);
  }

  /** The arguments of one matrix product, which one thread sets again for each. */
  public static final class Product {
    private static final Object UNSET = new Object();

    public Object left = UNSET;
    public int leftOffset;
    public int leftRowStride;
    public int leftDepthStride;
    public Object panels = UNSET;
    public Object bias = UNSET;
    public int biasOffset;
    public Object result = UNSET;
    public int resultOffset;
    public int rows;
    public int depth;
    public int columns;

    /** Whether the right side is known to have no infinity and no NaN. */
    public boolean finite;

    /** Memory that the generated code keeps from one call to the next. */
    public Object scratch = UNSET;
  }
}
