package dev.rowmajor.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.spark.execution.ExecutedPlans;
import dev.rowmajor.spark.execution.TensorBatchExec;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.junit.jupiter.api.Test;

final class StreamingTest extends LocalSparkTest {
  private static final String TOTALS =
      "SELECT id % 2, sum($[0]), ${max(x)}[0] FROM arrivals WHERE $[0] > 12 GROUP BY 1";

  @Test
  void anAggregateGoesOnFromItsCheckpointWithOrWithoutBatching() throws Exception {
    spark.conf().set("spark.sql.shuffle.partitions", 1);
    assertThat(totalsAfter(0, true)).containsExactly("0 | 14.0 | 14.0", "1 | 28.0 | 15.0");
    assertThat(totalsAfter(4, true)).containsExactly("0 | 48.0 | 18.0", "1 | 64.0 | 19.0");
    assertThat(totalsAfter(8, false)).containsExactly("0 | 90.0 | 22.0", "1 | 108.0 | 23.0");
  }

  /** Adds four rows, and runs the stream from its checkpoint until it has taken them. */
  private List<String> totalsAfter(int firstId, boolean batching) throws Exception {
    spark.conf().set("spark.rowmajor.batching", batching);
    Dataset<Row> rows =
        spark.range(firstId, firstId + 4, 1, 1).selectExpr("id", "array(float(id), 1F) AS x");
    rows.write().mode("append").parquet(path("in"));
    spark
        .readStream()
        .schema(rows.schema())
        .parquet(path("in"))
        .createOrReplaceTempView("arrivals");
    List<String> totals = new ArrayList<>();
    VoidFunction2<Dataset<Row>, Long> sink = (batch, id) -> totals.addAll(Outcome.of(batch).text());
    StreamingQuery stream =
        spark
            .sql(QueryShapeTest.withCalls(TOTALS))
            .writeStream()
            .outputMode("complete")
            .option("checkpointLocation", path("checkpoint"))
            .foreachBatch(sink)
            .start();
    try {
      stream.processAllAvailable();
      assertThat(ExecutedPlans.nodes(lastExecution(stream).executedPlan()))
          .filteredOn(TensorBatchExec.class::isInstance)
          .hasSize(batching ? 2 : 0);
    } finally {
      stream.stop();
    }
    return totals.stream().sorted().toList();
  }

  /** The classes on the way are in different packages in each Spark line. */
  private static QueryExecution lastExecution(StreamingQuery stream) throws Exception {
    Object execution = stream.getClass().getMethod("streamingQuery").invoke(stream);
    return (QueryExecution) execution.getClass().getMethod("lastExecution").invoke(execution);
  }
}
