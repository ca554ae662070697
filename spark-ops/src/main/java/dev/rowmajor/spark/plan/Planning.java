package dev.rowmajor.spark.plan;

import dev.rowmajor.spark.shim.Scala;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkStrategy;

/** Puts our rules and our strategy into sessions. */
public final class Planning {
  private static final List<Rule<LogicalPlan>> RULES =
      List.of(new BatchCalls(), new SpreadBatches(), new KeepDynamicPruning());

  public static final SparkStrategy STRATEGY = new BatchStrategy();

  private Planning() {}

  /**
   * Adds the rules, unless they are there. They belong among the experimental ones, which run last,
   * because Spark pushes no filter or projection through a node that it does not know.
   */
  public static void addRules(SparkSession session) {
    ExperimentalMethods methods = session.experimental();
    synchronized (methods) {
      Set<Rule<LogicalPlan>> present = new HashSet<>(Scala.list(methods.extraOptimizations()));
      if (!present.containsAll(RULES)) {
        methods.extraOptimizations_$eq(append(Scala.list(methods.extraOptimizations()), RULES));
      }
    }
  }

  /** Adds the strategy to a running session, and tells whether it was missing. */
  public static boolean addStrategy(SparkSession session) {
    ExperimentalMethods methods = session.experimental();
    synchronized (methods) {
      boolean missing = !session.sessionState().planner().strategies().contains(STRATEGY);
      if (missing) {
        methods.extraStrategies_$eq(
            append(Scala.list(methods.extraStrategies()), List.of(STRATEGY)));
      }
      return missing;
    }
  }

  private static <T> scala.collection.immutable.List<T> append(List<T> first, List<T> second) {
    return Scala.seq(Stream.concat(first.stream(), second.stream()).distinct().toList());
  }
}
