package dev.rowmajor.examples.bench;

import static java.util.stream.Collectors.joining;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;

import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.spark.functions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoder;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

/** Parquet to results: comprehensions in turn with what Spark's own functions can do. */
public final class ComprehensionBenchmark {
  private static final int WIDTH = 128;
  private static final int CENTRES = 16;

  private final SparkSession spark;
  private final Path directory;

  private ComprehensionBenchmark(SparkSession spark, Path directory) {
    this.spark = spark;
    this.directory = directory;
  }

  public static void main(String[] arguments) throws IOException {
    Race.open((spark, directory) -> new ComprehensionBenchmark(spark, directory).run());
  }

  private void run() {
    String squares = "aggregate(%s, 0F, (sum, v) -> sum + v * v)";
    compare(
        "cosine",
        1_000_000,
        "aggregate(zip_with(a, b, (x, y) -> x * y), 0F, (sum, v) -> sum + v) / sqrt(%s * %s)"
            .formatted(squares.formatted("a"), squares.formatted("b")),
        "comprehension('%s', a, b)".formatted(Definitions.COSINE),
        functions.comprehension(Definitions.COSINE, col("a"), col("b")));

    Tensor centres = Definitions.weights(CENTRES, WIDTH);
    String literal =
        IntStream.range(0, CENTRES)
            .mapToObj(
                c ->
                    IntStream.range(0, WIDTH)
                        .mapToObj(d -> (float) centres.get(c * WIDTH + d) + "F")
                        .collect(joining(", ", "array(", ")")))
            .collect(joining(", ", "array(", ")"));
    compare(
        "nearest",
        200_000,
        "array_min(transform(%s, (c, i) -> struct(%s, i))).i"
            .formatted(literal, squares.formatted("zip_with(a, c, (x, y) -> x - y)")),
        "comprehension('%s', a, %s)".formatted(Definitions.NEAREST, literal),
        functions.comprehension(Definitions.NEAREST, col("a"), functions.tensor(centres)));
  }

  private void compare(String name, long rows, String peer, String sql, Column dataFrame) {
    List<Column> contenders = List.of(expr(peer), expr(sql), dataFrame);
    Dataset<Row> small = table(Race.SMALL_ROWS);
    for (Row row :
        small
            .select(contenders.stream().map(one -> one.cast("double")).toArray(Column[]::new))
            .collectAsList()) {
      Workload.requireClose(row.getDouble(1), row.getDouble(0));
      Workload.requireClose(row.getDouble(2), row.getDouble(0));
    }
    for (long count : new long[] {rows, Race.SMALL_ROWS}) {
      Dataset<Row> table = count == Race.SMALL_ROWS ? small : table(count);
      Race.run(
          name,
          count,
          contenders.stream()
              .<Supplier<Dataset<Row>>>map(call -> () -> table.select(call))
              .toList());
    }
  }

  private Dataset<Row> table(long rows) {
    String path = directory.resolve("rows" + rows).toString();
    Encoder<float[]> floats = spark.implicits().newFloatArrayEncoder();
    spark
        .range(0, rows, 1, rows == Race.SMALL_ROWS ? 1 : 4)
        .map(
            (MapFunction<Long, Tuple2<float[], float[]>>)
                id -> new Tuple2<>(Workload.normal(WIDTH, id), Workload.normal(WIDTH, ~id)),
            Encoders.tuple(floats, floats))
        .toDF("a", "b")
        .write()
        .mode("ignore")
        .parquet(path);
    return spark.read().parquet(path);
  }
}
