package dev.rowmajor.spark.execution;

import dev.rowmajor.spark.executor.Metrics;
import dev.rowmajor.spark.executor.Placement;
import dev.rowmajor.spark.executor.Settings;
import dev.rowmajor.spark.executor.Window;
import dev.rowmajor.spark.expression.TensorCall;
import dev.rowmajor.spark.shim.Catalyst;
import dev.rowmajor.spark.shim.Scala;
import dev.rowmajor.spark.tree.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * Scores calls in batches. Its output is some of its child's columns and then each call's result,
 * in the child's row order. It takes and gives column batches exactly when its child gives them.
 */
public final class TensorBatchExec extends UnaryExec {
  private final scala.collection.immutable.List<TensorCall> calls;
  private final scala.collection.immutable.List<Attribute> output;

  private @Nullable Metrics counters;

  /** The calls' arguments are attributes of the child, and their results end the output. */
  public TensorBatchExec(
      scala.collection.immutable.List<TensorCall> calls,
      scala.collection.immutable.List<Attribute> output,
      SparkPlan child) {
    super(child);
    this.calls = calls;
    this.output = output;
  }

  public List<TensorCall> calls() {
    return Scala.list(calls);
  }

  /** What this operator's tasks have reported. */
  public synchronized Metrics counters() {
    if (counters == null) {
      counters = new Metrics(sparkContext());
    }
    return counters;
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return Scala.map(counters().byName());
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return output;
  }

  @Override
  public AttributeSet producedAttributes() {
    return AttributeSet.apply(
        Scala.<Expression>seq(
            Scala.list(output).subList(output.size() - calls.size(), output.size())));
  }

  @Override
  public Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  @Override
  public scala.collection.immutable.List<SortOrder> outputOrdering() {
    return Scala.seq(Scala.list(child.outputOrdering()));
  }

  @Override
  public boolean supportsColumnar() {
    return child.supportsColumnar();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    Assignment assignment = assignment();
    return map(child.execute(), InternalRow.class, rows -> new ScoredRows(rows, assignment));
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    Assignment assignment = assignment();
    return map(
        child.executeColumnar(),
        ColumnarBatch.class,
        batches -> new ScoredBatches(batches, assignment));
  }

  private Assignment assignment() {
    Placement.releaseGpusOnStop(sparkContext());
    List<Window.Work> work = new ArrayList<>();
    for (TensorCall call : Scala.list(calls)) {
      call.routine().broadcast();
      work.add(new Window.Work(call.routine(), Trees.bind(call.arguments(), child)));
    }
    List<Attribute> kept = Scala.list(output).subList(0, output.size() - calls.size());
    return new Assignment(
        work,
        Trees.bind(kept, child),
        setting(Placement::fromSettings),
        setting(Settings.BAD_ROWS::get),
        counters());
  }

  /** Reads from this plan's own session, which is not the active one under {@code toRdd}. */
  private <T> T setting(Supplier<T> reader) {
    return Catalyst.inSession(session(), reader);
  }

  private <T> RDD<T> map(RDD<T> input, Class<T> type, PartitionMapper<T> mapper) {
    RDD<T> scored = mapPartitions(input, type, mapper);
    return setting(Placement::fromSettings).isBitStable(sparkContext())
        ? scored
        : new IndeterminateRdd<>(scored);
  }

  @Override
  List<Object> fields() {
    return List.of(calls, output, child);
  }

  @Override
  SparkPlan withChild(SparkPlan other) {
    return new TensorBatchExec(calls, output, other);
  }
}
