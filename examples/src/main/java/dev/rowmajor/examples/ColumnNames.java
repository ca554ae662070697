package dev.rowmajor.examples;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;

/** Finds the input's columns by the names that a user or a model gives them. */
final class ColumnNames {
  private static final int MAX_LISTED = 20;

  private final Source source;
  private final List<String> all;

  ColumnNames(Source source) {
    this.source = source;
    this.all = List.of(source.rows().columns());
  }

  /** Quoted, so that a dot or a backtick is part of the name. */
  static String quote(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  static Column column(String name) {
    return functions.col(quote(name));
  }

  static String listed(List<String> names) {
    return names.stream()
        .limit(MAX_LISTED)
        .collect(joining(", ", "[", names.size() > MAX_LISTED ? ", ...]" : "]"));
  }

  /** The column of this name, in any letter case. */
  Optional<String> find(String name) {
    return Stream.concat(
            all.stream().filter(name::equals), all.stream().filter(name.strip()::equalsIgnoreCase))
        .findFirst();
  }

  /** The columns for a list from the command line, where a star stands for any text. */
  List<String> resolve(List<String> names, String option) {
    List<String> found = new ArrayList<>();
    for (String name : names) {
      Pattern pattern =
          Pattern.compile(
              Stream.of(name.split("\\*", -1)).map(Pattern::quote).collect(joining(".*")),
              Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
      List<String> matches =
          find(name)
              .map(List::of)
              .orElseGet(() -> all.stream().filter(pattern.asMatchPredicate()).toList());
      if (matches.isEmpty()) {
        throw missing("%s names '%s', which the input lacks".formatted(option, name), "");
      }
      found.addAll(matches);
    }
    return found;
  }

  /**
   * Adds the columns that there are, and for CSV the likely reason why they are not the wanted
   * ones.
   */
  Mistake missing(String problem, String remedy) {
    return new Mistake(
        "%s. Its columns are %s.%s%s"
            .formatted(problem, listed(all), source.is(Format.CSV) ? headerRemedy() : "", remedy));
  }

  private String headerRemedy() {
    String header = String.join(",", all);
    if (header.contains("\0") || header.contains("\uFFFD")) {
      return " The file is not UTF-8: pass its encoding, as in --option encoding=UTF-16 --option multiLine=true.";
    }
    String title =
        " If a title is above the header, pass --skip-lines with its number of lines; if there is no header, --option header=false.";
    return Stream.of(";", "\t", "|")
        .filter(header::contains)
        .findFirst()
        .map(
            separator ->
                " If '%1$s' separates the fields, pass --option sep='%1$s'."
                        .formatted(separator.replace("\t", "\\t"))
                    + title)
        .orElse(title);
  }
}
