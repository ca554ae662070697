package dev.rowmajor.spark.plan;

import dev.rowmajor.spark.expression.TensorCall;
import dev.rowmajor.spark.shim.Catalyst;
import dev.rowmajor.spark.shim.Scala;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;

/** Batches the calls under an aggregate's functions below it, and those over its results above. */
final class Aggregates {
  private Aggregates() {}

  static Frontier rebuild(Aggregate aggregate, Frontier input) {
    List<Expression> keys = Scala.list(aggregate.groupingExpressions());
    boolean hasCallOver =
        Scala.list(aggregate.expressions()).stream().anyMatch(Aggregates::hasCallOutsideFunctions);
    Map<Expression, NamedExpression> parts = new LinkedHashMap<>();
    List<NamedExpression> over = new ArrayList<>();
    if (hasCallOver) {
      Scala.list(aggregate.aggregateExpressions())
          .forEach(column -> over.add((NamedExpression) split((Expression) column, keys, parts)));
    }
    LogicalPlan bare =
        hasCallOver
            ? Catalyst.replace(aggregate, /* field= */ 1, Scala.seq(List.copyOf(parts.values())))
            : aggregate;

    Hoister hoister = new Hoister(input, Scala.list(bare.expressions()));
    input.push(
        bare.mapExpressions(
            column -> hasCallOver ? hoister.rewrite(column) : rewriteFunctions(column, hoister)));
    Frontier output = new Frontier(input.calls, input.finish(), Set.of());
    if (hasCallOver) {
      Extraction.add(output, new Project(Scala.seq(over), bare));
    }
    return output;
  }

  /**
   * Grouping sets copy each row once for each set, so their calls are batched under the copying.
   */
  static Frontier rebuild(Aggregate aggregate, Expand expand, Frontier input) {
    // The columns that the copies change have identities of their own, which the input lacks.
    Hoister hoister = new Hoister(input, List.of());
    LogicalPlan hoisted =
        aggregate.mapExpressions(
            column -> column.deterministic() ? rewriteFunctions(column, hoister) : column);
    Extraction.add(input, expand);
    Expand copies = (Expand) input.finish();
    List<Attribute> added =
        Scala.list(copies.child().output()).stream()
            .filter(column -> hoisted.references().contains(column))
            .filter(column -> !copies.outputSet().contains(column))
            .toList();
    Expand widened =
        new Expand(
            Scala.seq(
                Scala.list(copies.projections()).stream()
                    .map(copy -> Aggregates.<Expression>concat(Scala.list(copy), added))
                    .toList()),
            concat(Scala.list(copies.output()), added),
            copies.child());
    return rebuild((Aggregate) hoisted, new Frontier(input.calls, widened, Set.of()));
  }

  private static <T> scala.collection.immutable.List<T> concat(
      List<? extends T> first, List<? extends T> second) {
    return Scala.seq(Stream.<T>concat(first.stream(), second.stream()).toList());
  }

  private static boolean hasCallOutsideFunctions(Expression expression) {
    return expression instanceof TensorCall
        || (!(expression instanceof AggregateExpression)
            && Scala.list(expression.children()).stream()
                .anyMatch(Aggregates::hasCallOutsideFunctions));
  }

  /** Takes the functions and the keys out of a result, and leaves columns in their places. */
  private static Expression split(
      Expression expression, List<Expression> keys, Map<Expression, NamedExpression> parts) {
    boolean isKey =
        !(expression instanceof Alias)
            && !expression.foldable()
            && keys.stream().anyMatch(expression::semanticEquals);
    if (!isKey && !(expression instanceof AggregateExpression)) {
      return expression.mapChildren(child -> split(child, keys, parts));
    } else if (expression instanceof Attribute column) {
      parts.putIfAbsent(column.canonicalized(), column);
      return column;
    }
    Expression identity = expression.deterministic() ? expression.canonicalized() : expression;
    return parts
        .computeIfAbsent(identity, absent -> Catalyst.alias(expression, "aggregated"))
        .toAttribute();
  }

  /** Only what is under an aggregate function is evaluated on the input's rows. */
  private static Expression rewriteFunctions(Expression expression, Hoister hoister) {
    return expression instanceof AggregateExpression
        ? hoister.rewrite(expression)
        : expression.mapChildren(child -> rewriteFunctions(child, hoister));
  }
}
