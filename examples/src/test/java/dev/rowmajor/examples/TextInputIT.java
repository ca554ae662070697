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
        Arguments.of("a.jsonl", object.strip() + object, "several JSON values"),
        Arguments.of("a.jsonl", object.strip() + "\uFEFF" + object, "several JSON values"),
        Arguments.of("a.csv", "", "is empty"),
        Arguments.of("_a.csv", CLEAN, "start with '_'"),
        Arguments.of("a.txt", CLEAN, "--input-format"));
  }

  @ParameterizedTest
  @MethodSource("unclear")
  void whatIsUnclearOrMalformedIsNamed(String name, String text, String message)
      throws IOException {
    assertThat(refusal(arguments(name, text, ""))).contains(message).doesNotContain("PERMISSIVE");
  }

  static Stream<Arguments> misread() {
    String object = "{\"tenure\": 1, \"spend\": 2, \"plan\": \"pro\"}\n";
    String typed = "--schema=id\tstring,tenure\tfloat,spend\tdecimal(9,2),plan\tstring";
    return Stream.of(
        Arguments.of("a.csv", CLEAN.replace("80.5", "\"80,5\""), typed, "Column spend has '80,5'"),
        Arguments.of("a.csv", CLEAN.replace("12", "12d"), typed, "Column tenure has '12d'"),
        Arguments.of("a.json", object.replace("{", "{\"ID\": \"a\", "), typed, "has 'ID'"),
        Arguments.of(
            "a.csv", CLEAN.replace("80.5", "\"80,5\""), typed + " --option nanValue=NA", "'80,5'"),
        Arguments.of("a.json", object + object, "--option multiLine=true", "one has several"),
        Arguments.of("a.json", object, "--columns *", "list them one by one"),
        Arguments.of("a.csv", "T\n" + CLEAN, "--skip-lines 1 --option encoding=UTF-16", "UTF-8"));
  }

  @ParameterizedTest
  @MethodSource("misread")
  void noOptionLetsAFileBeMisread(String name, String text, String options, String message)
      throws IOException {
    assertThat(refusal(arguments(name, text, options))).contains(message);
  }

  @Test
  void tabsASchemaAndAJsonArrayChangeNoScore() throws IOException {
    String array =
        """
        [{"id": "007", "tenure": 12, "spend": 80.5, "plan": "pro", "note": "}{"},
         {"id": "008", "spend": 3, "plan": "basic"}]
        """;
    assertThat(scores("clean.csv", CLEAN, ""))
        .isEqualTo(scores("a.tsv", CLEAN.replace(',', '\t'), ""))
        .isEqualTo(
            scores("a.csv", CLEAN, "--schema=id\tstring,tenure\tint,spend\tfloat,plan\tstring"))
        .isEqualTo(
            scores(
                "b.json",
                array,
                "--option multiLine=true --schema=id\tstring,tenure\tint,spend\tfloat,plan\tstring,absent\tint"))
        .isEqualTo(scores("b.csv", CLEAN.replace("tenure", "${x}"), "--columns ${x},spend,plan"))
        .isEqualTo(scores("a.json", array, "--option multiLine=true"));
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
    String fields =
        IntStream.range(0, 64)
            .mapToObj(index -> "\"p" + index + "\": " + index % 16)
            .collect(joining(","));
    assertThat(scores("wide.csv", "id," + header + "\na," + values, model + " --columns p*"))
        .noneMatch(Row::anyNull)
        .isEqualTo(scores("wide.json", "{\"id\": \"a\", " + fields + "}", model + " --columns p*"))
        .isEqualTo(scores("cell.csv", "id,pixels\na,\"[" + values + "]\"", model))
        .isEqualTo(scores("array.json", "{\"id\": \"a\", \"x\": [" + values + "]}", model));
    for (String cell : List.of("[1, x]", "[1] [9]", "[1],[9]", "[1]]", "[1],[9]] x", "null")) {
      assertThat(refusal(arguments("bad.csv", "pixels\n\"" + cell + "\"", model)))
          .contains("'" + cell + "', which is not an array");
    }
  }
}
