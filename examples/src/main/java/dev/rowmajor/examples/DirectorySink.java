package dev.rowmajor.examples;

import static org.apache.spark.sql.functions.lit;

import java.io.IOException;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;

/** Writes files to a directory. What it replaces is removed only after all of them are there. */
final class DirectorySink implements Sink {
  private final FileSystem files;
  private final Path directory;
  private final Format format;
  private final boolean replaces;

  DirectorySink(String path, Format format, JobOptions options, Source source) throws IOException {
    this.files =
        new Path(path)
            .getFileSystem(source.rows().sparkSession().sparkContext().hadoopConfiguration());
    this.directory = Inputs.real(new Path(path), files.getConf());
    this.format = format;
    new Inputs(options, source).requireApart(directory);
    // An empty directory will do, since that is what a run that failed leaves behind.
    replaces = files.exists(directory) && files.listStatus(directory).length > 0;
    if (replaces && !options.overwrite) {
      throw new Mistake(
          path + " already exists; pass --overwrite to replace it, or choose another --output");
    }
  }

  @Override
  public void write(Dataset<Row> scored) throws IOException {
    if (!replaces) {
      Sink.writer(scored, format).mode(SaveMode.Append).save(directory.toString());
      return;
    }
    Path staged = new Path(directory.getParent(), "_rowmajor-" + UUID.randomUUID());
    boolean written = false;
    try {
      Sink.writer(scored, format).save(staged.toString());
      written = true;
    } finally {
      if (!written) {
        files.delete(staged, /* recursive= */ true);
      }
    }
    if (!files.delete(directory, /* recursive= */ true) || !files.rename(staged, directory)) {
      throw new Mistake(
          "%s could not be replaced; the new scores are in %s".formatted(directory, staged));
    }
  }

  @Override
  public Dataset<Row> read(Dataset<Row> scored) {
    // JSON is shown as its text, since Spark writes maps that it cannot read back.
    Dataset<Row> shape =
        format == Format.JSON
            ? scored.select(
                Stream.of(scored.columns()).map(name -> lit("").as(name)).toArray(Column[]::new))
            : scored;
    // A path that is read is a pattern, unlike one that is written.
    return scored
        .sparkSession()
        .read()
        .format(format.toString())
        .schema(shape.schema())
        .load(directory.toString().replaceAll("[\\\\\\[\\]{}*?]", "\\\\$0"));
  }
}
