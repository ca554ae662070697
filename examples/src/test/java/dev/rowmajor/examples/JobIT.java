package dev.rowmajor.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the job reads and writes, and what it refuses to lose. */
final class JobIT extends JobRig {
  private static void assertRight(Dataset<Row> written) {
    assertThat(
            written
                .where(
                    "score.output_label = label AND abs(score.output_probability['leaves'] - leaves) < 1e-4")
                .count())
        .isEqualTo(200);
  }

  private String input() {
    cases().write().parquet(path("in"));
    return path("in");
  }

  @ParameterizedTest
  @CsvSource({"parquet, orc", "orc, json", "json, parquet", "csv, parquet"})
  void eachFormatGivesTheFrameworksAnswers(String from, String to) {
    cases().write().option("header", true).format(from).save(path("in"));
    assertThat(score("--input", path("in"), "--output", path("out." + to)))
        .contains("200 scored", "0 bad", "Device:   cpu", "rows a second");
    assertRight(spark.read().format(to).load(path("out." + to)));
  }

  @Test
  void columnsAreListedAndKeptByNameOrPattern() {
    cases().toDF("a.1", "a`2", "b", "label", "leaves").write().parquet(path("in"));
    score(
        "--input",
        path("in"),
        "--output",
        path("out"),
        "--columns",
        "a*,B",
        "--keep",
        "l*",
        "--output-format",
        "ORC");
    assertThat(spark.read().orc(path("out")).columns()).containsExactly("label", "leaves", "score");
    assertRight(spark.read().orc(path("out")));
    assertThat(refusal("--input", path("in"), "--dry-run"))
        .contains("[tenure, spend, plan]", "a.1", "--columns");
  }

  @Test
  void aDryRunDescribesAndExplainsAndWritesNothing() {
    assertThat(score("--input", input(), "--output", path("out"), "--dry-run"))
        .contains("Parameters:", "TensorBatch", "device: cpu");
    assertThat(folder.resolve("out")).doesNotExist();
  }

  @Test
  void outputIsReplacedOnlyWhenAskedAndOnlyByAWholeResult() throws IOException {
    Path old =
        Files.writeString(Files.createDirectory(folder.resolve("out")).resolve("old"), "keep");
    Files.writeString(folder.resolve("bad.csv"), "tenure,spend,plan\n1,x,pro\n");
    assertThat(refusal("--input", input(), "--output", path("out"))).contains("--overwrite");
    assertThat(refusal("--input", path("bad.csv"), "--output", path("out"), "--overwrite"))
        .contains("'x'");
    assertThat(old).hasContent("keep");
    score("--input", path("in"), "--output", path("out"), "--overwrite");
    assertThat(old).doesNotExist();
    assertRight(spark.read().parquet(path("out")));
    assertThat(folder.toFile().list()).containsOnly("in", "out", "bad.csv");
  }

  @ParameterizedTest
  @CsvSource({
    "in, in",
    "in, in/",
    "in, .",
    "in, in/scores",
    "in, link",
    "link, in",
    "i*, in",
    "in, new/../in"
  })
  void theInputIsNeverWrittenOver(String input, String output) throws IOException {
    Files.createSymbolicLink(folder.resolve("link"), Path.of(input()));
    assertThat(refusal("--input", path(input), "--output", path(output), "--overwrite"))
        .contains("which the job reads");
    assertThat(spark.read().parquet(path("in")).count()).isEqualTo(200);
  }

  @ParameterizedTest
  @CsvSource({"in/a.csv", "in"})
  void norIsWhatAPatternMatches(String output) throws IOException {
    Path file = Files.createDirectory(folder.resolve("in")).resolve("a.csv");
    Files.writeString(file, "Title\ntenure,spend,plan\n1,2,pro\n");
    assertThat(
            refusal(
                "--input",
                path("i*/*.csv"),
                "--skip-lines=1",
                "--output-format=json",
                "--output",
                path(output),
                "--overwrite"))
        .contains("which the job reads");
    assertThat(file).exists();
  }

  @Test
  void norIsAModelsSideFile() throws IOException {
    Path digits = Path.of("src/main/resources/digits-torch");
    Files.copy(digits.resolve("model.onnx"), folder.resolve("model.onnx"));
    Path side = Files.copy(digits.resolve("model.onnx.data"), folder.resolve("model.onnx.data"));
    assertThat(
            refusal(
                "--model=" + path("model.onnx"),
                "--input=" + digits.resolve("cases.parquet"),
                "--columns=pixels",
                "--output=" + side,
                "--overwrite"))
        .contains("which the job reads");
    assertThat(side).hasSameBinaryContentAs(digits.resolve("model.onnx.data"));
  }

  @ParameterizedTest
  @CsvSource({"in/more", "in/zip=1"})
  void noFileIsPassedOverInSilence(String subdirectory) {
    input();
    cases().write().parquet(path(subdirectory));
    assertThat(refusal("--input", path("in"), "--output", path("out")))
        .contains("--option recursiveFileLookup=true");
    assertThat(
            score(
                "--input",
                path("in"),
                "--output",
                path("out"),
                "--option=recursiveFileLookup=true"))
        .contains("400 scored");
  }

  @ParameterizedTest
  @CsvSource({"csv", "json"})
  void partitionsOfTextAreColumns(String format) {
    cases()
        .selectExpr("*", "'007' AS value")
        .write()
        .option("header", true)
        .partitionBy("value")
        .format(format)
        .save(path("in"));
    score("--input", path("in"), "--output", path("out"));
    assertRight(spark.read().parquet(path("out")).where("value = '007'"));
  }

  @Test
  void aLayoutThatSparkReadsWholeIsTaken() throws IOException {
    cases().write().json(path("in/data/day=1"));
    Files.createFile(folder.resolve("in/data/day=1_$folder$"));
    score("--input", path("in"), "--output", path("out"));
    assertRight(spark.read().parquet(path("out")).where("day = '1'"));
    Files.writeString(folder.resolve("in/data/notes.csv"), "notes");
    assertThat(
            score(
                "--input",
                path("in/data"),
                "--output",
                path("out2"),
                "--option=pathGlobFilter=*.json"))
        .contains("200 scored");
  }

  @Test
  void aPatternIsNotOrderedByAFileThatLacksSomeOfIt() throws IOException {
    Dataset<Row> all = cases().toDF("x1", "x2", "x3", "label", "leaves");
    all.limit(0).drop("x1").write().parquet(path("in/day=1"));
    all.write().parquet(path("in/day=2"));
    score("--input", path("in"), "--output", path("out"), "--columns", "x*");
    assertRight(spark.read().parquet(path("out")));
  }

  @Test
  void linksSurvive() throws IOException {
    Path out = Files.createDirectory(folder.resolve("out"));
    Path inner = Files.createSymbolicLink(out.resolve("in"), Path.of(input()));
    assertThat(refusal("--input", inner.toString(), "--output", path("out"), "--overwrite"))
        .contains("which the job reads");
    Path outer = Files.createSymbolicLink(folder.resolve("latest"), out);
    score("--input", path("in"), "--output", path("latest"), "--overwrite");
    assertThat(outer).isSymbolicLink();
    assertRight(spark.read().parquet(path("out")));
    assertThat(spark.read().parquet(path("in")).count()).isEqualTo(200);
  }

  @Test
  void aTableOfTextIsAsStrictAsItsFiles() throws IOException {
    Files.writeString(Files.createDirectory(folder.resolve("in")).resolve("a.csv"), "1,x,pro\n");
    spark.sql(
        "CREATE TABLE texts (tenure float, spend float, plan string) USING csv LOCATION '%s'"
            .formatted(path("in")));
    assertThat(refusal("--input-table", "texts", "--output", path("out")))
        .contains("a.csv", "\"x\"");
    assertThat(refusal("--input-table", "texts", "--output", path("in/scores")))
        .contains("which the job reads");
  }

  @Test
  void jsonHoldsAMapWithIntegerKeys() {
    cases().selectExpr("*", "map(1, 0.5) AS odds").write().parquet(path("in"));
    score("--input", path("in"), "--output", path("out.json"));
    assertThat(spark.read().json(path("out.json")).where("odds.`1` = 0.5").count()).isEqualTo(200);
  }

  @Test
  void tablesAreReadAndWrittenWithTheSameCare() throws IOException {
    cases().write().saveAsTable("customers");
    spark.sql("CREATE VIEW everyone AS SELECT * FROM customers");
    score("--input-table", "customers", "--output-table", "scores");
    assertThat(refusal("--input-table", "customers", "--output-table", "scores"))
        .contains("--overwrite");
    Files.writeString(folder.resolve("bad.csv"), "tenure,spend,plan\n1,x,pro\n");
    assertThat(refusal("--input", path("bad.csv"), "--output-table", "scores", "--overwrite"))
        .contains("'x'");
    assertRight(spark.table("scores"));
    score("--input-table", "everyone", "--output-table", "scores", "--overwrite", "--keep", "l*");
    assertThat(spark.table("scores").columns()).hasSize(3);

    assertThat(
            refusal(
                "--input-table", "everyone", "--output-table", "default.CUSTOMERS", "--overwrite"))
        .contains("reads the table");
    String files = spark.conf().get("spark.sql.warehouse.dir") + "/customers";
    assertThat(refusal("--input", files, "--output-table", "customers", "--overwrite"))
        .contains("which the job reads");
    assertThat(refusal("--input-table", "customers", "--output", files, "--overwrite"))
        .contains("which the job reads");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--input nowhere --dry-run | no file to read",
        "--input-table nowhere --dry-run | cannot be found",
        "--input IN | name the output",
        "--input IN --output out.csv | CSV cannot hold",
        "--input IN --dry-run --keep nothing | --keep names 'nothing'",
        "--input IN --dry-run --score-column plan | --score-column",
        "--input IN --dry-run --columns spend,tenure,plan | tenure",
        "--input IN --dry-run --input-format orc | --input-format",
        "--input IN --dry-run --model none.onnx | no such file",
        "--input IN --input IN | given twice",
        "--input a[1].csv --dry-run | backslash",
        "--input IN --dry-run --skip-lines 1 | only to CSV",
        "--input IN --wrong | Unknown option",
        "--dry-run | --input"
      })
  void aMistakeTakesOneLine(String arguments, String message) {
    String input = arguments.contains("IN") ? input() : "";
    assertThat(
            refusal(
                Stream.of(arguments.split(" "))
                    .map(word -> word.equals("IN") ? input : word)
                    .toArray(String[]::new)))
        .contains(message);
  }
}
