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
        "a b",
        1_000_000,
        "aggregate(zip_with(a, b, (x, y) -> x * y), 0F, (sum, v) -> sum + v) / sqrt(%s * %s)"
            .formatted(squares.formatted("a"), squares.formatted("b")),
        "comprehension('%s', a, b)".formatted(Definitions.COSINE),
        functions.comprehension(Definitions.COSINE, col("a"), col("b")));

    String dot = "def dot(float(L) A) -> (s) { s +=! A(l) * A(l) }";
    compare(
        "ragged",
        "r",
        1_000_000,
        squares.formatted("r"),
        "comprehension('%s', r)".formatted(dot),
        functions.comprehension(dot, col("r")));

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
        "a",
        200_000,
        "array_min(transform(%s, (c, i) -> struct(%s, i))).i"
            .formatted(literal, squares.formatted("zip_with(a, c, (x, y) -> x - y)")),
        "comprehension('%s', a, %s)".formatted(Definitions.NEAREST, literal),
        functions.comprehension(Definitions.NEAREST, col("a"), functions.tensor(centres)));
  }

  private void compare(
      String name, String columns, long rows, String peer, String sql, Column dataFrame) {
    List<Column> contenders = List.of(expr(peer), expr(sql), dataFrame);
    Dataset<Row> small = table(Race.SMALL_ROWS);
    for (Row row :
        small
            .select(contenders.stream().map(one -> one.cast("double")).toArray(Column[]::new))
            .collectAsList()) {
      Workload.requireClose(row.getDouble(1), row.getDouble(0));
      Workload.requireClose(row.getDouble(2), row.getDouble(0));
    }
    race(name, Race.SMALL_ROWS, small, contenders);
    race(name, rows, table(rows), contenders);
    // Rows in memory, without Spark's Parquet reader, which takes most of a comprehension's time.
    Dataset<Row> held = table(rows).selectExpr(columns.split(" ", -1)).localCheckpoint();
    race(" in memory", rows, held, contenders);
    spark.sparkContext().getPersistentRDDs().values().foreach(rdd -> rdd.unpersist(true));
  }

  private static void race(String name, long rows, Dataset<Row> table, List<Column> contenders) {
    Race.run(
        name,
        rows,
        contenders.stream().<Supplier<Dataset<Row>>>map(call -> () -> table.select(call)).toList());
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
        .withColumn("r", expr("slice(a, 1, 1 + pmod(hash(b[0]), %s))".formatted(WIDTH)))
        .write()
        .mode("ignore")
        .parquet(path);
    return spark.read().parquet(path);
  }
}
