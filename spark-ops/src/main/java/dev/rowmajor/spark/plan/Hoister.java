package dev.rowmajor.spark.plan;

import static dev.rowmajor.spark.plan.Guards.under;

import dev.rowmajor.spark.expression.Fusion;
import dev.rowmajor.spark.expression.TensorCall;
import dev.rowmajor.spark.shim.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;

/**
 * Replaces the calls in an expression with columns that a frontier computes.
 *
 * <p>A guarded call is computed under a gate: a condition that holds for exactly the rows on which
 * Spark would have evaluated it. The guard's own tests become columns, so each still runs once.
 */
final class Hoister {
  private static final Expression ALWAYS = Literal.TrueLiteral();

  /** The gate of a place whose rows cannot be told beforehand, such as a lambda's body. */
  private static final Expression UNKNOWN = Literal.FalseLiteral();

  /** Each gate that shares a call's results with earlier ones adds an operator to the plan. */
  private static final int MAX_SHARING_GATES = 4;

  private final Frontier frontier;

  /** Prepares to rewrite these expressions of one operator. */
  Hoister(Frontier frontier, List<? extends Expression> expressions) {
    this.frontier = frontier;
    if (expressions.stream().anyMatch(Calls::in)) {
      frontier.saveFileExpressions();
    }
    // What every row needs comes first, so that a guarded use of the same call can share it.
    expressions.forEach(this::scheduleUnguarded);
  }

  Expression rewrite(Expression expression) {
    return rewrite(expression, ALWAYS);
  }

  /** Rewrites an expression that matters only for rows which pass some deterministic tests. */
  Expression rewriteAfter(List<Expression> tests, Expression expression) {
    Expression gate = ALWAYS;
    for (Expression test : tests) {
      gate = and(gate, Guards.isTrue(column(test, gate)));
    }
    return rewrite(expression, gate);
  }

  private void scheduleUnguarded(Expression expression) {
    if (expression instanceof TensorCall && expression.deterministic()) {
      rewrite(expression);
    } else if (!(expression instanceof TensorCall)) {
      Scala.list(expression.children()).stream()
          .limit(Guards.unguardedChildren(expression))
          .forEach(this::scheduleUnguarded);
    }
  }

  private Expression rewrite(Expression expression, Expression gate) {
    if (expression instanceof TensorCall || Guards.readsCurrentFile(expression)) {
      Optional<Attribute> known = find(expression, gate);
      if (known.isPresent()) {
        return known.get();
      }
    }
    if (expression instanceof TensorCall call
        && !gate.equals(UNKNOWN)
        && frontier.canCompute(call)) {
      return scheduleRest(call, gate);
    }
    if ((expression instanceof And || expression instanceof Or)
        && expression.children().head().getClass() == expression.getClass()
        && Calls.in(expression.children().last())
        && !gate.equals(UNKNOWN)
        && frontier.canCompute(expression)) {
      return rewrite(groupedRight(expression), gate);
    }
    List<Expression> children = new ArrayList<>(Scala.list(expression.children()));
    if (expression instanceof AggregateExpression && children.size() == 2) {
      rewriteFiltered(children, gate);
    } else if (Guards.isConditional(expression)) {
      rewriteBranches(expression, children, gate);
    } else {
      int unguarded = Guards.unguardedChildren(expression);
      for (int index = 0; index < children.size(); index++) {
        children.set(index, rewrite(children.get(index), index < unguarded ? gate : UNKNOWN));
      }
    }
    return expression.withNewChildren(Scala.seq(children));
  }

  /** A column that has the value for all rows, or for those of this gate or of one around it. */
  private Optional<Attribute> find(Expression value, Expression gate) {
    Optional<Attribute> wider =
        gate instanceof And narrowed ? find(value, narrowed.left()) : frontier.find(value);
    return wider.or(() -> frontier.find(under(gate, value)));
  }

  /** Makes {@code (a AND b) AND c} into {@code a AND (b AND c)}, where c's gate lies inside b's. */
  private static Expression groupedRight(Expression outer) {
    Expression inner = outer.children().head();
    Expression rest =
        outer.withNewChildren(Scala.seq(List.of(inner.children().last(), outer.children().last())));
    return inner.withNewChildren(Scala.seq(List.of(inner.children().head(), rest)));
  }

  /** An aggregate function, and then its filter. */
  private void rewriteFiltered(List<Expression> children, Expression gate) {
    Expression filter = rewrite(children.get(1), gate);
    boolean gates = Calls.in(children.get(0)) && canTest(filter, gate);
    children.set(1, gates ? column(filter, gate) : filter);
    children.set(
        0, rewrite(children.get(0), gates ? and(gate, Guards.isTrue(children.get(1))) : UNKNOWN));
  }

  private void rewriteBranches(Expression parent, List<Expression> children, Expression gate) {
    int lastCall = children.size() - 1;
    while (lastCall >= 0 && !Calls.in(children.get(lastCall))) {
      lastCall--;
    }
    Expression taken = gate;
    Expression undecided = gate;
    for (int index = 0; index < children.size(); index++) {
      boolean isBranch = Guards.isBranch(parent, index);
      Expression child = rewrite(children.get(index), isBranch ? taken : undecided);
      if (!isBranch && index < lastCall && canTest(child, undecided)) {
        child = column(child, undecided);
        taken = and(undecided, Guards.decides(parent, child));
        undecided = and(undecided, new Not(Guards.decides(parent, child)));
      } else if (!isBranch) {
        taken = UNKNOWN;
        undecided = UNKNOWN;
      }
      children.set(index, child);
    }
  }

  private boolean canTest(Expression test, Expression gate) {
    return !gate.equals(UNKNOWN) && frontier.canCompute(test);
  }

  /** Scores only the rows that no earlier gate has let through to the same call. */
  private Attribute scheduleRest(TensorCall call, Expression gate) {
    List<Expression> parts = new ArrayList<>();
    Expression rest = gate;
    for (Expression earlier : frontier.gatesOf(call)) {
      Optional<Attribute> passed = frontier.find(under(earlier, ALWAYS));
      if (passed.isPresent()) {
        parts.add(frontier.find(under(earlier, call)).orElseThrow());
        rest = and(rest, new IsNull(passed.get()));
      }
    }
    if (parts.isEmpty() || parts.size() >= MAX_SHARING_GATES) {
      return schedule(call, gate);
    }
    parts.add(schedule(call, rest));
    return frontier.column(new Coalesce(Scala.seq(parts)), under(gate, call));
  }

  private Attribute schedule(TensorCall call, Expression gate) {
    TensorCall fused =
        Fusion.fuse(
            call, inner -> !frontier.calls.isShared(inner) && frontier.find(inner).isEmpty());
    List<Expression> columns = new ArrayList<>();
    for (Expression argument : fused.arguments()) {
      columns.add(column(rewrite(argument, gate), gate));
    }
    if (!gate.equals(ALWAYS)) {
      // A row with a null in any of a call's columns is not scored, and so not in this extra one.
      columns.add(frontier.column(under(gate, ALWAYS)));
    }
    return frontier.score(fused.withChildren(columns), under(gate, call));
  }

  private Attribute column(Expression value, Expression gate) {
    return frontier.column(value instanceof Attribute ? value : under(gate, value));
  }

  private static Expression and(Expression gate, Expression test) {
    return gate.equals(ALWAYS) ? test : new And(gate, test);
  }
}
