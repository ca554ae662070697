package dev.rowmajor.spark.execution;

import dev.rowmajor.spark.shim.Scala;
import dev.rowmajor.spark.tree.Trees;
import java.util.List;
import java.util.Map;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** A filter and then a projection, which unlike Spark's own keep a scan's column batches. */
public final class SelectRowsExec extends UnaryExec {
  private final scala.collection.immutable.List<Expression> terms;
  private final scala.collection.immutable.List<NamedExpression> columns;
  private @Nullable SQLMetric outputRows;

  public SelectRowsExec(
      scala.collection.immutable.List<Expression> terms,
      scala.collection.immutable.List<NamedExpression> columns,
      SparkPlan child) {
    super(child);
    this.terms = terms;
    this.columns = columns;
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return Scala.map(Map.of("numOutputRows", outputRows()));
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return Scala.seq(Scala.list(columns).stream().map(NamedExpression::toAttribute).toList());
  }

  @Override
  public Partitioning outputPartitioning() {
    return new ProjectExec(columns, child).outputPartitioning();
  }

  @Override
  public scala.collection.immutable.List<SortOrder> outputOrdering() {
    return Scala.seq(Scala.list(new ProjectExec(columns, child).outputOrdering()));
  }

  @Override
  public boolean supportsColumnar() {
    return true;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    throw new IllegalStateException("it gives only column batches");
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    List<Expression> tests = Trees.bindAll(Scala.list(terms), child);
    List<Expression> values =
        Trees.bindAll(
            Scala.list(columns).stream()
                .map(column -> column instanceof Alias alias ? alias.child() : (Expression) column)
                .toList(),
            child);
    SQLMetric counter = outputRows();
    return mapPartitions(
        child.executeColumnar(),
        ColumnarBatch.class,
        batches -> new SelectedBatches(batches, tests, values, counter));
  }

  @Override
  List<Object> fields() {
    return List.of(terms, columns, child);
  }

  @Override
  SparkPlan withChild(SparkPlan other) {
    return new SelectRowsExec(terms, columns, other);
  }

  private synchronized SQLMetric outputRows() {
    if (outputRows == null) {
      outputRows = SQLMetrics.createMetric(sparkContext(), "number of output rows");
    }
    return outputRows;
  }
}
