package dev.rowmajor.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real exports give their frameworks' answers. */
final class SamplesTest extends LocalSparkTest {
  @ParameterizedTest
  @MethodSource("dev.rowmajor.spark.Samples#names")
  void eachGivesItsExpectedColumns(String name) throws IOException {
    Outcome outcome = Samples.assertRight(spark, Samples.open(spark, name, folder));
    assertThat(outcome.batches()).hasSize(1);
    assertThat(outcome.report().rowsScored()).isEqualTo(Samples.CASES);
  }

  @ParameterizedTest
  @EnumSource
  void nullsAreTheMissingValuesThatAModelImputes(Route route) throws IOException {
    String path = Samples.open(spark, "churn-sklearn", folder);
    table(
            """
            SELECT IF(isnan(tenure), NULL, tenure) AS tenure, IF(isnan(spend), NULL, double(spend)) AS spend,
              plan, expected_output_label, expected_output_probability FROM cases""")
        .createOrReplaceTempView("cases");
    assertThat(spark.table("cases").where("tenure IS NULL OR spend IS NULL").count()).isPositive();
    take(route);
    Samples.assertRight(spark, path);
  }

  @Test
  void otherNullsGiveNull() throws IOException {
    Model.load(spark, Samples.open(spark, "churn-sklearn", folder)).register("churn");
    table(
        "SELECT IF(id = 0, NULL, named_struct('plan', IF(id = 1, NULL, 'pro'), 'tenure', int(NULL), 'spend', 9)) AS s FROM range(3)");
    assertThat(
            run("SELECT churn(s).output_label IS NULL, churn(NULL, 9, s.plan) IS NULL FROM t")
                .text())
        .containsExactly("true | true", "true | true", "false | false");
  }

  @Test
  void labelsAndMapsHaveTheirOwnTypes() throws IOException {
    Model.load(spark, Samples.open(spark, "churn-sklearn", folder)).register("churn");
    assertThat(
            spark.sql("SELECT churn(tenure, spend, plan) AS s FROM cases").schema().simpleString())
        .isEqualTo("struct<s:struct<output_label:string,output_probability:map<string,float>>>");
    Outcome outcome =
        run(
            """
            SELECT count(*), count_if(s.output_probability['leaves'] > 0.5)
            FROM (SELECT churn(tenure, spend, plan) AS s FROM cases) WHERE s.output_label = 'leaves'""");
    long leaving = spark.table("cases").where("expected_output_label = 'leaves'").count();
    assertThat(outcome.text()).containsExactly(leaving + " | " + leaving);
    assertThat(outcome.report().rowsScored()).isEqualTo(Samples.CASES);
    assertRefused("SELECT churn(tenure, spend, 1) FROM cases", "input 'plan'", "expects strings");
  }

  @ParameterizedTest
  @ValueSource(longs = {-1, 500, Long.MAX_VALUE})
  void anIdOutsideItsTableIsABadRowUnlessNoOutputNeedsIt(long id) throws IOException {
    Model.load(spark, Samples.open(spark, "two-tower-torch", folder)).register("towers");
    table("SELECT `user` AS u, context, IF(`user` % 2 = 0, item, " + id + ") AS i FROM cases");
    assertThatThrownBy(() -> run("SELECT towers(u, context, i) FROM t"))
        .hasMessageContainingAll("BAD_ROW", "expected an id from 0 to 499 in 'item'");

    Outcome users = run("SELECT towers(u, context, i, map('outputs', 'user_embedding')) FROM t");
    assertThat(users.report().rowsScored()).isEqualTo(Samples.CASES);
    assertThat(users.report().kernels()).noneMatch(kernel -> kernel.contains("sigmoid"));

    spark.conf().set("spark.rowmajor.badRows", "null");
    assertThat(run("SELECT (towers(u, context, i) IS NULL) = (u % 2 = 1) FROM t").text())
        .containsOnly("true");
  }

  @Test
  void aSequenceLongerThanTheModelsPositionsIsABadRow() throws IOException {
    Model.load(spark, Samples.open(spark, "encoder-torch", folder)).register("embed");
    table("SELECT array_repeat(1L, int(id)) AS ids FROM range(64, 66)");
    spark.conf().set("spark.rowmajor.badRows", "null");
    assertThat(run("SELECT size(ids), embed(ids, ids) IS NULL FROM t").text())
        .containsExactly("64 | false", "65 | true");
  }

  @Test
  void describeShowsWhatAModelTakesGivesAndCosts() throws IOException {
    assertThat(Model.load(spark, Samples.open(spark, "digits-torch", folder)).describe())
        .isEqualTo(
            """
            Inputs
              pixels: float32[64]
            Outputs
              logits: float32[10]
            Layers
              dense([64], [96, 64], [96]) -> float32[96]
              relu([96]) -> float32[96]
              dense([96], [10, 96], [10]) -> float32[10]
            Parameters: 7,210
            Operations for each row: 14,304""");
  }

  @ParameterizedTest
  @EnumSource
  void topKGivesTheLargestFirst(Route route) {
    column("array(1F, 3F, 3F, float('NaN'))", "array(-1F, -2F)", "NULL");
    assertThat(run(route, "SELECT top_k(x, 2), top_k(x, 1).indices FROM t").text())
        .containsExactly(
            "{[NaN, 3.0], [3, 1]} | [3]", "{[-1.0, -2.0], [0, 1]} | [0]", "null | null");
    assertThatThrownBy(() -> run("SELECT top_k(x, 3) FROM t"))
        .hasMessageContainingAll("BAD_ROW", "at least 3 values");
    assertRefused("SELECT top_k(x, size(x)) FROM t", "k must be one constant");
  }
}
