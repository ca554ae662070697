package dev.rowmajor.spark;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.spark.RandomTable.Column;
import dev.rowmajor.spark.RandomTable.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random files give the same rows with and without the tensor scan. For a longer search, set the
 * system properties {@code rowmajor.test.tables} and {@code rowmajor.test.firstSeed}.
 */
final class TensorScanDifferentialTest extends ScanComparisonTest {
  static LongStream seeds() {
    long first = Long.getLong("rowmajor.test.firstSeed", 0);
    return LongStream.range(first, first + Long.getLong("rowmajor.test.tables", 20));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void theTensorScanChangesNoRow(long seed) throws IOException {
    Random random = new Random(seed * 0x9E3779B97F4A7C15L);
    RandomTable table = new RandomTable(random);
    int files = table.pick(1, 1, 2);
    int rows = table.pick(1, 65, 300, 700);
    for (int part = 0; part < files; part++) {
      table.write(folder.resolve("t/part=" + part + "/data.parquet"), part * rows, rows);
    }
    spark.conf().set("spark.rowmajor.badRows", "null");
    spark.conf().set("spark.sql.adaptive.enabled", random.nextBoolean());
    spark.conf().set("spark.sql.columnVector.offheap.enabled", random.nextInt(4) == 0);
    spark.conf().set("spark.sql.parquet.columnarReaderBatchSize", table.pick(1, 7, 100, 4096));
    long bytes = Files.size(folder.resolve("t/part=0/data.parquet"));
    spark.conf().set("spark.sql.files.maxPartitionBytes", bytes / table.pick(1, 1, 3) + 1);
    spark.read().schema(table.schema()).parquet(path("t")).createOrReplaceTempView("t");

    List<String> items = new ArrayList<>();
    for (Column column : table.columns) {
      items.add(call(table, column));
      if (random.nextInt(4) > 0) {
        items.add(column.name());
      }
    }
    Stream.of(
            "id",
            "s",
            "part",
            "relu(id * 0.5D - 9)",
            "concat(s, '!')",
            "id + (SELECT min(id) FROM t)")
        .filter(item -> random.nextInt(3) == 0)
        .forEach(items::add);
    Collections.shuffle(items, random);
    int low = random.nextInt(files * rows);
    int high = low + random.nextInt(rows);
    Column first = table.columns.get(0);
    String filter =
        table.pick(
            "true",
            "true",
            "id >= " + low,
            "id BETWEEN %d AND %d".formatted(low, high),
            "id < %d OR id = %d OR id > %d".formatted(low / 4, low, high),
            "id %% 3 = 0 AND part = %d".formatted(files - 1),
            "s > 's2' AND id <= " + high,
            "id >= (SELECT max(id) DIV 2 FROM t)",
            first.kind() == Kind.SCALAR ? "s IS NULL" : first.name() + " IS NOT NULL");
    String sql = "SELECT %s FROM t WHERE %s".formatted(String.join(", ", items), filter);

    Outcome outcome = compare(sql);

    assertThat(scannedRows(outcome)).as(sql).isEqualTo(outcome.rows().size());
  }

  private static String call(RandomTable table, Column column) {
    if (column.kind() == Kind.SCALAR) {
      return table.pick("relu(%s)", "tensor_op('add', %s, 1F)").formatted(column.name());
    }
    String suffix = table.pick("F", "D");
    String weights =
        IntStream.range(0, column.width())
            .mapToObj(i -> (i % 5 - 1) + suffix)
            .collect(joining(", "));
    return table.pick(
        "dense(%s, array(array(%s)))".formatted(column.name(), weights),
        "dense(%s, array(array(%s)))".formatted(column.name(), weights),
        "relu(%s)".formatted(column.name()));
  }
}
