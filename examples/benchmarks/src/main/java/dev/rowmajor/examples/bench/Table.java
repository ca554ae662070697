package dev.rowmajor.examples.bench;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;

/**
 * A workload's seeded input in Parquet, as Spark writes it: one {@code array<float>} column, or for
 * {@code tabular} a double column for each feature, and then an id and a name.
 */
record Table(SparkSession spark, Workload workload, long rows, String path) {
  static Table write(SparkSession spark, Workload workload, long rows, int files, Path directory) {
    return write(spark, workload, rows, files, "snappy", directory);
  }

  static Table write(
      SparkSession spark, Workload workload, long rows, int files, String codec, Path directory) {
    Table table =
        new Table(
            spark,
            workload,
            rows,
            directory
                .resolve(String.join("-", workload.name(), "" + rows, "" + files, codec))
                .toString());
    int width = workload.inputs();
    Column x =
        functions
            .udf(
                (UDF1<Long, float[]>) id -> Workload.normal(width, id),
                DataTypes.createArrayType(DataTypes.FloatType))
            .asNondeterministic()
            .apply(functions.col("id"));
    Stream<String> features =
        workload.isTabular()
            ? IntStream.range(0, width).mapToObj("randn(%1$s000) AS x%1$s"::formatted)
            : Stream.of("x");
    spark
        .range(0, rows, 1, files)
        .withColumn("x", x)
        .selectExpr(
            Stream.concat(features, Stream.of("id", "'customer ' || id AS name"))
                .toArray(String[]::new))
        .write()
        .mode("ignore")
        .option("compression", codec)
        .parquet(table.path);
    return table;
  }

  /** The same rows, as pyarrow writes them by default. */
  Table rewritten(PythonPeer python) {
    python.ask("rewrite", path, path + "-pyarrow");
    return new Table(spark, workload, rows, path + "-pyarrow");
  }

  Dataset<Row> read() {
    return spark.read().parquet(path);
  }

  List<String> columns() {
    return workload.isTabular()
        ? IntStream.range(0, workload.inputs()).mapToObj(index -> "x" + index).toList()
        : List.of("x");
  }

  Column[] features() {
    return columns().stream().map(functions::col).toArray(Column[]::new);
  }
}
