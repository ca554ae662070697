package dev.rowmajor.spark;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopCodecs;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.schema.MessageType;

/**
 * Copies a Parquet file into pages that parquet-java would not write by itself: of version 1 and
 * cut in the middle of rows, or of version 2 with plain integers.
 */
@SuppressWarnings("deprecation") // Only these calls write pages without an index of their rows.
final class PageCutter {
  /** The value is in the plain encoding, and empty for a null. */
  private record Entry(int repetition, int definition, ByteBuffer value) {}

  private final Configuration configuration = new Configuration(false);
  private final CompressionCodecFactory codecs = HadoopCodecs.newFactory(configuration, 1 << 10);
  private final Random random;
  private final CompressionCodecName codec;
  private final WriterVersion version;

  PageCutter(Random random, CompressionCodecName codec, WriterVersion version) {
    this.random = random;
    this.codec = codec;
    this.version = version;
  }

  void copy(Path from, Path to) throws IOException {
    try (ParquetFileReader reader =
        ParquetFileReader.open(
            HadoopInputFile.fromPath(new org.apache.hadoop.fs.Path(from.toUri()), configuration))) {
      MessageType schema = reader.getFileMetaData().getSchema();
      ParquetFileWriter writer =
          new ParquetFileWriter(configuration, schema, new org.apache.hadoop.fs.Path(to.toUri()));
      writer.start();
      for (PageReadStore group = reader.readNextRowGroup();
          group != null;
          group = reader.readNextRowGroup()) {
        ColumnReadStoreImpl store =
            new ColumnReadStoreImpl(
                group,
                new GroupRecordConverter(schema).getRootConverter(),
                schema,
                reader.getFileMetaData().getCreatedBy());
        writer.startBlock(group.getRowCount());
        for (ColumnDescriptor column : schema.getColumns()) {
          long count = group.getPageReader(column).getTotalValueCount();
          write(writer, column, read(store.getColumnReader(column), count));
        }
        writer.endBlock();
      }
      writer.end(Map.of());
    } finally {
      codecs.release();
    }
  }

  private static List<Entry> read(ColumnReader reader, long count) {
    List<Entry> entries = new ArrayList<>();
    for (; entries.size() < count; reader.consume()) {
      ByteBuffer value = ByteBuffer.allocate(16).order(ByteOrder.LITTLE_ENDIAN);
      if (reader.getCurrentDefinitionLevel() == reader.getDescriptor().getMaxDefinitionLevel()) {
        switch (reader.getDescriptor().getPrimitiveType().getPrimitiveTypeName()) {
          case FLOAT -> value.putFloat(reader.getFloat());
          case DOUBLE -> value.putDouble(reader.getDouble());
          case INT32 -> value.putInt(reader.getInteger());
          case INT64 -> value.putLong(reader.getLong());
          default -> value.putInt(reader.getBinary().length()).put(reader.getBinary().getBytes());
        }
      }
      entries.add(
          new Entry(
              reader.getCurrentRepetitionLevel(),
              reader.getCurrentDefinitionLevel(),
              value.flip()));
    }
    return entries;
  }

  private void write(ParquetFileWriter writer, ColumnDescriptor column, List<Entry> entries)
      throws IOException {
    writer.startColumn(column, entries.size(), codec);
    int dictionaryEnd = entries.size() * random.nextInt(3) / 2;
    Map<ByteBuffer, Integer> ids = new LinkedHashMap<>();
    values(entries.subList(0, dictionaryEnd)).forEach(value -> ids.putIfAbsent(value, ids.size()));
    if (!ids.isEmpty()) {
      BytesInput plain = plain(ids.keySet().stream());
      writer.writeDictionaryPage(
          new DictionaryPage(compress(plain), (int) plain.size(), ids.size(), Encoding.PLAIN));
    }
    int longest = 2 + entries.size() / List.of(1, 5, 100).get(random.nextInt(3));
    for (int from = 0, to; from < entries.size(); from = to) {
      to = Math.min(entries.size(), from + 1 + random.nextInt(longest));
      while (version == WriterVersion.PARQUET_2_0
          && to < entries.size()
          && entries.get(to).repetition > 0) {
        to++;
      }
      writePage(writer, column, entries.subList(from, to), to <= dictionaryEnd ? ids : Map.of());
    }
    writer.endColumn();
  }

  private void writePage(
      ParquetFileWriter writer,
      ColumnDescriptor column,
      List<Entry> page,
      Map<ByteBuffer, Integer> ids)
      throws IOException {
    BytesInput repetitions =
        levels(column.getMaxRepetitionLevel(), page.stream().map(Entry::repetition));
    BytesInput definitions =
        levels(column.getMaxDefinitionLevel(), page.stream().map(Entry::definition));
    int width = BytesUtils.getWidthFromMaxInt(Math.max(0, ids.size() - 1));
    BytesInput values =
        ids.isEmpty()
            ? plain(values(page))
            : BytesInput.concat(
                BytesInput.from(new byte[] {(byte) width}),
                runs(width, values(page).map(ids::get)));
    Encoding encoding = ids.isEmpty() ? Encoding.PLAIN : Encoding.RLE_DICTIONARY;
    Statistics<?> statistics = Statistics.createStats(column.getPrimitiveType());
    if (column.getPath()[0].equals("id")) {
      values(page).forEach(id -> statistics.updateStats(id.getLong(0)));
    } else {
      statistics.setNumNulls(-1);
    }
    if (version == WriterVersion.PARQUET_2_0) {
      writer.writeDataPageV2(
          (int) page.stream().filter(entry -> entry.repetition == 0).count(),
          page.size() - (int) values(page).count(),
          page.size(),
          repetitions,
          definitions,
          encoding,
          values.size() == 0 ? values : compress(values),
          (int) values.size(),
          statistics);
    } else {
      BytesInput all = BytesInput.concat(repetitions, definitions, values);
      writer.writeDataPage(
          page.size(),
          (int) all.size(),
          compress(all),
          statistics,
          Encoding.RLE,
          Encoding.RLE,
          encoding);
    }
  }

  private BytesInput levels(int highest, Stream<Integer> levels) throws IOException {
    if (highest == 0) {
      return BytesInput.empty();
    }
    BytesInput runs = runs(BytesUtils.getWidthFromMaxInt(highest), levels);
    return version == WriterVersion.PARQUET_2_0
        ? runs
        : BytesInput.concat(BytesInput.fromInt((int) runs.size()), runs);
  }

  private static BytesInput runs(int width, Stream<Integer> values) throws IOException {
    RunLengthBitPackingHybridEncoder encoder =
        new RunLengthBitPackingHybridEncoder(width, 64, 1 << 20, new HeapByteBufferAllocator());
    for (int value : values.toList()) {
      encoder.writeInt(value);
    }
    return BytesInput.from(encoder.toBytes().toByteArray());
  }

  private static Stream<ByteBuffer> values(List<Entry> entries) {
    return entries.stream().map(Entry::value).filter(ByteBuffer::hasRemaining);
  }

  @SuppressWarnings("ByteBufferBackingArray") // Each value has an array of its own.
  private static BytesInput plain(Stream<ByteBuffer> values) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    values.forEach(value -> bytes.write(value.array(), 0, value.limit()));
    return BytesInput.from(bytes.toByteArray());
  }

  private BytesInput compress(BytesInput bytes) throws IOException {
    return BytesInput.from(codecs.getCompressor(codec).compress(bytes).toByteArray());
  }
}
