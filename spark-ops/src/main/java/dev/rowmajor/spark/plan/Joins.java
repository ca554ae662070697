package dev.rowmajor.spark.plan;

import dev.rowmajor.spark.expression.TensorCall;
import dev.rowmajor.spark.shim.Catalyst;
import dev.rowmajor.spark.shim.Scala;
import dev.rowmajor.spark.tree.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftExistence$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.Option;

/**
 * Batches the calls of a join's condition that read one side, on that side. Like Spark, it takes
 * keys and one-sided terms to be testable on any row of their side, whether it finds a match or
 * not.
 */
final class Joins {
  private Joins() {}

  static Frontier rebuild(Join join, Frontier left, Frontier right) {
    List<Expression> terms =
        join.condition().isEmpty() ? List.of() : Trees.conjuncts(join.condition().get());
    List<Expression> kept = new ArrayList<>();
    List<Expression> lifted = new ArrayList<>();
    boolean afterMatch = false;
    for (Expression term : terms) {
      boolean twoSided = !left.canCompute(term) && !right.canCompute(term);
      boolean isKey = isKey(term, left, right) || isKey(term, right, left);
      if (!twoSided || isKey || !afterMatch || (lifted.isEmpty() && !Calls.in(term))) {
        kept.add(hoist(right, kept, hoist(left, kept, term)));
      } else if (join.joinType() instanceof InnerLike) {
        // The terms before it are its guard, so it is batched on the pairs that they let through.
        lifted.add(term);
      } else {
        kept.add(term);
      }
      afterMatch |= twoSided;
    }
    LogicalPlan rebuilt =
        Catalyst.replace(
                join, /* field= */ 3, Option.apply(kept.stream().reduce(And::new).orElse(null)))
            .withNewChildren(Scala.seq(List.of(left.finish(), right.finish())));

    // A side that the join may fill with nulls cannot vouch for its results above it.
    JoinType type = join.joinType();
    Frontier joined = new Frontier(left.calls, rebuilt, Set.of());
    if (type instanceof InnerLike
        || type.equals(LeftOuter$.MODULE$)
        || LeftExistence$.MODULE$.unapply(type).isDefined()) {
      joined.inherit(left);
    }
    if (type instanceof InnerLike || type.equals(RightOuter$.MODULE$)) {
      joined.inherit(right);
    }
    lifted.stream()
        .reduce(And::new)
        .ifPresent(all -> Extraction.add(joined, new Filter(all, rebuilt)));
    return joined;
  }

  private static boolean isKey(Expression term, Frontier first, Frontier second) {
    return (term instanceof EqualTo || term instanceof EqualNullSafe)
        && first.canCompute(term.children().head())
        && second.canCompute(term.children().last());
  }

  private static Expression hoist(Frontier side, List<Expression> earlier, Expression term) {
    if (!term.exists(part -> part instanceof TensorCall && side.canCompute(part))) {
      return term;
    }
    return new Hoister(side, List.of())
        .rewriteAfter(earlier.stream().filter(side::canCompute).toList(), term);
  }
}
