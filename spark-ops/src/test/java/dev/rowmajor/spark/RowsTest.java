package dev.rowmajor.spark;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowmajor.spark.shim.Scala;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Each kind of row gives the same result by each route. */
@ParameterizedClass
@EnumSource(LocalSparkTest.Route.class)
final class RowsTest extends LocalSparkTest {
  @Parameter Route route;

  @Test
  void wideResultsAreWholeAndNullsStayNull() {
    column(
        "array_repeat(1F, 20)",
        "NULL",
        "array_repeat(-2F, 17)",
        "CAST(sequence(1, 18) AS array<float>)");
    Outcome outcome = run(route, "SELECT relu(x), top_k(x, 16) FROM t");
    assertThat(outcome.numbers(0, 0)).hasSize(20).containsOnly(1);
    assertThat(outcome.text().get(1)).isEqualTo("null | null");
    assertThat(outcome.numbers(2, 0)).hasSize(17).containsOnly(0);
    assertThat(outcome.rows().get(3).getStruct(1).getList(1))
        .isEqualTo(LongStream.range(0, 16).mapToObj(rank -> 17 - rank).toList());
  }

  private Outcome select(String columns) {
    return run(route, "SELECT " + columns + " FROM t");
  }

  @Test
  void arraysOfEveryNumericTypeAreTensors() {
    List<String> types =
        List.of(
            "byte", "short", "int", "long", "float", "double", "decimal(4, 1)", "decimal(30, 1)");
    table(
        IntStream.range(0, types.size())
            .mapToObj(i -> "CAST(array(id, 1) AS array<%s>) AS c%d".formatted(types.get(i), i))
            .collect(joining(", ", "SELECT ", " FROM range(4)")));

    Outcome outcome =
        select(
            IntStream.range(0, types.size())
                .mapToObj("matmul(c%d, array(10F, 1F))"::formatted)
                .collect(joining(", ")));

    assertThat(outcome.rows()).hasSize(4);
    for (int row = 0; row < 4; row++) {
      assertThat(Scala.list(outcome.rows().get(row).toSeq())).containsOnly(10f * row + 1);
    }
  }

  @Test
  void numbersAndNestedArraysAreTensors() {
    table("SELECT id - 1 AS n, array(array(id, 1), array(-2, 3)) AS m FROM range(3)");
    assertThat(select("relu(n), relu(m)").text())
        .containsExactly(
            "0.0 | [[0.0, 1.0], [0.0, 3.0]]",
            "0.0 | [[1.0, 1.0], [0.0, 3.0]]",
            "1.0 | [[2.0, 1.0], [0.0, 3.0]]");
  }

  @Test
  void denseAndSparseVectorsMix() {
    spark.conf().set("spark.sql.parquet.columnarReaderBatchSize", 3);
    List<Row> rows =
        Stream.of(
                Vectors.dense(9, 9),
                Vectors.dense(1, 1),
                null,
                Vectors.sparse(2, new int[] {1}, new double[] {1}),
                Vectors.sparse(2, new int[0], new double[0]),
                Vectors.dense(0, 1))
            .map(vector -> RowFactory.create(new Object[] {vector}))
            .toList();
    table(spark.createDataFrame(rows, new StructType().add("x", SQLDataTypes.VectorType())));

    assertThat(select(F + ", x").text())
        .containsExactly(
            "[37.0, 83.0] | [9.0,9.0]",
            "[13.0, 27.0] | [1.0,1.0]",
            "null | null",
            "[12.0, 24.0] | (2,[1],[1.0])",
            "[10.0, 20.0] | (2,[],[])",
            "[12.0, 24.0] | [0.0,1.0]");
  }

  @Test
  void aNullOrANanStaysInItsRow() {
    column("array(1F, 1F)", "NULL", "array(0F, 1F)", "array(float('NaN'), 1F)", "array(1F, 1F)");
    assertThat(select(F).text())
        .containsExactly("[13.0, 27.0]", "null", "[12.0, 24.0]", "[NaN, NaN]", "[13.0, 27.0]");
  }

  @Test
  void aWrongLengthFailsAlthoughTheTotalFits() {
    column("array(1, 1)", "array(1)", "array(1, 1, 1)");
    assertThatThrownBy(() -> select(F))
        .hasMessageContainingAll("[BAD_ROW] dense(x", "column x", "expects 2 values", "has 1");
  }

  @Test
  void aNullInsideAnArrayFails() {
    column("array(1F, 1F)", "array(1F, 1F)", "array(1F, NULL)");
    assertThatThrownBy(() -> select(F))
        .hasMessageContainingAll("column x", "expected a number at index 1, but got null");
  }

  @Test
  void badRowsCanBecomeNullsWithoutTouchingOtherRowsOrCalls() {
    spark.conf().set("spark.rowmajor.badRows", "null");
    table(
        """
        SELECT * FROM VALUES
          (array(1F, 1F), 1F), (array(1F), 2F), (array(0F, 1F), NULL), (array(1F, NULL), 4F),
          (array(), 5F), (NULL, 6F), (array(1F, 1F), 7F) AS v(x, y)""");

    Outcome outcome = select(F + ", relu(y)");

    assertThat(outcome.text())
        .containsExactly(
            "[13.0, 27.0] | 1.0",
            "null | 2.0",
            "[12.0, 24.0] | null",
            "null | 4.0",
            "null | 5.0",
            "null | 6.0",
            "[13.0, 27.0] | 7.0");
    assertThat(outcome.report().badRows()).isEqualTo(route == Route.ROW_AT_A_TIME ? 0 : 3);
  }

  @Test
  void raggedNestedArraysAreBadRows() {
    spark.conf().set("spark.rowmajor.badRows", "null");
    column(
        "array(array(1), array(2, 3))",
        "array(NULL, array(1))",
        "array(array(1), NULL)",
        "array(array(1), array(2))",
        "array()");
    assertThat(select("relu(x)").text())
        .containsExactly("null", "null", "null", "[[1.0], [2.0]]", "[]");
  }

  @Test
  void rowsOfManyShapesAreEachRight() {
    table("SELECT id, array_repeat(2F, int(id * 7 % 20)) AS x FROM range(60)");
    assertThat(select("id, matmul(x, x)").rows())
        .hasSize(60)
        .allSatisfy(row -> assertThat(row.getFloat(1)).isEqualTo(4f * (row.getLong(0) * 7 % 20)));
  }

  @Test
  void manyBatchesKeepRowsInOrderAndBesideTheirColumns() {
    int count = 10_000;
    table("SELECT id, IF(id % 97 = 0, NULL, array(float(id), 1F)) AS x FROM range(" + count + ")");
    assertThat(select("id, " + F + "[0]").text())
        .isEqualTo(
            IntStream.range(0, count)
                .mapToObj(id -> id + " | " + (id % 97 == 0 ? "null" : (id + 12) + ".0"))
                .toList());
  }

  @Test
  void noRowsGiveNoRows() {
    table("SELECT array(1F, 1F) AS x WHERE false");
    assertThat(select(F).rows()).isEmpty();
  }

  @Test
  void columnsOfAnyTypePassThrough() {
    // So many shapes that the batch from the reader is cut into several.
    table(
        """
        SELECT array_repeat(1F, int(id)) AS x, id % 2 = 0, tinyint(id) b, smallint(id) s,
          int(id) i, float(id) f, double(id) d, id * 0.1, IF(id % 3 = 0, NULL, string(id)),
          binary(string(id)),
          date_add(DATE '2020-01-01', int(id)), timestamp_seconds(id), map(id, array(id)),
          named_struct('a', id, 'b', named_struct('c', array(string(id))))
        FROM range(20)""");
    List<String> plain = run("SELECT *, float(size(x)) FROM t").text();
    assertThat(select("*, matmul(x, x)").text()).isEqualTo(plain);
  }
}
