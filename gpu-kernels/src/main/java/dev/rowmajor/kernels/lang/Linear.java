package dev.rowmajor.kernels.lang;

import java.util.LinkedHashMap;
import java.util.Map;

/** A constant plus each of some indices times a coefficient that is not known to be 0. */
record Linear(Count constant, Map<String, Count> coefficients) {
  static Linear of(Count constant) {
    return new Linear(constant, Map.of());
  }

  Linear plus(Linear other) {
    Map<String, Count> sum = new LinkedHashMap<>(coefficients);
    other.coefficients.forEach((index, factor) -> sum.merge(index, factor, Count::plus));
    sum.values().removeIf(Count.ZERO::equals);
    return new Linear(constant.plus(other.constant), sum);
  }

  Linear times(Count factor) {
    Map<String, Count> scaled = new LinkedHashMap<>(coefficients);
    scaled.replaceAll((index, coefficient) -> coefficient.times(factor));
    scaled.values().removeIf(Count.ZERO::equals);
    return new Linear(constant.times(factor), scaled);
  }

  /** The values that it takes over these ranges. An index that has none counts as 0. */
  Range reach(Map<String, Range> ranges) {
    Count least = constant;
    Count greatest = constant;
    for (Map.Entry<String, Count> term : coefficients.entrySet()) {
      Range range = ranges.get(term.getKey());
      if (range != null) {
        Count atFirst = term.getValue().times(range.from());
        Count atLast = term.getValue().times(range.last());
        least = least.plus(atFirst.min(atLast));
        greatest = greatest.plus(atFirst.max(atLast));
      }
    }
    return new Range(least, greatest.plus(Count.ONE));
  }

  /** Whether it is known to leave an axis of this length somewhere in these ranges. */
  boolean leaves(Count length, Map<String, Range> ranges) {
    Range reach = reach(ranges);
    return reach.from().isBelow(Count.ZERO) || length.isBelow(reach.to());
  }

  /** The widest non-negative range of the one unresolved index that keeps it inside an axis. */
  Range offer(String index, Count length, Map<String, Range> resolved) {
    Count step = coefficients.getOrDefault(index, Count.ZERO);
    Range rest = reach(resolved);
    Count roomBelow = rest.from();
    Count roomAbove = length.minus(rest.to());
    boolean falls = step.isBelow(Count.ZERO);
    Count stride = falls ? step.negate() : step;
    return new Range(
        (falls ? roomAbove : roomBelow).over(stride).negate().max(Count.ZERO),
        (falls ? roomBelow : roomAbove).over(stride).plus(Count.ONE));
  }
}
