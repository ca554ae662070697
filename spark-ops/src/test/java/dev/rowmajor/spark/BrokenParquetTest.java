package dev.rowmajor.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.spark.SparkException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The tensor scan on damaged files. {@code rowmajor.test.mutations} sets how many are tried. */
@Timeout(600)
final class BrokenParquetTest extends ScanComparisonTest {
  private static final String QUERY = "SELECT id, x, relu(x) FROM t";
  private static final String FILE = "damaged.parquet";

  private byte[] bytes;

  /** Where the pages of {@code x} lie. */
  private int start;

  private int end;

  private void write(String codec, boolean dictionary, String version) throws IOException {
    spark
        .range(0, 200, 1, 1)
        .selectExpr(
            "id", "IF(id % 9 = 4, NULL, array(float(id % 7), IF(id = 50, NULL, 1F), 2F)) AS x")
        .write()
        .option("compression", codec)
        .option("parquet.enable.dictionary", dictionary)
        .option("parquet.writer.version", version)
        .option("parquet.page.row.count.limit", 100)
        .parquet(path("whole"));
    org.apache.hadoop.fs.Path file = new org.apache.hadoop.fs.Path(read("whole").inputFiles()[0]);
    try (ParquetFileReader reader =
        ParquetFileReader.open(HadoopInputFile.fromPath(file, new Configuration()))) {
      ColumnChunkMetaData chunk = reader.getRowGroups().get(0).getColumns().get(1);
      start = (int) chunk.getStartingPos();
      end = start + (int) chunk.getTotalSize();
    }
    bytes = Files.readAllBytes(Path.of(file.toUri()));
    Files.createDirectory(folder.resolve("t"));
    spark.conf().set("spark.rowmajor.badRows", "null");
  }

  /** Hadoop's own checksum file stays behind, or it would notice first. */
  private void publish(byte[] content) throws IOException {
    Files.write(folder.resolve("t").resolve(FILE), content);
    spark.read().schema("id long, x array<float>").parquet(path("t")).createOrReplaceTempView("t");
  }

  private void assertFails(boolean tensorScan, String problem) {
    assertThatThrownBy(() -> run(tensorScan, QUERY))
        .hasMessageContaining(FILE)
        .hasStackTraceContaining(problem);
  }

  @ParameterizedTest
  @CsvSource({"none,false,v1", "none,true,v2", "snappy,true,v1", "zstd,false,v2", "gzip,true,v1"})
  void aChangedByteGivesRowsOrAnErrorThatNamesTheFile(
      String codec, boolean dictionary, String version) throws IOException {
    write(codec, dictionary, version);
    int failures = 0;
    for (int seed = 0; seed < Integer.getInteger("rowmajor.test.mutations", 8); seed++) {
      Random random = new Random(seed * 0x9E3779B97F4A7C15L);
      byte[] damaged = bytes.clone();
      for (int count = random.nextInt(3); count >= 0; count--) {
        // Headers and levels come first.
        int reach = random.nextBoolean() ? Math.min(100, end - start) : end - start;
        damaged[start + random.nextInt(reach)] ^= (byte) (1 + random.nextInt(255));
      }
      publish(damaged);
      try {
        assertThat(run(QUERY).rows()).as("seed %d", seed).hasSize(200);
      } catch (Exception failure) {
        assertThat(failure)
            .as("seed %d", seed)
            .isInstanceOf(SparkException.class)
            .hasMessageContaining(FILE);
        failures++;
      }
    }
    assertThat(failures).isPositive();
  }

  @ParameterizedTest
  @CsvSource({"true, it is larger than its column", "false, it has more values than its column"})
  void aHeaderCannotAskForAllMemory(boolean size, String problem) throws IOException {
    write("none", false, "v1");
    PageHeader header = Util.readPageHeader(new ByteArrayInputStream(bytes, start, end - start));
    if (size) {
      header.setUncompressed_page_size(2_000_000_000);
    } else {
      header.getData_page_header().setNum_values(500_000_000);
    }
    ByteArrayOutputStream changed = new ByteArrayOutputStream();
    Util.writePageHeader(header, changed);
    System.arraycopy(changed.toByteArray(), 0, bytes, start, changed.size());
    publish(bytes);
    assertFails(true, problem);
  }

  @Test
  void checksumsAreVerifiedOnlyOnRequest() throws IOException {
    write("none", false, "v1");
    bytes[end - 2] ^= 1;
    publish(bytes);
    assertThat(scannedRows(compare(QUERY))).isEqualTo(200);

    spark.conf().set("parquet.page.verify-checksum.enabled", true);
    assertFails(false, "CRC checksum verification failed");
    assertFails(true, "CRC checksum verification failed");
    assertThat(scannedRows(compare("SELECT relu(x) FROM whole"))).isEqualTo(200);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCorruptFileIsSkippedOnRequest(boolean inFooter) throws IOException {
    write("snappy", false, "v1");
    Files.write(folder.resolve("t/whole.parquet"), bytes);
    int from = inFooter ? bytes.length - 8 : start;
    Arrays.fill(bytes, from, from + 8, (byte) 0);
    publish(bytes);
    assertFails(false, FILE);
    assertFails(true, FILE);

    spark.conf().set("spark.sql.files.ignoreCorruptFiles", true);
    assertThat(scannedRows(compare(QUERY))).isEqualTo(200);
  }

  @Test
  void aMissingFileIsSkippedOnRequest() throws IOException {
    write("snappy", false, "v1");
    Files.write(folder.resolve("t/whole.parquet"), bytes);
    publish(bytes);
    Files.delete(folder.resolve("t").resolve(FILE));
    spark.conf().set("spark.sql.files.ignoreCorruptFiles", true);
    assertFails(false, "FileNotFoundException");
    assertFails(true, "FileNotFoundException");

    spark.conf().set("spark.sql.files.ignoreMissingFiles", true);
    assertThat(scannedRows(compare(QUERY))).isEqualTo(200);
  }
}
