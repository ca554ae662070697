package dev.rowmajor.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class RowmajorModelTest extends LocalSparkTest {
  private RowmajorModel open(String sample) throws IOException {
    return RowmajorModel.of(Model.load(spark, Samples.open(spark, sample, folder)));
  }

  @Test
  void aPipelineWithItIsSavedAndLoadedAfterTheModelsFileIsGone() throws IOException {
    RowmajorModel towers = open("two-tower-torch").setOutputCols(new String[] {"", "embedding"});
    Dataset<Row> cases = table(spark.table("cases"));
    VectorAssembler after =
        new VectorAssembler().setInputCols(new String[] {"embedding", "item"}).setOutputCol("all");
    PipelineModel fitted = new Pipeline().setStages(new PipelineStage[] {towers, after}).fit(cases);
    List<String> before = Outcome.of(fitted.transform(cases)).text();
    fitted.save(path("saved"));
    FileUtils.deleteDirectory(folder.resolve("two-tower-torch").toFile());

    Dataset<Row> scored = PipelineModel.load(path("saved")).transform(cases);
    assertThat(Outcome.of(scored).text()).hasSize(Samples.CASES).isEqualTo(before);
    assertThat(scored.columns()).endsWith("embedding", "all").doesNotContain("score");
    assertThat(scored.schema().apply("embedding").dataType()).isEqualTo(SQLDataTypes.VectorType());
  }

  @ParameterizedTest
  @ValueSource(strings = {"churn-sklearn", "encoder-torch"})
  void aSavedDirectoryIsAModelToo(String sample) throws IOException {
    open(sample).write().save(path("saved"));

    Samples.assertRight(spark, path("saved"));
  }

  @Test
  void theFirstVersionOfTheFormatStillLoads() throws IOException, URISyntaxException {
    String saved = Path.of(getClass().getResource("/saved-v1").toURI()).toString();
    Samples.open(spark, "ranker-torch", folder);
    RowmajorModel ranker = RowmajorModel.load(saved);
    assertThat(ranker.getInputCols()).containsExactly("numeric", "ids");
    assertThat(ranker.getOutputCol()).isEqualTo("clicks");
    assertThat(ranker.transform(spark.table("cases")).columns()).endsWith("clicks");
    Samples.assertRight(spark, saved);
  }

  @Test
  void aLaterVersionOfTheFormatIsRefused() throws IOException {
    open("digits-torch").write().save(path("saved"));
    Files.delete(folder.resolve("saved/.rowmajor.json.crc"));
    Files.writeString(folder.resolve("saved/rowmajor.json"), "{\"formatVersion\": 2}");
    assertThatThrownBy(() -> RowmajorModel.load(path("saved")))
        .hasMessageContainingAll("version is '2'", "upgrade");
    Files.delete(folder.resolve("saved/rowmajor.json"));
    assertRefused(
        "SELECT predict('%s', 1)".formatted(path("saved")), "rowmajor.json", "not a whole");
  }

  @Test
  void paramsNameTheColumns() throws IOException {
    RowmajorModel digits = open("digits-torch");
    table("SELECT IF(id = 0, NULL, array_repeat(1F, 64)) AS `a.b` FROM range(2)");
    RowmajorModel named =
        digits.copy(new ParamMap().put(digits.outputCol(), "out")).setInputCol("a.b");
    assertThat(Outcome.of(named.transform(spark.table("t")).selectExpr("out IS NULL")).text())
        .containsExactly("true", "false");
    assertThat(named.transformSchema(spark.table("t").schema()).fieldNames())
        .containsExactly("a.b", "out");
    assertThat(digits.transform(spark.table("cases")).columns()).endsWith("logits");
    assertThatThrownBy(() -> named.setOutputCol("a.b").transform(spark.table("t")))
        .hasMessageContaining("already exists");
  }
}
