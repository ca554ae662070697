package dev.rowmajor.spark.execution;

import dev.rowmajor.spark.column.ColumnBuffer;
import dev.rowmajor.spark.column.SliceVector;
import dev.rowmajor.spark.shim.Scala;
import dev.rowmajor.spark.tree.Trees;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Predicate$;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * Filters and projects a partition of column batches. A column that is not computed is not copied.
 */
final class SelectedBatches implements Iterator<ColumnarBatch> {
  private final scala.collection.Iterator<ColumnarBatch> input;
  private final List<Expression> columns;
  private final SQLMetric outputRows;
  private final @Nullable BasePredicate condition;
  private final UnsafeProjection computation;
  private final ColumnBuffer computed;
  private final boolean computes;
  private int[] kept = {};

  /** The expressions are bound to the input's columns. */
  SelectedBatches(
      scala.collection.Iterator<ColumnarBatch> input,
      List<Expression> terms,
      List<Expression> columns,
      SQLMetric outputRows) {
    this.input = input;
    this.columns = columns;
    this.outputRows = outputRows;
    condition = terms.isEmpty() ? null : predicate(terms);
    List<Expression> formulas =
        columns.stream().filter(column -> !(column instanceof BoundReference)).toList();
    computes = !formulas.isEmpty();
    computation = UnsafeProjection.create(Scala.seq(formulas));
    computed = ColumnBuffer.of(formulas.stream().map(Expression::dataType).toList()).orElseThrow();
    computation.initialize(TaskContext.getPartitionId());
    if (condition != null) {
      condition.initialize(TaskContext.getPartitionId());
    }
  }

  /** Evaluates the terms as Spark's generated filter does, so that the same rows are guarded. */
  private static BasePredicate predicate(List<Expression> terms) {
    Expression all =
        terms.stream().flatMap(SelectedBatches::nullChecksFirst).reduce(And::new).orElseThrow();
    // Outside a branch, what occurs twice would be evaluated ahead of the term that guards it.
    return Predicate$.MODULE$.create(new If(Literal.TrueLiteral(), all, Literal.FalseLiteral()));
  }

  private static Stream<Expression> nullChecksFirst(Expression condition) {
    return !condition.deterministic()
        ? Stream.of(condition)
        : Trees.conjuncts(condition).stream()
            .sorted(
                Comparator.comparing(
                    term ->
                        !(term instanceof IsNotNull check
                            && check.child() instanceof BoundReference)));
  }

  @Override
  public boolean hasNext() {
    return input.hasNext();
  }

  @Override
  public ColumnarBatch next() {
    ColumnarBatch batch = input.next();
    int rows = batch.numRows();
    if (kept.length < rows) {
      kept = new int[rows];
    }
    computed.clear();
    int count = 0;
    for (int index = 0; index < rows; index++) {
      InternalRow row = batch.getRow(index);
      if (condition == null || condition.eval(row)) {
        kept[count++] = index;
        if (computes) {
          computed.add(computation.apply(row));
        }
      }
    }
    outputRows.add(count);
    Iterator<ColumnVector> results = List.of(computed.vectors()).iterator();
    ColumnVector[] vectors = new ColumnVector[columns.size()];
    for (int index = 0; index < vectors.length; index++) {
      if (columns.get(index) instanceof BoundReference column) {
        ColumnVector all = batch.column(column.ordinal());
        vectors[index] = count == rows ? all : new SliceVector(all, kept, count);
      } else {
        vectors[index] = results.next();
      }
    }
    return new ColumnarBatch(vectors, count);
  }
}
