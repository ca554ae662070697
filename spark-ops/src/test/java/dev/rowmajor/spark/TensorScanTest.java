package dev.rowmajor.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.tensor.Tensor;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.crypto.DecryptionPropertiesFactory;
import org.apache.parquet.crypto.EncryptionPropertiesFactory;
import org.apache.parquet.crypto.FileDecryptionProperties;
import org.apache.parquet.crypto.FileEncryptionProperties;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the tensor scan reads, and what it leaves to Spark's reader. */
final class TensorScanTest extends ScanComparisonTest {
  private static final String ROWS = "SELECT id, array(id, 1) AS x FROM range(20)";
  private static final String QUERY = "SELECT id, x, relu(x) FROM t";

  /** Encrypts with one key. Parquet makes it by reflection. */
  public static final class FixedKey
      implements EncryptionPropertiesFactory, DecryptionPropertiesFactory {
    private static final byte[] KEY = "0123456789abcdef".getBytes(UTF_8);

    @Override
    public FileEncryptionProperties getFileEncryptionProperties(
        Configuration settings, org.apache.hadoop.fs.Path file, WriteSupport.WriteContext context) {
      return FileEncryptionProperties.builder(KEY).build();
    }

    @Override
    public FileDecryptionProperties getFileDecryptionProperties(
        Configuration settings, org.apache.hadoop.fs.Path file) {
      return FileDecryptionProperties.builder().withFooterKey(KEY).build();
    }
  }

  private void assertFallsBack(String sql, int scannedRows, String reason) {
    Outcome outcome = compare(sql);
    assertThat(outcome.rows()).isNotEmpty();
    assertThat(scannedRows(outcome)).isEqualTo(scannedRows);
    assertThat(Rowmajor.explain(spark.sql(sql))).contains(reason);
  }

  @Test
  void arraysScalarsAndVectorsFromSparksWriterAreScanned() {
    table(
        new VectorAssembler()
            .setInputCols(new String[] {"id", "d"})
            .setOutputCol("v")
            .transform(
                spark.sql("SELECT id, id / 2 AS d, array(float(id), 1F) AS x FROM range(900)")));
    String sql = "SELECT *, relu(x), relu(d), relu(v) FROM t WHERE id >= 100";

    assertThat(scannedRows(compare(sql))).isEqualTo(800);
    assertThat(Rowmajor.explain(spark.sql(sql)))
        .contains(
            Stream.of("x", "d", "v").map(name -> name + " is read by the tensor scan\n").toList());
    spark.conf().set("spark.rowmajor.tensorScan", false);
    assertThat(Rowmajor.explain(spark.sql(sql))).contains("spark.rowmajor.tensorScan is false");
  }

  /** It has version 2 pages in zstd, and lists whose elements are named "item". */
  @Test
  void shortBatchesAreCoalescedForAMillionItemsAndKeepTheirOtherColumns() {
    float[][] items = new float[1_000_000][];
    Arrays.setAll(items, item -> new float[] {item, 1});
    spark.conf().set("spark.sql.parquet.columnarReaderBatchSize", 3);
    Dataset<Row> queries =
        table(
            "SELECT id, string(id) AS name, array(float(id % 2 * 2 - 1), 0F) AS x FROM range(20)");
    Column best =
        functions.top_k(functions.dense(col("x"), Tensor.of(items)), 2).getField("indices");
    Outcome outcome = Outcome.of(queries.where("id != 4").select(col("name"), best));
    assertThat(scannedRows(outcome)).isEqualTo(19);
    assertThat(outcome.text())
        .isEqualTo(
            IntStream.range(0, 20)
                .filter(id -> id != 4)
                .mapToObj(id -> id + (id % 2 == 0 ? " | [0, 1]" : " | [999999, 999998]"))
                .toList());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id, argmax(a) FROM t WHERE NOT exists(a, v -> v IS NULL)",
        "id, argmax(x) FROM t WHERE size(map_filter(m, (k, v) -> v IS NULL)) = 1",
        "id, argmax(x) FROM t WHERE a[1] IS NULL AND s.f IS NULL AND size(a) = 2",
        "id, IF(exists(a, v -> v IS NULL), NULL, argmax(a)) FROM t",
        "id, relu(aggregate(a, 0F, (sum, v) -> sum + coalesce(v, 100F))) FROM t"
      })
  void aNullInsideAColumnIsANullToTheExpressionsBelowACall(String query) {
    table(
        "SELECT id, array(1F, 2F) AS x, array(5F, f) AS a, map('k', f) AS m, struct(f) AS s FROM (SELECT id, IF(id = 1, NULL, 7F) AS f FROM range(3))");
    Outcome batched = run("SELECT " + query);
    assertThat(batched.batches()).isNotEmpty();
    assertThat(batched.rows()).isNotEmpty();
    assertSameRows(batched, run(Route.ROW_AT_A_TIME, "SELECT " + query), query);
  }

  @Test
  void aFileFromPyarrowIsScanned() {
    spark.conf().set("spark.rowmajor.badRows", "null");
    spark.read().parquet("src/test/resources/pyarrow.parquet").createOrReplaceTempView("t");
    Outcome outcome = compare("SELECT x, relu(x), relu(v), relu(n) FROM t");
    assertThat(scannedRows(outcome)).isEqualTo(6);
    assertThat(outcome.text())
        .containsExactly(
            "[1.0, 2.0] | [1.0, 2.0] | [0.0, 0.0] | 1.0",
            "null | null | [1.0, 0.0] | null",
            "[] | [] | [2.0, 0.0] | 0.0",
            "[3.0, null] | null | [3.0, 0.0] | 4.0",
            "[-5.0, 6.0] | [0.0, 6.0] | [4.0, 0.0] | 5.0",
            "[7.0] | [7.0] | [5.0, 0.0] | 6.0");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id % 5 <> 0 AND 20 / (id % 5) > 5 AND 20 / (id % 5) < 15",
        "letters(s) > 1 AND s IS NOT NULL"
      })
  void aFilterGuardsItsTermsAsSparksDoes(String filter) {
    table("SELECT id, array(id, 1) AS x, IF(id = 3, NULL, string(id)) AS s FROM range(20)");
    spark.conf().set("spark.sql.ansi.enabled", true);
    spark.udf().register("letters", (UDF1<String, Integer>) String::length, DataTypes.IntegerType);
    int expected = run("SELECT id FROM t WHERE " + filter).rows().size();
    assertThat(scannedRows(compare(QUERY + " WHERE " + filter))).isPositive().isEqualTo(expected);
  }

  @Test
  void deltaPagesFallBack() {
    spark
        .sql(ROWS)
        .coalesce(1)
        .write()
        .option("parquet.writer.version", WriterVersion.PARQUET_2_0.name())
        .option("parquet.enable.dictionary", false)
        .parquet(path("t"));
    read("t");
    assertFallsBack(QUERY, 0, "it has pages in the encoding DELTA_BINARY_PACKED");
  }

  /** Spark's vectorised reader may itself refuse them. */
  @Test
  void splitByteStreamsFallBack() throws IOException {
    MessageType schema = MessageTypeParser.parseMessageType("message m { required float x; }");
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new org.apache.hadoop.fs.Path(path("t")))
            .withType(schema)
            .withDictionaryEncoding(false)
            .withByteStreamSplitEncoding(true)
            .build()) {
      writer.write(new SimpleGroup(schema).append("x", 2F));
    }
    read("t");
    String sql = "SELECT relu(x) FROM t";
    assertThat(rowsOrFailure(true, sql)).isEqualTo(rowsOrFailure(false, sql));
    spark.conf().set("spark.rowmajor.tensorScan", true);
    assertThat(Rowmajor.explain(spark.sql(sql))).contains("the encoding BYTE_STREAM_SPLIT");
  }

  @Test
  void legacyListsFallBack() {
    spark.conf().set("spark.sql.parquet.writeLegacyFormat", true);
    table(ROWS);
    assertFallsBack(QUERY, 0, "another type, spelling or layout");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1 AS other", "array(int(id), 1) AS x", "array(id, 1) AS X"})
  void aFileWithoutTheColumnAsDeclaredFallsBackAlone(String column) {
    table(ROWS);
    spark.range(20, 25, 1, 1).selectExpr("id", column).write().mode("append").parquet(path("t"));
    spark.read().schema("id long, x array<long>").parquet(path("t")).createOrReplaceTempView("t");
    // Spark 3.5 does not widen integers.
    List<String> expected = rowsOrFailure(false, QUERY);
    assertThat(rowsOrFailure(true, QUERY)).isEqualTo(expected);
    if (expected.size() > 1) {
      assertFallsBack(QUERY, 20, "the file lacks it, or has it in another type");
    }
  }

  @Test
  void anEncryptedFileFallsBack() {
    spark.conf().set("parquet.crypto.factory.class", FixedKey.class.getName());
    table(ROWS);
    assertFallsBack(QUERY, 0, "the file is encrypted");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          array(array(id, 1))      | true  | its type is array<array<bigint>>
          CAST(id AS decimal(9,2)) | true  | its type is decimal(9,2)
          double(id)               | x > 3 | a filter on it may skip pages
          """)
  void otherColumnsFallBack(String value, String filter, String reason) {
    table("SELECT id, %s AS x FROM range(20)".formatted(value));
    assertFallsBack(QUERY + " WHERE " + filter, 0, reason);
  }

  @ParameterizedTest
  @ValueSource(strings = {"_metadata", "_metadata.file_name", "_metadata.row_index"})
  void metadataColumnsKeepTheirValues(String column) {
    table(ROWS);
    String sql = "SELECT %s, relu(x) FROM parquet.`%s` WHERE id > 3".formatted(column, path("t"));
    assertFallsBack(sql, 0, "x is read by Spark's reader: the query asks for _metadata");
  }

  private List<String> rowsOrFailure(boolean tensorScan, String sql) {
    try {
      return run(tensorScan, sql).text();
    } catch (Exception failure) {
      return List.of(failure.getClass().getName());
    }
  }
}
