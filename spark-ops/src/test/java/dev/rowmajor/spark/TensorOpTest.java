package dev.rowmajor.spark;

import static dev.rowmajor.spark.functions.options;
import static dev.rowmajor.spark.functions.tensor_op;
import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

final class TensorOpTest extends LocalSparkTest {
  private static final String SQUARE = "def square(double(N) X) -> (Y) { Y(n) = X(n) * X(n) }";

  @ParameterizedTest
  @EnumSource
  void builtInOperatorsAreCalledByNameWithTheirAttributes(Route route) {
    column("array(-2, 4)");
    assertThat(
            run(
                    route,
                    "SELECT tensor_op('leaky_relu', x, map('alpha', 0.5)), tensor_op('add', x, 1), tensor_op('reshape', x, map('shape', array(2, 1))) FROM t")
                .text())
        .containsExactly("[-1.0, 4.0] | [-1.0, 5.0] | [[-2], [4]]");
  }

  @Test
  void javaPassesAttributesAsOptions() {
    assertThat(
            Outcome.of(
                    column("array(-2, 4)")
                        .select(tensor_op("leaky_relu", col("x"), options(Map.of("alpha", 0.25)))))
                .text())
        .containsExactly("[-0.5, 4.0]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          array(1, 2)              | 'transpose', x                   | array<int>     | [1, 2]
          array(9007199254740993L) | 'transpose', x                   | array<bigint>  | [9007199254740993]
          array(true, false)       | 'transpose', x                   | array<boolean> | [true, false]
          array(1, 2)              | 'divide', x, 2                   | array<double>  | [0.5, 1.0]
          array(1, 2)              | 'divide', x, 2F                  | array<float>   | [0.5, 1.0]
          array(-1.5D, 2.9D)       | 'cast', x, map('to', 'int32')    | array<int>     | [-1, 2]
          array(0, 7)              | 'cast', x, map('to', 'bool')     | array<boolean> | [false, true]
          """)
  void integersStayIntegersWhereTheSchemaAllows(
      String value, String arguments, String type, String result) {
    column(value);
    Outcome outcome = run("SELECT tensor_op(" + arguments + ") FROM t");
    assertThat(outcome.rows().get(0).schema().fields()[0].dataType().catalogString())
        .isEqualTo(type);
    assertThat(outcome.text()).containsExactly(result);
  }

  @Test
  void mistakesAreRefusedInAnalysis() {
    column("array(1, 2)");
    assertRefused("SELECT tensor_op('rleu', x) FROM t", "no operator 'rleu'", "relu");
    assertRefused("SELECT tensor_op() FROM t", "the operator's name");
    assertRefused(
        "SELECT tensor_op('add', x) FROM t", "add: takes the arguments [a, b], but got 1");
    assertRefused("SELECT tensor_op('elu', x, map('beta', 1)) FROM t", "no option 'beta'");
    assertRefused("SELECT tensor_op('elu', x, map('alpha', 'big')) FROM t", "[TYPE_MISMATCH]");
    assertRefused("SELECT tensor_op('elu', true) FROM t", "cast it to numbers");
  }

  @ParameterizedTest
  @EnumSource
  void aDefinitionIsAnOperatorOfItsSessionUntilItIsReplaced(Route route) {
    column("array(1, 3)");
    String query = "SELECT tensor_op('square', x) FROM t";
    assertThat(Rowmajor.define(spark, "def one() -> (y) { y = 1 } " + SQUARE))
        .containsExactly("one", "square");
    assertThat(run(route, query).text()).containsExactly("[1.0, 9.0]");
    assertThat(run("SELECT tensor_op('one') FROM t").text()).containsExactly("1");
    Rowmajor.define(spark, SQUARE.replace('*', '+'));
    assertThat(run(route, query).text()).containsExactly("[2.0, 6.0]");
    spark = spark.newSession();
    assertRefused("SELECT tensor_op('square', array(1))", "no operator 'square'");
  }

  @Test
  void sqlDefinesAnOperatorWithSet() {
    column("array(1, 3)");
    spark.sql("SET spark.rowmajor.operator.square = " + SQUARE);
    assertThat(run("SELECT tensor_op('square', x) FROM t").text()).containsExactly("[1.0, 9.0]");
    spark.sql("SET spark.rowmajor.operator.cube = " + SQUARE);
    assertRefused(
        "SELECT tensor_op('cube', x) FROM t",
        "spark.rowmajor.operator.cube",
        "no definition 'cube'");
  }

  @Test
  void aDefinitionMustBeValidAndMayNotTakeARegisteredName() {
    String relu = SQUARE.replace("square", "relu");
    assertThatThrownBy(() -> Rowmajor.define(spark, SQUARE + relu))
        .hasMessageContainingAll("[DUPLICATE_NAME]", "relu is already registered by Rowmajor");
    assertThatThrownBy(() -> Rowmajor.define(spark, SQUARE + " def"))
        .hasMessageContaining("[SYNTAX_ERROR] line 1");
    assertRefused("SELECT tensor_op('square', array(1))", "no operator 'square'");
    spark.conf().set("spark.rowmajor.operator.relu", relu);
    assertRefused("SELECT tensor_op('relu', array(1))", "[DUPLICATE_NAME]");
  }
}
