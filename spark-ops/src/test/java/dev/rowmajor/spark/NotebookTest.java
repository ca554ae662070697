package dev.rowmajor.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** No name and no value starts a line or a cell with one of a notebook's directives. */
final class NotebookTest extends LocalSparkTest {
  private static final String HOSTILE = "%html <b>a</b>\n%html <b>b</b>";

  @Test
  void aTableKeepsEachCellInItsPlace() {
    Dataset<Row> rows =
        spark
            .sql(
                "SELECT * FROM VALUES ('%html <b>', 'a\\tb\\nc', array(1)), ('', NULL, NULL), ('x', 'y', NULL)")
            .toDF("%html n", "n", "n");
    assertThat(Notebook.table(rows, 2))
        .isEqualTo("%table  %html n\tn\tn\n %html <b>\ta b c\t[1]\n \tnull\tnull\n");
  }

  @Test
  void soDoExplanationsAndErrors() {
    Dataset<Row> rows = spark.range(1).selectExpr("array(id)").toDF(HOSTILE);
    assertThat(Rowmajor.explain(rows.select(functions.relu(rows.col(HOSTILE)))))
        .contains("<b>b")
        .doesNotContain("\n%");
    assertThatThrownBy(() -> spark.sql("SELECT tensor_op('" + HOSTILE + "', 1)"))
        .hasMessageContaining("<b>b")
        .hasMessageNotContaining("\n%");
  }
}
