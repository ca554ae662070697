package dev.rowmajor.spark.plan;

import dev.rowmajor.spark.executor.Settings;
import dev.rowmajor.spark.expression.Fusion;
import dev.rowmajor.spark.expression.TensorCall;
import dev.rowmajor.spark.shim.Scala;
import dev.rowmajor.spark.tree.Trees;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.optimizer.ColumnPruning$;
import org.apache.spark.sql.catalyst.optimizer.RemoveNoopOperators$;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Subquery;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Moves calls into {@link TensorBatch} nodes. {@link Extraction} first gives them projections of
 * their own, which Spark's column pruning can see through, and those then become the nodes.
 */
final class BatchCalls extends Rule<LogicalPlan> {
  private static final int MAX_PRUNING_PASSES = 10;

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    // A correlated subquery becomes a join, and comes here again as part of the outer plan.
    boolean premature = plan instanceof Subquery subquery && subquery.correlated();
    if (premature || !Calls.in(plan)) {
      return plan;
    }
    LogicalPlan guarded =
        Trees.mapUp(Trees.mapUp(plan, CommonExpressions::inline), DistinctFilters::restore);
    LogicalPlan keyed = Trees.mapUp(guarded, SortKeys::precompute);
    return Settings.BATCHING.get() ? batchAll(keyed) : fuse(keyed, /* absorbCalls= */ false);
  }

  private static LogicalPlan batchAll(LogicalPlan plan) {
    Calls calls = new Calls(plan);
    LogicalPlan extracted =
        new Extraction(calls).exactly(Trees.mapUp(plan, BatchCalls::limitFirst));
    LogicalPlan batched =
        calls.anyScheduled() ? Trees.mapUp(prune(extracted), node -> batch(node, calls)) : plan;
    return fuse(batched, /* absorbCalls= */ true);
  }

  /** Applies a limit before the calls above it, since a batch would score rows beyond it. */
  private static LogicalPlan limitFirst(LogicalPlan plan) {
    if (!(plan instanceof GlobalLimit global
        && global.child() instanceof LocalLimit local
        && local.child() instanceof Project project
        && Calls.at(project))) {
      return plan;
    }
    LogicalPlan limited = Trees.withChild(local, project.child());
    // Spark finds the first rows without a full sort only if nothing parts the two.
    return project.child() instanceof Sort
        ? Trees.withChild(project, Trees.withChild(global, limited))
        : Trees.withChild(global, Trees.withChild(local, Trees.withChild(project, limited)));
  }

  private static LogicalPlan prune(LogicalPlan plan) {
    LogicalPlan current = plan;
    for (int pass = 0; pass < MAX_PRUNING_PASSES; pass++) {
      LogicalPlan pruned =
          RemoveNoopOperators$.MODULE$.apply(ColumnPruning$.MODULE$.apply(current));
      if (pruned.fastEquals(current)) {
        break;
      }
      current = pruned;
    }
    return current;
  }

  private static LogicalPlan batch(LogicalPlan node, Calls calls) {
    if (!(node instanceof Project project)) {
      return node;
    }
    List<TensorCall> scheduled =
        Scala.list(project.projectList()).stream()
            .filter(column -> column instanceof Alias && calls.isScheduled(column.exprId()))
            .map(column -> (TensorCall) ((Alias) column).child())
            .toList();
    if (scheduled.isEmpty()) {
      return node;
    }
    // The projection that this may add is what keeps other columns out of the scan.
    List<Attribute> read =
        Scala.list(project.child().output()).stream()
            .filter(project.references()::contains)
            .toList();
    return new TensorBatch(
        Scala.seq(scheduled),
        Scala.seq(Scala.list(project.output())),
        Trees.select(read, project.child()));
  }

  /** A call that runs a row at a time gains from fusion too, and sheds its literals from tasks. */
  private static LogicalPlan fuse(LogicalPlan plan, boolean absorbCalls) {
    return Trees.mapUp(
        plan,
        node ->
            node instanceof TensorBatch
                ? node
                : node.mapExpressions(root -> fuse(root, absorbCalls)));
  }

  private static Expression fuse(Expression expression, boolean absorbCalls) {
    if (!Calls.in(expression)) {
      return expression;
    }
    Expression fused =
        expression instanceof TensorCall call
            ? Fusion.fuse(call, inner -> absorbCalls)
            : expression;
    return fused.mapChildren(child -> fuse(child, absorbCalls));
  }
}
