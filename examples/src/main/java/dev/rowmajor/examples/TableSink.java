package dev.rowmajor.examples;

import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;

/** Writes a table of the session's catalog. */
final class TableSink implements Sink {
  private final String name;
  private final Format format;
  private final boolean replaces;

  TableSink(String name, Format format, JobOptions options, Source source) throws IOException {
    this.name = name;
    this.format = format;
    SparkSession spark = source.rows().sparkSession();
    replaces = spark.catalog().tableExists(name);
    if (replaces) {
      Dataset<Row> old = spark.table(name);
      if (source
          .rows()
          .queryExecution()
          .analyzed()
          .collectLeaves()
          .exists(old.queryExecution().analyzed().collectLeaves().head()::sameResult)) {
        throw new Mistake("the job reads the table %s; write to another".formatted(name));
      }
      Inputs inputs = new Inputs(options, source);
      for (Path folder : Tables.locations(old)) {
        inputs.requireApart(folder);
      }
      if (!options.overwrite) {
        throw new Mistake(
            "the table %s already exists; pass --overwrite to replace it".formatted(name));
      }
    }
  }

  @Override
  public void write(Dataset<Row> scored) {
    // Spark drops the old table first, so every row is scored before it is asked to.
    Sink.writer(replaces ? scored.localCheckpoint() : scored, format)
        .mode(replaces ? SaveMode.Overwrite : SaveMode.ErrorIfExists)
        .saveAsTable(name);
  }

  @Override
  public Dataset<Row> read(Dataset<Row> scored) {
    return scored.sparkSession().table(name);
  }
}
