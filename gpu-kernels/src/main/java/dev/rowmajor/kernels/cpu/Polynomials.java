package dev.rowmajor.kernels.cpu;

import static dev.rowmajor.kernels.loop.Primitive.ABS;
import static dev.rowmajor.kernels.loop.Primitive.FMA;
import static dev.rowmajor.kernels.loop.Primitive.NEGATE;
import static dev.rowmajor.kernels.loop.Primitive.POWER_OF_TWO;

import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Exprs;
import dev.rowmajor.kernels.loop.Primitive;
import dev.rowmajor.kernels.tensor.ElementType;

/**
 * Rewrites {@code exp}, and float32 {@code tanh} and {@code erf}, as arithmetic. The Vector API's
 * own functions are fast only on x86, and their last bits change when the JIT compiles the caller.
 */
final class Polynomials {
  /** The leading bits of ln 2, few enough that a product with an exponent is exact. */
  private static final double LN2_HEAD = 0x1.62e4p-1;

  /** The rest of ln 2, with bits that a float64 of the whole lacks. */
  private static final double LN2_TAIL = 1.4286068203094173e-6;

  private static final double[] EXP_SERIES = expSeries(7);
  private static final double[] LONG_EXP_SERIES = expSeries(13);
  private static final double[] TANH_SERIES = {1, -1.0 / 3, 2.0 / 15, -17.0 / 315, 62.0 / 2835};

  /** A Chebyshev fit of erf(x) / x against x * x, for x up to 1. */
  private static final double[] ERF_NEAR_ZERO = {
    1.1283791, -0.37612626, 0.11283597, -0.026854329, 0.005189312, -0.0008018855, 7.8824974e-05
  };

  /** A fit of ln(1 - erf(x)) from 1 upwards, weighted for the absolute error of erf. */
  private static final double[] LOG_ERFC = {
    -0.0026463694, -1.1175314, -0.6543547, -0.08872933, 0.014811199, -0.0011549289
  };

  private Polynomials() {}

  static boolean replaces(Primitive primitive, ElementType type) {
    return primitive == Primitive.EXP
        || (type == ElementType.FLOAT32
            && (primitive == Primitive.TANH || primitive == Primitive.ERF));
  }

  /** Adding this to a small float leaves its nearest whole number in the low bits. */
  static double roundingShift(ElementType type) {
    return type == ElementType.FLOAT32 ? 0x1.8p23 : 0x1.8p52;
  }

  static Expr expand(Expr root) {
    return Exprs.rewrite(
        root,
        node -> {
          if (!(node instanceof Expr.Apply apply) || !replaces(apply.primitive(), node.type())) {
            return node;
          }
          Expr x = apply.arguments().get(0);
          return switch (apply.primitive()) {
            case EXP -> exp(x);
            case TANH -> tanh(x);
            case ERF -> erf(x);
            default -> node;
          };
        });
  }

  private static Expr exp(Expr argument) {
    boolean single = argument.type() == ElementType.FLOAT32;
    double low = single ? -104 : -746;
    Expr x = atMost(argument.ifBelow(low, argument.literal(low), argument), single ? 89 : 710);
    Expr exponent = round(x, 1 / Math.log(2));
    // Two factors reach both infinity and the subnormal numbers, which one could not.
    Expr half = round(exponent, 0.5);
    return expOfRemainder(x, exponent)
        .times(half.apply(POWER_OF_TWO))
        .times(exponent.minus(half).apply(POWER_OF_TWO));
  }

  /** For arguments known to lie within 87 of zero. */
  private static Expr moderateExp(Expr x) {
    Expr exponent = round(x, 1 / Math.log(2));
    return expOfRemainder(x, exponent).times(exponent.apply(POWER_OF_TWO));
  }

  private static Expr expOfRemainder(Expr x, Expr exponent) {
    Expr coarse = exponent.apply(FMA, x.literal(-LN2_HEAD), x);
    return horner(
        exponent.apply(FMA, x.literal(-LN2_TAIL), coarse),
        x.type() == ElementType.FLOAT32 ? EXP_SERIES : LONG_EXP_SERIES);
  }

  private static Expr tanh(Expr x) {
    Expr size = atMost(x.apply(ABS), 10);
    Expr far = x.literal(1).minus(x.literal(2).over(moderateExp(size.plus(size)).plus(1)));
    return size.ifBelow(0.25, x.times(horner(size.times(size), TANH_SERIES)), odd(x, far));
  }

  private static Expr erf(Expr x) {
    Expr size = atMost(x.apply(ABS), 4.2);
    Expr far = x.literal(1).minus(moderateExp(horner(size, LOG_ERFC)));
    return size.ifBelow(1, x.times(horner(size.times(size), ERF_NEAR_ZERO)), odd(x, far));
  }

  private static Expr odd(Expr x, Expr atSize) {
    return x.ifBelow(0, atSize.apply(NEGATE), atSize);
  }

  /** The smaller of the two, and NaN for NaN. */
  private static Expr atMost(Expr x, double limit) {
    Expr bound = x.literal(limit);
    return bound.apply(Primitive.LESS, x).select(bound, x);
  }

  private static Expr round(Expr x, double factor) {
    double shift = roundingShift(x.type());
    return x.apply(FMA, x.literal(factor), x.literal(shift)).plus(-shift);
  }

  private static Expr horner(Expr x, double[] coefficients) {
    Expr sum = x.literal(coefficients[coefficients.length - 1]);
    for (int power = coefficients.length - 2; power >= 0; power--) {
      sum = sum.apply(FMA, x, x.literal(coefficients[power]));
    }
    return sum;
  }

  private static double[] expSeries(int degree) {
    double[] series = new double[degree + 1];
    double factorial = 1;
    for (int power = 0; power <= degree; factorial *= ++power) {
      series[power] = 1 / factorial;
    }
    return series;
  }
}
