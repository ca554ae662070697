package dev.rowmajor.spark.plan;

import dev.rowmajor.spark.shim.Scala;
import dev.rowmajor.spark.tree.Trees;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.DynamicPruning;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.expressions.Size;
import org.apache.spark.sql.catalyst.expressions.StringPredicate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;

/** Tells which of a filter's terms may be tested before those that were written ahead of them. */
final class Predicates {
  /** These cover all that Spark can push into a file's reader. */
  private static final List<Class<?>> HARMLESS =
      List.of(
          Attribute.class,
          Literal.class,
          ScalarSubquery.class,
          GetStructField.class,
          BinaryComparison.class,
          StringPredicate.class,
          In.class,
          InSet.class,
          IsNull.class,
          IsNotNull.class,
          And.class,
          Or.class,
          Not.class,
          Size.class,
          DynamicPruning.class);

  private Predicates() {}

  /** A filter's condition in parts, so that each call sees only the rows that passed so far. */
  static List<Expression> inOrder(Filter filter) {
    if (!Calls.in(filter.condition())) {
      return List.of(filter.condition());
    }
    LogicalPlan source = Trees.source(filter.child());
    List<Expression> plain = new ArrayList<>();
    List<Expression> ordered = new ArrayList<>();
    boolean movable = true;
    for (Expression term : Trees.conjuncts(filter.condition())) {
      movable &= term.deterministic();
      boolean unguarded = ordered.isEmpty() || cannotFail(term) || prunesPartitions(source, term);
      (movable && !Calls.in(term) && unguarded ? plain : ordered).add(term);
    }
    // Terms without calls go first, where they save work and can reach the scan.
    plain.stream().reduce(And::new).ifPresent(all -> ordered.add(0, all));
    return ordered;
  }

  /** Whether a term cannot throw on any row, so that no earlier term can be its guard. */
  private static boolean cannotFail(Expression term) {
    return Trees.tree(term)
        .allMatch(
            node ->
                node instanceof Cast cast
                    ? Cast.canUpCast(cast.child().dataType(), cast.dataType())
                    : Trees.isAny(node, HARMLESS));
  }

  /**
   * Whether a term reads only a table's partition columns, so that Spark tests it on directories.
   */
  static boolean prunesPartitions(LogicalPlan source, Expression term) {
    if (!(source instanceof LogicalRelation table
        && table.relation() instanceof HadoopFsRelation relation)) {
      return false;
    }
    List<String> names = List.of(relation.partitionSchema().fieldNames());
    return Scala.list(term.references().toSeq()).stream()
        .allMatch(column -> table.outputSet().contains(column) && names.contains(column.name()));
  }
}
