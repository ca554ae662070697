package dev.rowmajor.examples;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * The job's input, as Spark reads it. A table has no format.
 *
 * @param places the files and directories that the user named, or that the tables are in
 * @param ordered gives the columns whose order is known, in that order
 */
record Source(
    Dataset<Row> rows, Optional<Format> format, List<Path> places, Supplier<List<String>> ordered) {
  static Source open(SparkSession spark, JobOptions options) throws IOException {
    String path = options.input.path;
    Source source =
        path == null
            ? ofTable(spark, Objects.requireNonNull(options.input.table), options)
            : ofFiles(spark, path, options);
    if (options.skippedLines != 0 && !source.is(Format.CSV)) {
      throw new Mistake("--skip-lines applies only to CSV files");
    }
    return source;
  }

  boolean is(Format kind) {
    return format.equals(Optional.of(kind));
  }

  private static Source ofTable(SparkSession spark, String name, JobOptions options) {
    DataFrameReader reader = spark.read();
    if (options.schema != null) {
      throw new Mistake("--schema applies only to files; a table has its own");
    }
    if (Tables.areLenient(spark.table(name))) {
      // Or Spark would reuse that first look, with its options.
      spark.catalog().refreshTable(name);
      reader.option("mode", "FAILFAST");
    }
    Dataset<Row> rows = reader.options(options.readerOptions).table(name);
    return new Source(
        rows, Optional.empty(), Tables.locations(rows), () -> List.of(rows.columns()));
  }

  private static Source ofFiles(SparkSession spark, String path, JobOptions options)
      throws IOException {
    Map<String, String> settings = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    settings.putAll(options.readerOptions);
    InputFiles files = InputFiles.of(spark, path, settings);
    Format format =
        options.inputFormat != null
            ? options.inputFormat
            : Format.ofName(files.firstName()).orElse(Format.PARQUET);
    format.readerOptions(files.firstName()).forEach(settings::putIfAbsent);
    Optional<StructType> schema = Optional.ofNullable(options.schema).map(StructType::fromDDL);
    FileInput input = new FileInput(spark, path, format, settings, schema);
    Dataset<Row> rows =
        switch (format) {
          case CSV -> CsvFiles.read(input, files, options.skippedLines);
          case JSON -> JsonFiles.read(input);
          case PARQUET, ORC -> input.load();
        };
    return new Source(rows, Optional.of(format), files.places(), () -> input.orderedColumns(rows));
  }
}
