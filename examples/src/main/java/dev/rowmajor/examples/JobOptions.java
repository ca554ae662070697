package dev.rowmajor.examples;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Option;

/** The options of a run on the user's own data. */
final class JobOptions {
  /** A path or a table to read. */
  static final class Input {
    @Option(
        names = "--input",
        paramLabel = "<path>",
        description = "A file, a directory or a glob.")
    @Nullable String path;

    @Option(names = "--input-table", paramLabel = "<name>", description = "A table or a view.")
    @Nullable String table;
  }

  /** A path or a table to write. */
  static final class Output {
    @Option(names = "--output", paramLabel = "<path>", description = "A new or empty directory.")
    @Nullable String path;

    @Option(names = "--output-table", paramLabel = "<name>", description = "A new table.")
    @Nullable String table;
  }

  @Option(
      names = "--model",
      paramLabel = "<path>",
      required = true,
      description = "An ONNX file, or a saved MLlib model.")
  String model = "";

  @ArgGroup(multiplicity = "1")
  Input input = new Input();

  @ArgGroup Output output = new Output();

  @Option(
      names = "--input-format",
      paramLabel = "<format>",
      description =
          "parquet, orc, json (JSON Lines) or csv. By default, what the files' names end with, or else parquet.")
  @Nullable Format inputFormat;

  @Option(
      names = "--output-format",
      paramLabel = "<format>",
      description =
          "parquet, orc or json. By default, what the output's name ends with, or else parquet.")
  @Nullable Format outputFormat;

  @Option(
      names = "--option",
      paramLabel = "<key=value>",
      description = "An option for Spark's reader, such as sep=';'. It may be repeated.")
  Map<String, String> readerOptions = new LinkedHashMap<>();

  @Option(
      names = "--schema",
      paramLabel = "<ddl>",
      description = "The files' columns, such as 'id string, x array<float>'.")
  @Nullable String schema;

  @Option(
      names = "--skip-lines",
      paramLabel = "<count>",
      description = "The number of lines above the header of each CSV file.")
  int skippedLines;

  @Option(
      names = "--columns",
      split = ",",
      paramLabel = "<column>",
      description =
          "The columns to feed the model, in order; * stands for any text. By default, those named like its inputs, or else the only array or vector column.")
  List<String> columns = new ArrayList<>();

  @Option(
      names = "--keep",
      split = ",",
      paramLabel = "<column>",
      description = "The columns to write beside the result; all by default.")
  List<String> kept = new ArrayList<>();

  @Option(
      names = "--score-column",
      paramLabel = "<name>",
      description = "The result's name; 'score' by default.")
  String scoreColumn = "score";

  @Option(
      names = "--overwrite",
      description = "Replaces existing output, once every row has been scored.")
  boolean overwrite;

  @Option(
      names = "--dry-run",
      description = "Describes the model and explains the plan, and writes nothing.")
  boolean dryRun;
}
