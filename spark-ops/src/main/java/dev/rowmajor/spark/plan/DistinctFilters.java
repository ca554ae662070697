package dev.rowmajor.spark.plan;

import dev.rowmajor.spark.shim.Catalyst;
import dev.rowmajor.spark.shim.Scala;
import dev.rowmajor.spark.tree.Trees;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * For {@code DISTINCT} aggregates, Spark copies each row with every function's arguments, and only
 * then applies the functions' {@code FILTER}s. This puts the filters back in front of the calls.
 */
final class DistinctFilters {
  /** The column that tells Spark's copies of a row apart. Grouping sets use another name. */
  private static final String COPY_ID = "gid";

  private final Aggregate outer;
  private final Aggregate inner;
  private final List<Attribute> columns;

  private DistinctFilters(Aggregate outer, Aggregate inner) {
    this.outer = outer;
    this.inner = inner;
    this.columns = Scala.list(inner.child().output());
  }

  static LogicalPlan restore(LogicalPlan node) {
    if (!(node instanceof Aggregate outer
        && outer.child() instanceof Aggregate inner
        && inner.child() instanceof Expand expand
        && expand.output().exists(column -> column.name().equals(COPY_ID)))) {
      return node;
    }
    DistinctFilters filters = new DistinctFilters(outer, inner);
    var copies =
        Scala.list(expand.projections()).stream()
            .map(copy -> Scala.<Expression>seq(filters.guard(Scala.list(copy))))
            .toList();
    return Trees.withChild(
        outer,
        Trees.withChild(
            inner, Catalyst.<LogicalPlan>replace(expand, /* field= */ 0, Scala.seq(copies))));
  }

  private List<Expression> guard(List<Expression> copy) {
    Map<ExprId, Expression> values = new HashMap<>();
    columns.forEach(column -> values.put(column.exprId(), copy.get(values.size())));
    // A distinct function's filter is a column, which reaches it as each group's maximum.
    for (NamedExpression result : Scala.list(inner.aggregateExpressions())) {
      if (result instanceof Alias alias
          && alias.child() instanceof AggregateExpression aggregate
          && aggregate.aggregateFunction() instanceof Max max) {
        values.put(alias.exprId(), Trees.substitute(max.child(), values));
      }
    }
    return IntStream.range(0, copy.size())
        .mapToObj(index -> guard(columns.get(index), copy.get(index), values))
        .toList();
  }

  private Expression guard(Attribute column, Expression value, Map<ExprId, Expression> values) {
    if (!Calls.in(value) || AttributeSet.apply(outer.groupingExpressions()).contains(column)) {
      return value;
    }
    List<Expression> filters =
        Stream.concat(Trees.expressions(inner), Trees.expressions(outer))
            .filter(
                user -> user instanceof AggregateExpression && user.references().contains(column))
            .map(user -> ((AggregateExpression) user).filter())
            .map(
                filter ->
                    filter.isEmpty()
                        ? Literal.TrueLiteral()
                        : Trees.substitute(filter.get(), values))
            .toList();
    boolean unguarded = filters.stream().anyMatch(Expression::foldable);
    Expression needed = filters.stream().reduce(Or::new).orElse(Literal.TrueLiteral());
    return unguarded || (value instanceof If done && done.predicate().semanticEquals(needed))
        ? value
        : Guards.under(needed, value);
  }
}
