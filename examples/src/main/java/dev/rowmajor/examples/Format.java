package dev.rowmajor.examples;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The kinds of file that the job reads. It writes all but CSV, which cannot hold an array. */
enum Format {
  PARQUET("parquet"),
  ORC("orc"),
  JSON("json|jsonl|ndjson"),
  CSV("csv|tsv");

  private final Pattern fileName;

  Format(String extensions) {
    this.fileName =
        Pattern.compile("(?i).*\\.(" + extensions + ")(\\.(gz|bz2|zst|lz4|snappy|deflate))?/?");
  }

  /** The format that a name ends with, before any codec's extension. */
  static Optional<Format> ofName(String name) {
    return Stream.of(values())
        .filter(format -> format.fileName.matcher(name).matches())
        .findFirst();
  }

  /** Those under which Spark drops no column and turns nothing malformed into a null. */
  Map<String, String> readerOptions(String fileName) {
    return switch (this) {
      case PARQUET, ORC -> Map.of("mergeSchema", "true");
      case JSON -> Map.of("mode", "FAILFAST");
      case CSV ->
          Map.of(
              "mode", "FAILFAST",
              "delimiter", fileName.matches("(?i).*\\.tsv(\\.\\w+)?") ? "\t" : ",",
              "header", "true",
              "escape", "\"",
              "ignoreLeadingWhiteSpace", "true",
              "ignoreTrailingWhiteSpace", "true");
    };
  }

  boolean isText() {
    return this == JSON || this == CSV;
  }

  /** Spark's name for it. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
