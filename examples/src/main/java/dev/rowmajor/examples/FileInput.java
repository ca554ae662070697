package dev.rowmajor.examples;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * What Spark's reader is told about some files.
 *
 * @param options the format's and then the user's, with keys that match in any letter case
 */
record FileInput(
    SparkSession spark,
    String path,
    Format format,
    Map<String, String> options,
    Optional<StructType> schema) {
  /** Not Spark's own name for it, which a partition column may have. */
  static final String TEXT = "_text";

  FileInput withSchema(Optional<StructType> other) {
    return new FileInput(spark, path, format, options, other);
  }

  /** Those of its columns whose order means something. */
  List<String> orderedColumns(Dataset<Row> rows) {
    if (schema.isPresent() || format == Format.CSV) {
      return List.of(rows.columns());
    }
    // Spark sorts the names of JSON objects, and puts those that a first file lacks last.
    return format == Format.JSON
        ? List.of()
        : List.of(reader(Map.of()).option("mergeSchema", false).load(path).columns());
  }

  /** The defaults apply where the options say nothing. */
  DataFrameReader reader(Map<String, String> defaults) {
    DataFrameReader reader = spark.read().format(format.toString());
    schema.ifPresent(reader::schema);
    return reader.options(defaults).options(options);
  }

  Dataset<Row> load() {
    return requireColumns(reader(Map.of()).load(path));
  }

  Dataset<Row> requireColumns(Dataset<Row> rows) {
    if (rows.schema().isEmpty()) {
      throw new Mistake("the input " + path + " is empty");
    }
    return rows;
  }

  /** The same files as the column {@link #TEXT}, by line or whole. */
  Dataset<Row> text(boolean whole) {
    return text(spark, path, options, whole);
  }

  static Dataset<Row> text(
      SparkSession spark, String path, Map<String, String> options, boolean whole) {
    return spark
        .read()
        .schema(TEXT + " string")
        .options(options)
        .option("wholetext", whole)
        .text(path);
  }

  String encoding() {
    return options.getOrDefault("encoding", options.getOrDefault("charset", "UTF-8"));
  }

  boolean isMultiLine() {
    return Boolean.parseBoolean(options.get("multiLine"));
  }
}
