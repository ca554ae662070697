package dev.rowmajor.spark;

import static java.util.stream.Collectors.joining;

import dev.rowmajor.kernels.error.Text;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Output for Zeppelin, in which names and data stay text. */
public final class Notebook {
  private Notebook() {}

  /**
   * A table to print in a paragraph. Zeppelin's own {@code z.show} takes a cell that starts with
   * {@code %html} for a page to render. Here such a cell gets a space in front.
   */
  public static String table(Dataset<?> rows, int maxRows) {
    Dataset<Row> plain =
        rows.toDF(
            IntStream.range(0, rows.columns().length)
                .mapToObj(index -> "c" + index)
                .toArray(String[]::new));
    Column[] texts =
        Stream.of(plain.columns())
            .map(name -> plain.col(name).cast("string"))
            .toArray(Column[]::new);
    return Stream.concat(
            Stream.of(line(Stream.of(rows.columns()))),
            plain.select(texts).takeAsList(maxRows).stream()
                .map(row -> line(IntStream.range(0, row.size()).mapToObj(row::getString))))
        .collect(joining("\n", "%table ", "\n"));
  }

  private static String line(Stream<String> cells) {
    // An empty line would end the table.
    return cells
        .map(cell -> Text.inert(String.valueOf(cell).replaceAll("\\p{Cntrl}|^$", " ")))
        .collect(joining("\t"));
  }
}
