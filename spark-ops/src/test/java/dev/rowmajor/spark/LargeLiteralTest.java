package dev.rowmajor.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.tensor.Tensor;
import java.util.Arrays;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.ExplainMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import scala.reflect.ClassTag$;

/** A large matrix stays out of plans, tasks and names. */
final class LargeLiteralTest extends LocalSparkTest {
  private static final int SIZE = 1024;

  @ParameterizedTest
  @CsvSource({
    "tensor, false, COLUMNS",
    "tensor, true, COLUMNS",
    "tensor, true, ROW_AT_A_TIME",
    "array, false, COLUMNS",
    "array, false, ROW_AT_A_TIME",
    "array, true, COLUMNS",
    "array, true, ROW_AT_A_TIME"
  })
  void aMatrixLeavesThePlanSmall(String form, boolean throughAColumn, Route route) {
    double[][] values = new double[SIZE][SIZE];
    for (int row = 0; row < SIZE; row++) {
      Arrays.fill(values[row], row);
    }
    Column matrix = form.equals("tensor") ? functions.tensor(Tensor.of(values)) : lit(values);
    Dataset<Row> input = table("SELECT array_repeat(1D, %d) AS x".formatted(SIZE));
    take(route);
    Dataset<Row> query =
        throughAColumn
            ? input.withColumn("w", matrix).select(functions.dense(col("x"), col("w")))
            : input.select(functions.dense(col("x"), matrix));

    Outcome outcome = Outcome.of(query);

    assertThat(outcome.numbers(0, 0)).hasSize(SIZE).startsWith(0, SIZE, 2 * SIZE);
    assertThat(outcome.batches()).hasSize(route == Route.ROW_AT_A_TIME ? 0 : 1);
    assertThat(query.columns()[0].length()).isLessThan(100);
    for (String mode : new String[] {"simple", "formatted"}) {
      assertThat(query.queryExecution().explainString(ExplainMode.fromString(mode)).length())
          .as("the length of a %s explanation", mode)
          .isLessThan(20_000);
    }
    assertThat(taskBytes(query)).isLessThan(1 << 20);
  }

  private static int taskBytes(Dataset<Row> query) {
    return SparkEnv.get()
        .closureSerializer()
        .newInstance()
        .<Object>serialize(query.queryExecution().toRdd(), ClassTag$.MODULE$.AnyRef())
        .remaining();
  }
}
