package dev.rowmajor.spark.plan;

import dev.rowmajor.spark.expression.TensorCall;
import dev.rowmajor.spark.shim.Scala;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** The calls of one plan: which have several uses, and which have been put into a batch. */
final class Calls {
  /** For each call, the calls that it is an argument of, and whether anything else uses it. */
  private final Map<Expression, Set<Optional<Expression>>> users = new HashMap<>();

  private final Set<ExprId> scheduled = new HashSet<>();

  Calls(LogicalPlan plan) {
    noteUsers(plan);
  }

  static boolean in(LogicalPlan plan) {
    return plan.exists(Calls::at);
  }

  /** Whether this node itself has a call. */
  static boolean at(LogicalPlan node) {
    return Scala.list(node.expressions()).stream().anyMatch(Calls::in);
  }

  static boolean in(Expression expression) {
    return expression.exists(TensorCall.class::isInstance);
  }

  /** Whether a call's result has several uses. Fused into each, it would be computed for each. */
  boolean isShared(TensorCall call) {
    return users.getOrDefault(call.canonicalized(), Set.of()).size() > 1;
  }

  void schedule(ExprId result) {
    scheduled.add(result);
  }

  boolean isScheduled(ExprId result) {
    return scheduled.contains(result);
  }

  boolean anyScheduled() {
    return !scheduled.isEmpty();
  }

  private void noteUsers(LogicalPlan node) {
    Scala.list(node.expressions()).forEach(root -> noteUsers(root, Optional.empty()));
    Scala.list(node.children()).forEach(this::noteUsers);
  }

  private void noteUsers(Expression expression, Optional<Expression> caller) {
    Optional<Expression> call =
        Optional.of(expression).filter(TensorCall.class::isInstance).map(Expression::canonicalized);
    call.ifPresent(key -> users.computeIfAbsent(key, absent -> new HashSet<>()).add(caller));
    Scala.list(expression.children()).forEach(child -> noteUsers(child, call));
  }
}
