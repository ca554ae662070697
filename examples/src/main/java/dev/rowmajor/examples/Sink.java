package dev.rowmajor.examples;

import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Where the job writes. Making one checks that no input, and no output unasked, would be lost. */
sealed interface Sink permits DirectorySink, TableSink {
  static Sink open(JobOptions options, Source source) throws IOException {
    String path = options.output.path;
    String table = options.output.table;
    Format format =
        options.outputFormat != null
            ? options.outputFormat
            : Optional.ofNullable(path).flatMap(Format::ofName).orElse(Format.PARQUET);
    if (format == Format.CSV) {
      throw new Mistake("CSV cannot hold a model's arrays; write parquet, orc or json");
    } else if (path != null) {
      return new DirectorySink(path, format, options, source);
    } else if (table != null) {
      return new TableSink(table, format, options, source);
    }
    throw new Mistake("name the output with --output or --output-table, or pass --dry-run");
  }

  static DataFrameWriter<Row> writer(Dataset<Row> rows, Format format) {
    // Or a row with a null score would have no such field.
    return rows.write()
        .format(format.toString())
        .options(format == Format.JSON ? Map.of("ignoreNullFields", "false") : Map.of());
  }

  void write(Dataset<Row> scored) throws IOException;

  /** What was written. */
  Dataset<Row> read(Dataset<Row> scored);
}
