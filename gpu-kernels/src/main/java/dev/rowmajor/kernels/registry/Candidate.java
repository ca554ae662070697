package dev.rowmajor.kernels.registry;

import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** A kernel that can take a request, and the rules that rank it among others. */
record Candidate<F>(KernelSpec<F> kernel, Adaptation adaptation, int score) {
  /** One rule: the lower {@code cost} wins, and {@code verdict} says why the higher one lost. */
  private record Rule(ToLongFunction<Candidate<?>> cost, String verdict) {}

  private static final List<Rule> RULES =
      List.of(
          new Rule(one -> one.adaptation.isExact() ? 0 : 1, "is no exact match"),
          new Rule(one -> one.adaptation.rowBytes(), "moves more bytes to adapt each row"),
          new Rule(one -> one.adaptation.constantBytes(), "moves more bytes to adapt constants"),
          new Rule(one -> -(long) one.score, "is less preferred"),
          new Rule(one -> -(long) one.kernel.priority(), "has a lower priority"),
          new Rule(one -> -(long) one.kernel.specificity(), "is less specialised"));

  static int bestFirst(Candidate<?> left, Candidate<?> right) {
    return decidingRule(left, right)
        .map(rule -> Long.compare(rule.cost.applyAsLong(left), rule.cost.applyAsLong(right)))
        .orElseGet(() -> left.kernel.label().compareTo(right.kernel.label()));
  }

  String whyItLostTo(Candidate<?> winner) {
    return decidingRule(this, winner).map(Rule::verdict).orElse("ties, and its name comes later");
  }

  private static Optional<Rule> decidingRule(Candidate<?> left, Candidate<?> right) {
    return RULES.stream()
        .filter(rule -> rule.cost.applyAsLong(left) != rule.cost.applyAsLong(right))
        .findFirst();
  }
}
