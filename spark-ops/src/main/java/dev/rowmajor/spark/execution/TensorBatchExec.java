package dev.rowmajor.spark.execution;

import dev.rowmajor.spark.executor.Metrics;
import dev.rowmajor.spark.executor.Placement;
import dev.rowmajor.spark.executor.Settings;
import dev.rowmajor.spark.executor.Window;
import dev.rowmajor.spark.expression.TensorCall;
import dev.rowmajor.spark.shim.Catalyst;
import dev.rowmajor.spark.shim.Scala;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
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
import scala.Function1;
import scala.reflect.ClassTag$;

/**
 * Scores calls in batches. Its output is some of its child's columns and then each call's result,
 * in the child's row order. It takes and gives column batches exactly when its child gives them.
 */
public final class TensorBatchExec extends SparkPlan {
  private final scala.collection.immutable.List<TensorCall> calls;
  private final scala.collection.immutable.List<Attribute> output;
  private final SparkPlan child;
  private @Nullable Metrics counters;

  /** The calls' arguments are attributes of the child, and their results end the output. */
  public TensorBatchExec(
      scala.collection.immutable.List<TensorCall> calls,
      scala.collection.immutable.List<Attribute> output,
      SparkPlan child) {
    this.calls = calls;
    this.output = output;
    this.child = child;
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
      work.add(new Window.Work(call.routine(), Catalyst.bind(call.arguments(), child)));
    }
    List<Attribute> kept = Scala.list(output).subList(0, output.size() - calls.size());
    return new Assignment(
        work,
        Catalyst.bind(kept, child),
        setting(Placement::fromSettings),
        setting(Settings.BAD_ROWS::get),
        counters());
  }

  /** Reads from this plan's own session, which is not the active one under {@code toRdd}. */
  private <T> T setting(Supplier<T> reader) {
    return Catalyst.inSession(session(), reader);
  }

  private interface PartitionMapper<T>
      extends Function<scala.collection.Iterator<T>, Iterator<T>>, Serializable {}

  private <T> RDD<T> map(RDD<T> input, Class<T> type, PartitionMapper<T> mapper) {
    RDD<T> scored =
        input.mapPartitionsInternal(
            (Function1<scala.collection.Iterator<T>, scala.collection.Iterator<T>> & Serializable)
                partition -> Scala.iterator(mapper.apply(partition)),
            true,
            ClassTag$.MODULE$.apply(type));
    return setting(Placement::fromSettings).isBitStable(sparkContext())
        ? scored
        : new IndeterminateRdd<>(scored);
  }

  @Override
  public scala.collection.immutable.List<SparkPlan> children() {
    return Scala.seq(List.of(child));
  }

  // Each Scala version overrides one of these two.
  @SuppressWarnings("MissingOverride")
  public SparkPlan withNewChildrenInternal(scala.collection.IndexedSeq<SparkPlan> nodes) {
    return new TensorBatchExec(calls, output, nodes.head());
  }

  @SuppressWarnings("MissingOverride")
  public SparkPlan withNewChildrenInternal(scala.collection.immutable.IndexedSeq<SparkPlan> nodes) {
    return new TensorBatchExec(calls, output, nodes.head());
  }

  private List<Object> fields() {
    return List.of(calls, output, child);
  }

  @Override
  public int productArity() {
    return fields().size();
  }

  @Override
  public Object productElement(int index) {
    return fields().get(index);
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof TensorBatchExec;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TensorBatchExec that && fields().equals(that.fields());
  }

  @Override
  public int hashCode() {
    return fields().hashCode();
  }
}
