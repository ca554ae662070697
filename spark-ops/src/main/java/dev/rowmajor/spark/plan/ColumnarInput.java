package dev.rowmajor.spark.plan;

import dev.rowmajor.spark.column.ColumnBuffer;
import dev.rowmajor.spark.execution.SelectRowsExec;
import dev.rowmajor.spark.parquet.TensorScan;
import dev.rowmajor.spark.shim.Scala;
import dev.rowmajor.spark.tree.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetArrayItem;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Size;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.FileSourceStrategy;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.types.AtomicType;

/** Plans a filtered and projected Parquet table so that its column batches reach a batch node. */
final class ColumnarInput {
  private static final Set<Class<?>> READERS_OF_VIEWS =
      Set.of(
          Alias.class,
          IsNull.class,
          IsNotNull.class,
          Size.class,
          GetArrayItem.class,
          GetStructField.class);

  private ColumnarInput() {}

  static Optional<SparkPlan> of(TensorBatch node) {
    LogicalPlan leaf = Trees.source(node.child());
    // A table format that builds on Parquet may have a strategy of its own.
    if (!(leaf instanceof LogicalRelation table
        && table.relation() instanceof HadoopFsRelation relation
        && relation.fileFormat().getClass() == ParquetFileFormat.class)) {
      return Optional.empty();
    }
    AttributeSet arguments = AttributeSet.apply(Scala.<Expression>seq(Scala.list(node.calls())));
    return plan(node.child(), arguments);
  }

  private static Optional<SparkPlan> plan(LogicalPlan input, AttributeSet feeding) {
    List<SparkPlan> planned = Scala.list(FileSourceStrategy.apply(input));
    if (planned.isEmpty()) {
      // Spark plans only those projections with their scan that it can merge into one.
      return input instanceof Project project
          ? plan(project.child(), feeding)
              .flatMap(below -> select(List.of(), Scala.list(project.projectList()), below))
          : Optional.empty();
    }
    SparkPlan below = planned.get(0);
    List<NamedExpression> columns = new ArrayList<>(Scala.list(below.output()));
    if (below instanceof ProjectExec project) {
      columns = Scala.list(project.projectList());
      below = project.child();
    }
    List<Expression> terms = new ArrayList<>();
    for (; below instanceof FilterExec filter; below = filter.child()) {
      terms.add(0, filter.condition());
    }
    return below instanceof FileSourceScanExec scan && scan.supportsColumnar()
        ? select(terms, columns, TensorScan.apply(scan, feeding))
        : Optional.empty();
  }

  private static Optional<SparkPlan> select(
      List<Expression> terms, List<NamedExpression> columns, SparkPlan input) {
    if (terms.isEmpty() && columns.equals(Scala.list(input.output()))) {
      return Optional.of(input);
    }
    // Written value by value, a computed array would cost more than it does in a row.
    boolean cheap =
        columns.stream()
            .filter(
                column -> column instanceof Alias alias && !(alias.child() instanceof Attribute))
            .map(column -> ((Alias) column).dataType())
            .allMatch(
                type -> type instanceof AtomicType && ColumnBuffer.of(List.of(type)).isPresent());
    boolean safe =
        Stream.concat(terms.stream(), columns.stream().map(Expression.class::cast))
            .flatMap(Trees::tree)
            .allMatch(ColumnarInput::takesViews);
    return cheap && safe
        ? Optional.of(new SelectRowsExec(Scala.seq(terms), Scala.seq(columns), input))
        : Optional.empty();
  }

  /**
   * Whether an expression is right on a column batch's arrays, maps and structs. Their {@code get}
   * gives a stale number for a null, and many expressions, such as all with lambdas, rely on it.
   */
  private static boolean takesViews(Expression expression) {
    return READERS_OF_VIEWS.contains(expression.getClass())
        || Scala.list(expression.children()).stream()
            .allMatch(
                child -> child.dataType() instanceof AtomicType || child.references().isEmpty());
  }
}
