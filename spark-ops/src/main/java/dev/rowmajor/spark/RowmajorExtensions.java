package dev.rowmajor.spark;

import dev.rowmajor.spark.expression.SqlFunction;
import dev.rowmajor.spark.inspect.TableFunction;
import dev.rowmajor.spark.plan.Planning;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/** Installs Rowmajor in every session, when {@code spark.sql.extensions} names this class. */
public final class RowmajorExtensions extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    Rowmajor.everInstalled = true;
    SqlFunction.ALL.forEach(function -> function.injectInto(extensions));
    TableFunction.ALL.forEach(function -> function.injectInto(extensions));
    extensions.injectPlannerStrategy(session -> Planning.STRATEGY);
    // An injected rule runs too early, but building one is the chance to add ours in their place.
    extensions.injectOptimizerRule(
        session -> {
          Planning.addRules(session);
          return new NoChange();
        });
    return BoxedUnit.UNIT;
  }

  private static final class NoChange extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
      return plan;
    }
  }
}
