package dev.rowmajor.spark.plan;

import dev.rowmajor.spark.shim.Catalyst;
import dev.rowmajor.spark.shim.Scala;
import dev.rowmajor.spark.tree.Trees;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.BaseEvalPython;
import org.apache.spark.sql.catalyst.plans.logical.EventTimeWatermark;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Offset;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.catalyst.plans.logical.Sample;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.plans.logical.WindowGroupLimit;

/** Rebuilds a plan with each call that can be batched in a projection under its operator. */
final class Extraction {
  /** These evaluate their expressions for each input row, and pass its columns through. */
  private static final List<Class<?>> TRANSPARENT =
      List.of(
          Sort.class,
          Window.class,
          WindowGroupLimit.class,
          RepartitionOperation.class,
          RebalancePartitions.class,
          LocalLimit.class,
          GlobalLimit.class,
          Offset.class,
          Sample.class,
          EventTimeWatermark.class,
          BaseEvalPython.class);

  private final Calls calls;

  Extraction(Calls calls) {
    this.calls = calls;
  }

  /** The plan rebuilt, with its own columns and no others. */
  LogicalPlan exactly(LogicalPlan plan) {
    return Trees.select(Scala.list(plan.output()), visit(plan, Set.of()).finish());
  }

  private Frontier visit(LogicalPlan node, Set<Expression> filesAbove) {
    // Batches read ahead, which moves the current file on. Its name can be saved beforehand, but
    // only these operators are known to carry it up as they would have carried the file.
    boolean narrow = node instanceof Project || node instanceof Filter || node instanceof Generate;
    if (!Calls.in(node) || (!narrow && !filesAbove.isEmpty())) {
      return new Frontier(calls, node, filesAbove);
    }
    Set<Expression> files = new LinkedHashSet<>(filesAbove);
    Trees.expressions(node).filter(Guards::readsCurrentFile).forEach(files::add);
    boolean transparent = narrow || Trees.isAny(node, TRANSPARENT);
    if (transparent) {
      Frontier frontier = visit(node.children().head(), files);
      add(frontier, node);
      return frontier;
    } else if (node instanceof Aggregate aggregate
        && aggregate.child() instanceof Expand expand
        && files.isEmpty()
        && Trees.expressions(expand).noneMatch(Guards::readsCurrentFile)) {
      return Aggregates.rebuild(aggregate, expand, visit(expand.child(), files));
    } else if (node instanceof Aggregate aggregate) {
      return Aggregates.rebuild(aggregate, visit(aggregate.child(), files));
    } else if (node instanceof Expand) {
      Frontier frontier = visit(node.children().head(), files);
      add(frontier, node);
      return new Frontier(calls, frontier.finish(), Set.of());
    } else if (!files.isEmpty()) {
      return new Frontier(calls, node, Set.of());
    } else if (node instanceof Join join
        && !(join.left().isStreaming() && join.right().isStreaming())) {
      // A join of two streams keeps its inputs' columns in its checkpoint, so they must not change.
      return Joins.rebuild(join, visit(join.left(), Set.of()), visit(join.right(), Set.of()));
    }
    return new Frontier(calls, node.mapChildren(this::exactly), Set.of());
  }

  /** Puts an operator with one input on top of a frontier. */
  static void add(Frontier frontier, LogicalPlan node) {
    if (node instanceof Filter filter) {
      for (Expression term : Predicates.inOrder(filter)) {
        frontier.push(
            new Filter(new Hoister(frontier, List.of(term)).rewrite(term), filter.child()));
      }
      return;
    }
    Hoister hoister = new Hoister(frontier, Scala.list(node.expressions()));
    LogicalPlan rewritten = node.mapExpressions(hoister::rewrite);
    if (node instanceof Project original && rewritten instanceof Project project) {
      frontier.project(Scala.list(original.projectList()), Scala.list(project.projectList()));
    } else if (rewritten instanceof Generate generate) {
      // It drops columns by their positions, which may have moved. Pruning finds them again.
      frontier.push(Catalyst.replace(generate, /* field= */ 1, Scala.seq(List.of())));
    } else {
      frontier.push(rewritten);
    }
  }
}
