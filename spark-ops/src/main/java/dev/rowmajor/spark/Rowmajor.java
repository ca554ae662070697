package dev.rowmajor.spark;

import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.error.Text;
import dev.rowmajor.spark.expression.NamedOperators;
import dev.rowmajor.spark.expression.SqlFunction;
import dev.rowmajor.spark.inspect.Explanation;
import dev.rowmajor.spark.inspect.TableFunction;
import dev.rowmajor.spark.plan.Planning;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.util.QueryExecutionListener;

/** Installs Rowmajor in a running session, and tells what it did in a query. */
public final class Rowmajor {
  /** Whether any session of this JVM has had Rowmajor. */
  static volatile boolean everInstalled;

  private Rowmajor() {}

  /**
   * Adds the functions and the plan rules to a session that was started without {@link
   * RowmajorExtensions}. It changes nothing in a session that has them.
   */
  public static synchronized void install(SparkSession spark) {
    everInstalled = true;
    if (Planning.addStrategy(spark)) {
      Planning.addRules(spark);
      SqlFunction.ALL.forEach(function -> function.registerIn(spark));
      TableFunction.ALL.forEach(function -> function.registerIn(spark));
    }
  }

  /**
   * Makes each definition in a comprehension source an operator of this session, for {@link
   * functions#tensor_op}. It replaces any earlier definition of its name.
   *
   * @return the operators' names
   * @throws KernelException if the source has an error, or a name is that of a registered operator
   */
  public static List<String> define(SparkSession spark, String source) {
    install(spark);
    return NamedOperators.define(spark, source);
  }

  /**
   * Describes each call of a query: its graph, and on each executor the device, the fusions and
   * adaptations, each step's kernel, and why the others lost. It runs a small job on the executors,
   * and reads the first rows of a call's input if only they can give its lengths.
   */
  public static String explain(Dataset<?> query) {
    return Text.inert(Explanation.of(query));
  }

  /**
   * What was scored when this very dataset was collected. Other actions, such as a write, {@code
   * count} or {@code show}, run a plan of their own: see {@link #report(SparkSession, Runnable)}.
   */
  public static ScoringReport report(Dataset<?> collected) {
    return report(collected.queryExecution());
  }

  /** What a query has scored so far, for use in a {@link QueryExecutionListener}. */
  public static ScoringReport report(QueryExecution query) {
    return ScoringReport.of(List.of(query));
  }

  /** Runs an action, and reports on all of the session's queries that ended in the meantime. */
  public static ScoringReport report(SparkSession spark, Runnable action) {
    List<QueryExecution> queries = new CopyOnWriteArrayList<>();
    QueryExecutionListener listener =
        new QueryExecutionListener() {
          @Override
          public void onSuccess(String name, QueryExecution query, long durationNanos) {
            queries.add(query);
          }

          @Override
          public void onFailure(String name, QueryExecution query, Exception failure) {
            // A failed query may have no plan to ask, and the action gets its exception.
          }
        };
    awaitListeners(spark);
    spark.listenerManager().register(listener);
    try {
      action.run();
      awaitListeners(spark);
    } finally {
      spark.listenerManager().unregister(listener);
    }
    return ScoringReport.of(queries);
  }

  /** Spark tells listeners of a query some time after it has ended. */
  private static void awaitListeners(SparkSession spark) {
    try {
      spark.sparkContext().listenerBus().waitUntilEmpty(TimeUnit.MINUTES.toMillis(1));
    } catch (TimeoutException e) {
      throw new IllegalStateException("Spark's listeners are too far behind to report", e);
    }
  }
}
