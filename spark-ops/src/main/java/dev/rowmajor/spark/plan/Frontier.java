package dev.rowmajor.spark.plan;

import dev.rowmajor.spark.expression.TensorCall;
import dev.rowmajor.spark.shim.Catalyst;
import dev.rowmajor.spark.shim.Scala;
import dev.rowmajor.spark.tree.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;

/**
 * A plan that is being rebuilt from the bottom up, with the columns computed so far. All of those
 * are carried upwards for later operators to reuse, and pruning then drops the ones that none did.
 */
final class Frontier {
  final Calls calls;

  /** The column that holds each expression computed so far, by its canonical form. */
  private final Map<Expression, Attribute> known = new LinkedHashMap<>();

  /** Such as {@code input_file_name()}, which must be evaluated before a batch reads ahead. */
  private final Set<Expression> unsavedFileExpressions;

  // The next batch, and what must be computed just under it.
  private final List<Alias> results = new ArrayList<>();
  private final List<Alias> arguments = new ArrayList<>();

  private LogicalPlan plan;

  Frontier(Calls calls, LogicalPlan plan, Set<Expression> fileExpressions) {
    this.calls = calls;
    this.plan = plan;
    this.unsavedFileExpressions = new LinkedHashSet<>(fileExpressions);
  }

  /** The plan, with all that was asked for so far. */
  LogicalPlan finish() {
    append(arguments);
    append(results);
    return plan;
  }

  /** Puts on top an operator that passes its input's columns through. */
  void push(LogicalPlan step) {
    plan = Trees.withChild(step, finish());
  }

  /**
   * Puts a projection on top, which had the {@code original} columns before they were rewritten.
   */
  void project(List<NamedExpression> original, List<NamedExpression> rewritten) {
    Map<Expression, Attribute> renamed = new HashMap<>();
    for (NamedExpression column : original) {
      if (column instanceof Alias alias && alias.deterministic() && !alias.child().foldable()) {
        renamed.putIfAbsent(alias.child().canonicalized(), alias.toAttribute());
      }
    }
    new LinkedHashMap<>(known)
        .forEach((key, column) -> known.putIfAbsent(rename(key, renamed).canonicalized(), column));
    List<NamedExpression> columns = new ArrayList<>(rewritten);
    known.values().stream().distinct().forEach(columns::add);
    plan = new Project(Scala.seq(columns), finish());
  }

  /** Takes over what is known on a side of the join that this frontier starts from. */
  void inherit(Frontier side) {
    known.putAll(side.known);
  }

  Optional<Attribute> find(Expression expression) {
    return Optional.ofNullable(known.get(expression.canonicalized()));
  }

  /** The gates under which a call has been computed. */
  List<Expression> gatesOf(TensorCall call) {
    return known.keySet().stream()
        .filter(
            key ->
                key instanceof If gated
                    && key.equals(Guards.under(gated.predicate(), call).canonicalized()))
        .map(key -> ((If) key).predicate())
        .toList();
  }

  boolean canCompute(Expression expression) {
    return Scala.list(expression.references().toSeq()).stream()
        .allMatch(
            column ->
                plan.outputSet().contains(column)
                    || isAmong(column, arguments)
                    || isAmong(column, results));
  }

  void saveFileExpressions() {
    unsavedFileExpressions.forEach(value -> known.put(value.canonicalized(), column(value)));
    unsavedFileExpressions.clear();
  }

  /** A column with an expression's value for every row. */
  Attribute column(Expression value) {
    if (value instanceof Attribute column) {
      return column;
    }
    return find(value).orElseGet(() -> column(value, value));
  }

  /** A new column with a value that stands for {@code key}. */
  Attribute column(Expression value, Expression key) {
    return add(arguments, value, key, "argument");
  }

  /** Adds a call of columns to the next batch, and gives the column that stands for {@code key}. */
  Attribute score(TensorCall call, Expression key) {
    Attribute result = add(results, call, key, "scored");
    calls.schedule(result.exprId());
    return result;
  }

  @SuppressWarnings("ReferenceEquality") // The two lists are told apart by identity.
  private Attribute add(List<Alias> pending, Expression value, Expression key, String name) {
    if (reads(value, results)) {
      finish();
    } else if (pending == arguments && reads(value, arguments)) {
      append(arguments);
    }
    Alias alias = Catalyst.alias(value, name);
    pending.add(alias);
    if (key.deterministic()) {
      known.put(key.canonicalized(), alias.toAttribute());
    }
    return alias.toAttribute();
  }

  private void append(List<Alias> pending) {
    if (!pending.isEmpty()) {
      List<NamedExpression> columns = new ArrayList<>(Scala.list(plan.output()));
      columns.addAll(pending);
      plan = new Project(Scala.seq(columns), plan);
      pending.clear();
    }
  }

  private static boolean reads(Expression value, List<Alias> pending) {
    return pending.stream().anyMatch(value.references()::contains);
  }

  private static boolean isAmong(Attribute column, List<Alias> pending) {
    return pending.stream().anyMatch(alias -> alias.exprId().equals(column.exprId()));
  }

  private static Expression rename(Expression key, Map<Expression, Attribute> renamed) {
    return key.mapChildren(
        part -> {
          Attribute alias = renamed.get(part);
          return alias == null ? rename(part, renamed) : alias;
        });
  }
}
