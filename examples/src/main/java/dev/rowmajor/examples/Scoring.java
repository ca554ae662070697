package dev.rowmajor.examples;

import dev.rowmajor.spark.Model;
import dev.rowmajor.spark.Rowmajor;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** One run on the user's own data. */
final class Scoring {
  private static final int SHOWN_ROWS = 5;
  private static final int SHOWN_CHARACTERS = 48;

  private Scoring() {}

  static void run(SparkSession spark, JobOptions options, PrintWriter out) throws IOException {
    Model model = Model.load(spark, options.model);
    Source source = Source.open(spark, options);
    Dataset<Row> scored = query(model, source, options);
    if (options.dryRun) {
      if (options.output.path != null || options.output.table != null) {
        Sink.open(options, source);
      }
      out.printf(
          "%s%n%nOutput%n%s%n%s%n%s",
          model.describe(),
          scored.schema().treeString(),
          scored.queryExecution().simpleString(),
          Rowmajor.explain(scored));
      return;
    }
    Sink sink = Sink.open(options, source);
    Summary summary =
        Summary.measure(
            spark,
            () -> {
              try {
                sink.write(scored);
              } catch (IOException failure) {
                throw new UncheckedIOException(failure);
              }
            });
    sink.read(scored).show(SHOWN_ROWS, SHOWN_CHARACTERS);
    summary.print(out);
  }

  private static Dataset<Row> query(Model model, Source source, JobOptions options) {
    Column score = model.predict(Features.choose(model, source, options.columns));
    List<String> kept =
        options.kept.isEmpty()
            ? List.of(source.rows().columns())
            : new ColumnNames(source).resolve(options.kept, "--keep");
    if (kept.stream().anyMatch(options.scoreColumn::equalsIgnoreCase)) {
      throw new Mistake(
          "the input already has a column '%s'; name the result with --score-column"
              .formatted(options.scoreColumn));
    }
    return source
        .rows()
        .select(
            Stream.concat(
                    kept.stream().distinct().map(name -> TextValues.checked(source, name)),
                    Stream.of(score.as(options.scoreColumn)))
                .toArray(Column[]::new));
  }
}
