package dev.rowmajor.examples;

import static java.util.stream.Collectors.joining;

import dev.rowmajor.kernels.error.KernelException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Something for the user to put right. */
final class Mistake extends RuntimeException {
  private static final int MAX_PART_CHARACTERS = 600;

  /** What Spark wraps a task's failure in. They say nothing of the cause. */
  private static final Pattern WRAPPERS =
      Pattern.compile("Job aborted|\\[TASK_WRITE_FAILED]|Exception thrown in awaitResult");

  /** Spark's codes, the plan that ends an analysis error, and advice that would lose data. */
  private static final Pattern NOISE =
      Pattern.compile(
          "(?s)^\\[[A-Z_.]{8,}] | SQLSTATE: \\w+|;\n.*|\\sParse Mode: .*?'PERMISSIVE'\\.");

  /** The remedy for each of Spark's complaints about a file, by a part of its text. */
  private static final Map<Pattern, String> REMEDIES =
      Map.of(
          Pattern.compile("MALFORMED_CSV_RECORD|Malformed CSV record"),
          "That line does not have the header's number of fields, or a field does not suit --schema. If a quoted field spans lines, pass --option multiLine=true.",
          Pattern.compile("JsonParseException|JsonEOFException|INVALID_JSON_RECORD_TYPE"),
          "Each line must be one JSON object. For an object or an array over several lines, pass --option multiLine=true.",
          Pattern.compile("CSV header does not conform|Number of column in CSV header"),
          "Each file's header must have the same names in the same order. If a column only lacks a name, pass --option enforceSchema=true.",
          Pattern.compile("CANNOT_MERGE_SCHEMAS"),
          "To read all files with one set of types, pass --schema.",
          Pattern.compile("is not a Parquet file|Malformed ORC file"),
          "If it is in another format, name that with --input-format.");

  Mistake(String message) {
    super(message);
  }

  /** One line that gives any failure's cause. */
  static String describe(Throwable failure) {
    List<Throwable> causes = ExceptionUtils.getThrowableList(failure);
    Optional<Throwable> own =
        causes.stream()
            .filter(cause -> cause instanceof Mistake || cause instanceof KernelException)
            .findFirst();
    if (own.isPresent()) {
      return oneLine(String.valueOf(own.get().getMessage()));
    }
    Throwable root = causes.get(causes.size() - 1);
    Throwable outer =
        causes.stream()
            .filter(cause -> !WRAPPERS.matcher(text(cause)).lookingAt())
            .findFirst()
            .orElse(root);
    Stream<String> remedies =
        REMEDIES.entrySet().stream()
            .filter(
                remedy ->
                    causes.stream()
                        .anyMatch(cause -> remedy.getKey().matcher(cause.toString()).find()))
            .map(Map.Entry::getValue);
    return Stream.concat(
            Stream.of(text(outer), text(root))
                .filter(part -> part.equals(text(outer)) || !text(outer).contains(part))
                .distinct()
                .map(Mistake::brief),
            remedies)
        .collect(joining(" "));
  }

  private static String text(Throwable failure) {
    return Objects.requireNonNullElse(failure.getMessage(), failure.toString());
  }

  private static String brief(String message) {
    return StringUtils.abbreviate(
        oneLine(NOISE.matcher(message).replaceAll("")), MAX_PART_CHARACTERS);
  }

  private static String oneLine(String message) {
    return message.strip().replaceAll("\\s*\\p{Cntrl}[\\s\\p{Cntrl}]*", " ");
  }
}
