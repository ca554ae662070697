package dev.rowmajor.kernels.loop;

import org.apache.commons.numbers.gamma.Erf;

/** The functions of C that {@link Math} lacks, or means otherwise. Generated Java calls them. */
public final class Scalars {
  private Scalars() {}

  public static double erf(double x) {
    return Erf.value(x);
  }

  public static double trunc(double x) {
    return x < 0 ? Math.ceil(x) : Math.floor(x);
  }

  /** Rounds halves away from zero. */
  public static double round(double x) {
    double whole = trunc(x);
    return Math.abs(x - whole) >= 0.5 ? whole + Math.signum(x) : whole;
  }

  public static double fmod(double x, double y) {
    return x % y;
  }

  public static double pow(double x, double y) {
    return x == 1 || (x == -1 && Double.isInfinite(y)) ? 1 : StrictMath.pow(x, y);
  }
}
