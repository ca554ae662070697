package dev.rowmajor.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.spark.execution.TensorBatchExec;
import dev.rowmajor.spark.expression.TensorCall;
import dev.rowmajor.spark.shim.Scala;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compares queries with their twins in Spark's own arithmetic. In a query, {@code $} is F of the
 * column x, and {@code ${e}} is F of the expression e.
 *
 * <p>The table t has 1,000 rows: id, k = id % 10, x = [id, 1], and r, which is x but has one value
 * in every fourth row. The table d has 100 rows: key = 0, 10, ... and y = [key, 1].
 */
abstract class QueryShapeTest extends LocalSparkTest {
  private static final Pattern CALL = Pattern.compile("\\$(?:\\{(.*?)})?");
  private static final String ARITHMETIC =
      "IF(x IS NULL, NULL, array(x[0] + 2 * get(x, 1) + 10, 3 * x[0] + 4 * get(x, 1) + 20))";

  @TempDir static Path tables;

  @BeforeEach
  final void makeTables() {
    spark.conf().set("spark.sql.ansi.enabled", true);
    share(
        "t",
        """
        SELECT id, id % 10 AS k, array(float(id), 1F) AS x,
          IF(id % 4 = 0, array(1F), array(float(id), 1F)) AS r FROM range(0, 1000, 1, 1)""");
    share("d", "SELECT id AS key, array(float(id), 1F) AS y FROM range(0, 1000, 10, 1)");
  }

  private void share(String name, String sql) {
    Dataset<Row> rows = spark.sql(sql);
    String path = tables.resolve(name).toString();
    rows.write().mode("ignore").parquet(path);
    spark.read().schema(rows.schema()).parquet(path).createOrReplaceTempView(name);
  }

  /** Checks the rows, and that every call is batched. */
  final Outcome batched(String sql) {
    Outcome outcome = right(sql);
    assertThat(outcome.operators())
        .as("operators that call a row at a time")
        .filteredOn(node -> !(node instanceof TensorBatchExec))
        .noneMatch(
            node -> node.expressions().exists(root -> root.exists(TensorCall.class::isInstance)));
    return outcome;
  }

  /** Checks the rows, and their order if the query ends with one. */
  final Outcome right(String sql) {
    Dataset<Row> query = spark.sql(withCalls(sql));
    Outcome outcome = Outcome.of(query);
    assertThat(comparable(outcome, sql))
        .isNotEmpty()
        .isEqualTo(comparable(run(expand(sql, ARITHMETIC)), sql));
    assertSettled(query);
    return outcome;
  }

  /** Checks that our rules change nothing on a second pass. */
  static void assertSettled(Dataset<Row> query) {
    LogicalPlan plan = query.queryExecution().optimizedPlan();
    for (var rule :
        Scala.list(query.queryExecution().sparkSession().experimental().extraOptimizations())) {
      assertThat(rule.apply(plan)).as("a second pass of %s", rule.ruleName()).isEqualTo(plan);
    }
  }

  static List<String> comparable(Outcome outcome, String sql) {
    boolean ordered = sql.matches("(?s).*ORDER BY [^()]*");
    return ordered ? outcome.text() : outcome.text().stream().sorted().toList();
  }

  static String withCalls(String sql) {
    return expand(sql, F);
  }

  private static String expand(String sql, String ofX) {
    return CALL.matcher(sql)
        .replaceAll(call -> call.group(1) == null ? ofX : ofX.replace("x", call.group(1)));
  }
}
