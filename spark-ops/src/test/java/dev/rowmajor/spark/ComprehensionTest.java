package dev.rowmajor.spark;

import static dev.rowmajor.spark.functions.comprehension;
import static dev.rowmajor.spark.functions.options;
import static dev.rowmajor.spark.functions.tensor;
import static java.util.stream.Collectors.joining;
import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowmajor.kernels.tensor.Tensor;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.ErrorMessageFormat;
import org.apache.spark.SparkThrowableHelper;
import org.apache.spark.sql.AnalysisException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

final class ComprehensionTest extends LocalSparkTest {
  private static final String SMOOTH =
      "def smooth(float(T) X, float(W) Taps) -> (Y) { Y(t) +=! X(t + w) * Taps(w) }";
  private static final String TOTAL = "def total(float(N) X) -> (s) { s +=! X(n) }";
  private static final String BAG =
      call(
          "def bag(float(V, D) Table, int32(L) Ids) -> (Sum) { Sum(d) +=! Table(Ids(l), d) }",
          "array(array(1, 2), array(10, 20)), x");

  private static String call(String source, String arguments) {
    return "comprehension('" + source + "', " + arguments + ")";
  }

  private static String select(String source, String arguments) {
    return "SELECT " + call(source, arguments) + " FROM t";
  }

  @ParameterizedTest
  @EnumSource
  void rowsOfDifferentLengthsGiveResultsOfDifferentLengths(Route route) {
    column("array(1, 2, 3)", "array(5, 7)", "NULL", "array(9)", "array(0, 1, 0)");
    assertThat(run(route, select(SMOOTH, "x, array(1, 10)")).text())
        .containsExactly("[21.0, 32.0]", "[75.0]", "null", "[]", "[10.0, 1.0]");
  }

  @ParameterizedTest
  @EnumSource
  void anEmptyArrayHasTheInnerLengthsThatAreExpected(Route route) {
    column("array(array(1, 2))", "CAST(array() AS array<array<int>>)");
    String totals = call("def f(float(M, 2) X) -> (Y) { Y(j) +=! X(i, j) }", "x");
    String weighed =
        call(
            "def f(float(M, N) X, float(N) W) -> (Y) { Y(i) +=! X(i, j) * W(j) }",
            "x, array(1, 10)");
    assertThat(run(route, "SELECT %s, %s, %s FROM t".formatted(totals, weighed, F)).text())
        .containsExactly("[1.0, 2.0] | [21.0] | [[15.0, 31.0]]", "[0.0, 0.0] | [] | []");
  }

  @Test
  void manyCallsOnRowsOfManyLengthsShareOneBudget() {
    table("SELECT array_repeat(1F, int(id % 500) + 1) AS x FROM range(1000)");
    String sums =
        IntStream.range(0, 8)
            .mapToObj(
                j ->
                    "sum(" + call("def f(float(N) X) -> (y) { y +=! X(i) + " + j + " }", "x") + ")")
            .collect(joining(" + "));
    assertThat(run("SELECT " + sums + " FROM t").numbers(0, 0)).containsExactly(36.0 * 500 * 501);
  }

  @Test
  void anArgumentOfAnotherTypeIsLocatedAndPySparkCanShowTheError() {
    assertThatThrownBy(() -> spark.sql("SELECT " + call("def f(int32 a) -> (y) { y = a }", "0.5")))
        .hasMessageContainingAll("TYPE_MISMATCH", "line 1, column 13", "a must be int32")
        .isInstanceOfSatisfying(
            AnalysisException.class,
            error ->
                assertThat(SparkThrowableHelper.getMessage(error, ErrorMessageFormat.STANDARD()))
                    .contains("a must be int32"));
  }

  @Test
  void javaCallsItWithConstantsAndOptions() {
    Outcome outcome =
        Outcome.of(
            column("array(1, 2, 3)")
                .select(
                    comprehension(SMOOTH, col("x"), tensor(Tensor.of(new float[] {1, 10}))),
                    comprehension(
                        SMOOTH + TOTAL, col("x"), options(Map.of("entry", "total", "unroll", 2)))));
    assertThat(outcome.text()).containsExactly("[21.0, 32.0] | 6.0");
    assertThat(outcome.batches()).hasSize(1);
  }

  @ParameterizedTest
  @EnumSource
  void severalOutputsFormAStructAndBoolsAndIntsKeepTheirTypes(Route route) {
    String source =
        """
        def pick(int32(N) X, bool(N) Keep, bool flip) -> (Kept, Odd, count, some) {
          Kept(n) = Keep(n) != flip ? X(n) : 0
          Odd(n) = X(n) % 2 == 1
          count +=! int32(Keep(n))
          some = count > 1
        }""";
    table(
        "SELECT * FROM VALUES (array(2147483647, 2), array(true, false), false), (array(-3, 4), array(true, true), true), (array(6, 7), array(false, true), false) AS v(x, keep, flip)");
    Outcome outcome = run(route, select(source, "x, keep, flip"));
    assertThat(outcome.rows().get(0).schema().fields()[0].dataType().catalogString())
        .isEqualTo("struct<Kept:array<int>,Odd:array<boolean>,count:int,some:boolean>");
    assertThat(outcome.text())
        .containsExactly(
            "{[2147483647, 0], [true, false], 1, false}",
            "{[0, 0], [true, false], 2, true}",
            "{[0, 7], [false, true], 1, false}");
    assertThat(
            run(route, "SELECT x FROM t WHERE " + call(source, "x, keep, flip") + ".some").text())
        .containsExactly("[-3, 4]");
  }

  @Test
  void aConstantIntegerMayBoundARangeAndACallMayHaveNoColumn() {
    column("array(1, 2, 3)");
    String head = "def head(float(N) X, int32 k) -> (Y) { Y(n) = X(n) where n in 0:k }";
    assertThat(run(select(head, "x, 2")).text()).containsExactly("[1.0, 2.0]");
    assertThat(run(select(head, "array(4, 5), 1")).text()).containsExactly("[4.0]");
  }

  @Test
  void mappingOptionsChangeTheKernelsButNotTheResult() {
    column("array(1, 1)");
    String layer = "def layer(float(K) X, float(N, K) W) -> (Y) { Y(n) +=! X(k) * W(n, k) }";
    String arguments = "x, array(array(1, 2), array(3, 4))";
    Outcome tuned = run(select(layer, arguments));
    Outcome generated = run(select(layer, arguments + ", map('library', 'false', 'tile', '7')"));
    assertThat(tuned.text()).containsExactly("[3.0, 7.0]").isEqualTo(generated.text());
    assertThat(tuned.report().kernels()).singleElement().asString().endsWith("vector-product");
    assertThat(generated.report().kernels()).singleElement().asString().endsWith("-loop");
  }

  @Test
  void mistakesAreRefusedInAnalysisWithTheirPlace() {
    column("array(1.5, 2.5)");
    assertRefused(
        select("def f(float(N) X) -> (Y) {\n  Y(n) = Z(n)\n}", "x"),
        "[UNKNOWN_NAME] line 2, column 10",
        "Y(n) = Z(n)\n           ^");
    assertRefused(select("def f(", "x"), "[SYNTAX_ERROR] line 1");
    assertRefused(select(SMOOTH, "x"), "line 1, column 5");
    assertRefused(select(SMOOTH, "x, 1"), "line 1", "Taps");
    assertRefused(select(TOTAL, "x, map('entry', 'sum')"), "no definition 'sum'", "[total]");
    assertRefused(select(TOTAL, "x, map('tiles', 1)"), "no option 'tiles'");
    assertRefused(select(TOTAL, "x, map('tile', 'big')"), "[TYPE_MISMATCH]", "'tile'");
    assertRefused(select(TOTAL, "x, map('block', 33)"), "[LIMIT_EXCEEDED]", "multiple of 32");
    assertRefused("SELECT " + BAG + " FROM t", "line 1, column 37", "Ids must be int32");
    assertRefused("SELECT comprehension(string(x), x) FROM t", "the source, as a constant string");
  }

  @ParameterizedTest
  @EnumSource
  void anIdOutOfRangeIsABadRowThatShiftsNoOther(Route route) {
    column(
        "array(0, 1)",
        "array(0, 2)",
        "array(1, 1)",
        "array(-1)",
        "NULL",
        "array(1)",
        "array(0, 0)");
    String query = "SELECT " + BAG + " FROM t";
    assertThatThrownBy(() -> run(route, query))
        .hasMessageContainingAll("[BAD_ROW]", "comprehension(bag", "line 1", "Table");
    spark.conf().set("spark.rowmajor.badRows", "null");
    Outcome outcome = run(route, query);
    assertThat(outcome.text())
        .containsExactly(
            "[11.0, 22.0]", "null", "[20.0, 40.0]", "null", "null", "[10.0, 20.0]", "[2.0, 4.0]");
    if (route != Route.ROW_AT_A_TIME) {
      assertThat(outcome.report().badRows()).isEqualTo(2);
      assertThat(outcome.report().rowsScored()).isEqualTo(4);
    }
  }

  @ParameterizedTest
  @EnumSource
  void badRowsOfAStructAreNullInEveryBatch(Route route) {
    table("SELECT id, int(id % 7) AS x FROM range(0, 10000, 1, 1)");
    spark.conf().set("spark.rowmajor.badRows", "null");
    String source = "def f(int32 x) -> (q, r) { q = 60 / x  r = 60 % x }";
    Outcome outcome = run(route, "SELECT id, " + call(source, "x") + " FROM t");
    assertThat(outcome.text())
        .isEqualTo(
            IntStream.range(0, 10_000)
                .mapToObj(id -> id + " | " + (id % 7 == 0 ? "null" : "{" + 60 / (id % 7) + ", 0}"))
                .toList());
  }

  @ParameterizedTest
  @EnumSource
  void aBigintThatIsNoInt32IsABadRowAndNeverWraps(Route route) {
    column("array(1L)", "array(0L)", "array(1L)", "array(4294967297L)", "array(0L)");
    String query = "SELECT " + BAG + " FROM t";
    assertThatThrownBy(() -> run(route, query))
        .hasMessageContainingAll("[BAD_ROW]", "int32", "4294967297");
    spark.conf().set("spark.rowmajor.badRows", "null");
    assertThat(run(route, query).text())
        .containsExactly("[10.0, 20.0]", "[1.0, 2.0]", "[10.0, 20.0]", "null", "[1.0, 2.0]");
    assertRefused(query.replace(", x)", ", array(4294967297L))"), "int32", "4294967297");
  }

  @Test
  void itSharesOneGraphWithTheCallsAroundIt() {
    column("array(1, 1)", "array(0, 1)");
    Outcome outcome =
        run(
            "SELECT relu("
                + call(SMOOTH, F + ", array(2, -1)")
                + "), "
                + call(TOTAL, F)
                + " FROM t");
    assertThat(outcome.text()).containsExactly("[0.0] | 40.0", "[0.0] | 36.0");
    Outcome nested =
        run("SELECT dense(" + call(SMOOTH, F + ", array(2, 1)") + ", array(array(2))) FROM t");
    assertThat(nested.text()).containsExactly("[106.0]", "[96.0]");
    assertThat(nested.batches()).hasSize(1);
    assertThat(nested.report().rowsScored()).isEqualTo(2);
  }

  @Test
  void equalCallsAreScoredOnceAndThoseThatOnlyShareANameAreNot() {
    column("array(2, 3)");
    Outcome same = run("SELECT " + call(TOTAL, "x") + ", 1 + " + call(TOTAL, "x") + " FROM t");
    assertThat(same.text()).containsExactly("5.0 | 6.0");
    assertThat(same.report().rowsScored()).isEqualTo(1);
    assertThat(
            run("SELECT "
                    + call(TOTAL, "x")
                    + ", "
                    + call(TOTAL.replace("+=!", "*=!"), "x")
                    + " FROM t")
                .text())
        .containsExactly("5.0 | 6.0");
  }
}
