package dev.rowmajor.examples;

import static org.apache.spark.sql.functions.coalesce;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The job's input, as Spark reads it. A table has no format. */
record Source(Dataset<Row> rows, Optional<Format> format) {
  /**
   * Unless this is false, Spark reads a CSV file whose columns are in another order by position. If
   * it is, Spark refuses a column without a name, such as pandas's index.
   */
  private static final String BY_POSITION = "enforceSchema";

  static Source open(SparkSession spark, JobOptions options) throws IOException {
    String path = options.input.path;
    Optional<Format> format =
        path == null
            ? Optional.empty()
            : Optional.of(
                options.inputFormat != null
                    ? options.inputFormat
                    : formatOf(spark, new Path(path)));
    if (options.skippedLines < 0
        || (options.skippedLines > 0 && !format.equals(Optional.of(Format.CSV)))) {
      throw new Mistake("--skip-lines takes a number from 0 up, and applies only to CSV");
    }
    DataFrameReader reader = spark.read();
    format.ifPresent(known -> reader.format(known.toString()).options(known.readerOptions()));
    if (options.schema != null) {
      reader.schema(options.schema).option(BY_POSITION, false);
    }
    reader.options(options.readerOptions);
    if (path == null) {
      return new Source(reader.table(options.input.table), format);
    }
    Dataset<Row> rows =
        options.skippedLines == 0
            ? reader.load(path)
            : reader.csv(linesAfter(spark, path, options.skippedLines));
    if (rows.schema().isEmpty()) {
      throw new Mistake("the input " + path + " is empty");
    }
    if (format.get() != Format.CSV) {
      return new Source(rows, format);
    }
    if (options.skippedLines == 0 && rows.inputFiles().length > 1) {
      rows = reader.option(BY_POSITION, false).options(options.readerOptions).load(path);
    }
    // A spreadsheet saves an empty line as a row of separators.
    return new Source(rows.where(hasAnyValue(rows)), format);
  }

  boolean is(Format kind) {
    return format.equals(Optional.of(kind));
  }

  private static Column hasAnyValue(Dataset<Row> rows) {
    return coalesce(
            Stream.of(rows.columns())
                .map(name -> ColumnNames.column(name).cast("string"))
                .toArray(Column[]::new))
        .isNotNull();
  }

  /** By the name of the first data file. */
  private static Format formatOf(SparkSession spark, Path input) throws IOException {
    FileSystem files = input.getFileSystem(spark.sparkContext().hadoopConfiguration());
    for (FileStatus match :
        Objects.requireNonNullElse(files.globStatus(input), new FileStatus[0])) {
      for (RemoteIterator<LocatedFileStatus> all = files.listFiles(match.getPath(), true);
          all.hasNext(); ) {
        String name = all.next().getPath().getName();
        if (!name.startsWith("_") && !name.startsWith(".")) {
          return Format.ofName(name).orElse(Format.PARQUET);
        }
      }
    }
    throw new Mistake("there is no file to read at " + input);
  }

  /** The lines of some files, without the first few of each. */
  private static Dataset<String> linesAfter(SparkSession spark, String path, int skipped) {
    MapPartitionsFunction<Row, String> body =
        lines -> {
          Map<String, Long> seen = new HashMap<>();
          Iterable<Row> all = () -> lines;
          return StreamSupport.stream(all.spliterator(), false)
              .filter(
                  line ->
                      line.getLong(2) > 0 || seen.merge(line.getString(1), 1L, Long::sum) > skipped)
              .map(line -> line.getString(0))
              .iterator();
        };
    return spark
        .read()
        .text(path)
        .select("value", "_metadata.file_path", "_metadata.file_block_start")
        .mapPartitions(body, Encoders.STRING());
  }
}
