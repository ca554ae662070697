package dev.rowmajor.examples;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** CSV and JSON Lines as people save them. */
final class TextInputIT extends JobRig {
  private static final String CLEAN = "id,tenure,spend,plan\n007,12,80.5,pro\n008,,3,basic\n";

  private String[] arguments(String name, String text, String options) throws IOException {
    Files.writeString(folder.resolve(name), text);
    return Stream.concat(
            Stream.of("--input", path(name), "--output", path(name + "-out")),
            Stream.of(options.split(" ")).filter(word -> !word.isEmpty()))
        .toArray(String[]::new);
  }

  private List<Row> scores(String name, String text, String options) throws IOException {
    score(arguments(name, text, options));
    return spark
        .read()
        .parquet(path(name + "-out"))
        .select("id", "score")
        .sort("id")
        .collectAsList();
  }

  static Stream<Arguments> saved() {
    return Stream.of(
        Arguments.of("\uFEFF" + CLEAN.replace("\n", "\r\n"), ""),
        Arguments.of(CLEAN.replace("id,tenure,spend,plan", "ID,Tenure, SPEND ,\"Plan\""), ""),
        Arguments.of("\n" + CLEAN.replace("pro\n", "pro\n\n,,,\n") + "\n\n", ""),
        Arguments.of(CLEAN.replace(",", ", "), ""),
        Arguments.of("," + CLEAN.replace("\n0", "\n1,0"), ""),
        Arguments.of(CLEAN.replace("\n", ",\n"), ""),
        Arguments.of(CLEAN.replace(",", ";"), "--option sep=;"),
        Arguments.of("Customers\n\n" + CLEAN, "--skip-lines 2"),
        Arguments.of(CLEAN.replace(",,", ",NA,"), "--option nullValue=NA"));
  }

  @ParameterizedTest
  @MethodSource("saved")
  void theScoresAreThoseOfACleanFile(String text, String options) throws IOException {
    List<Row> expected = scores("clean.csv", CLEAN, "");
    assertThat(expected)
        .hasSize(2)
        .noneMatch(Row::anyNull)
        .first()
        .extracting(row -> row.get(0))
        .isEqualTo("007");
    assertThat(scores("saved.csv", text, options)).isEqualTo(expected);
  }

  static Stream<Arguments> unclear() {
    String object = "{\"tenure\": 1, \"spend\": 2, \"plan\": \"pro\"}\n";
    return Stream.of(
        Arguments.of("a.csv", CLEAN.replace(",", ";"), "--option sep=';'"),
        Arguments.of("a.csv", "Customers\n" + CLEAN, "--skip-lines"),
        Arguments.of("a.csv", CLEAN.replace("80.5", "\"80,5\""), "Column spend has '80,5'"),
        Arguments.of("a.csv", CLEAN.replace("12", "12d"), "Column tenure has '12d'"),
        Arguments.of("a.csv", CLEAN.replace(",,", ",NA,"), "--option nullValue="),
        Arguments.of("a.csv", CLEAN + "009,1,2\n", "number of fields"),
        Arguments.of("a.csv", CLEAN + "009,1,2,5,pro\n", "number of fields"),
        Arguments.of("a.jsonl", object + object.replace("2", "\"two\""), "Column spend has 'two'"),
        Arguments.of("a.jsonl", object + object.replace("}", ""), "one JSON object"),
        Arguments.of("a.csv", "", "is empty"),
        Arguments.of("a.txt", CLEAN, "--input-format"));
  }

  @ParameterizedTest
  @MethodSource("unclear")
  void whatIsUnclearOrMalformedIsNamed(String name, String text, String message)
      throws IOException {
    assertThat(refusal(arguments(name, text, ""))).contains(message).doesNotContain("PERMISSIVE");
  }

  @Test
  void anotherEncodingIsNeverReadWithLoss() throws IOException {
    Files.writeString(folder.resolve("a.csv"), CLEAN.replace("007", "José"), ISO_8859_1);
    assertThat(refusal("--input", path("a.csv"), "--output", path("out")))
        .contains("--option encoding=");
    score("--input", path("a.csv"), "--output", path("out"), "--option", "encoding=iso-8859-1");
    assertThat(spark.read().parquet(path("out")).where("id = 'José'").count()).isOne();
  }

  @Test
  void filesWhoseColumnsAreInAnotherOrderAreNotMixedUp() throws IOException {
    Files.writeString(Files.createDirectory(folder.resolve("in")).resolve("a.csv"), CLEAN);
    Files.writeString(folder.resolve("in/b.csv"), CLEAN.replace("tenure,spend", "spend,tenure"));
    assertThat(refusal("--input", path("in"), "--output", path("out"))).contains("same order");
  }

  @Test
  void aVectorIsManyColumnsOrOneArray() throws IOException {
    String model =
        "--model " + Path.of("src/main/resources/digits-torch/model.onnx").toAbsolutePath();
    String values = IntStream.range(0, 64).mapToObj(index -> "" + index % 16).collect(joining(","));
    String header = IntStream.range(0, 64).mapToObj(index -> "p" + index).collect(joining(","));
    assertThat(scores("wide.csv", "id," + header + "\na," + values, model + " --columns p*"))
        .noneMatch(Row::anyNull)
        .isEqualTo(scores("cell.csv", "id,pixels\na,\"[" + values + "]\"", model))
        .isEqualTo(scores("array.json", "{\"id\": \"a\", \"x\": [" + values + "]}", model));
    assertThat(refusal(arguments("bad.csv", "pixels\n\"[1, x]\"", model))).contains("not an array");
  }
}
