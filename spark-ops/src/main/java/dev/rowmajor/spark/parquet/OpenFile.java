package dev.rowmajor.spark.parquet;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.spark.sql.types.StructField;

/** A Parquet file with its footer, open through parquet-java. */
final class OpenFile implements Closeable {
  /** Enough for the next page's header. */
  private static final int LOCAL_READ_AHEAD_BYTES = 1 << 10;

  /** On an object store, each turn from one column to another is a new request. */
  private static final int REMOTE_READ_AHEAD_BYTES = 8 << 20;

  /** The last two are those of levels. */
  private static final Set<String> ENCODINGS =
      Set.of("PLAIN", "PLAIN_DICTIONARY", "RLE_DICTIONARY", "RLE", "BIT_PACKED");

  private final Path path;
  private final ParquetReadOptions options;
  private final SeekableInputStream stream;
  private final ParquetFileReader reader;
  private final long lengthBytes;
  private final boolean local;

  OpenFile(Path path, Configuration configuration) throws IOException {
    this.path = path;
    HadoopInputFile file = HadoopInputFile.fromPath(path, configuration);
    options = HadoopReadOptions.builder(configuration, path).build();
    lengthBytes = file.getLength();
    local = "file".equals(path.toUri().getScheme());
    stream = file.newStream();
    // The reader owns the stream, and closes it if it finds no footer.
    reader = ParquetFileReader.open(new Shared(stream, lengthBytes), options);
  }

  private record Shared(SeekableInputStream newStream, long getLength) implements InputFile {}

  /** Why Spark's reader must read a column of this file, if it must. */
  Optional<String> objection(StructField column) {
    Optional<List<Leaf>> leaves = Leaves.of(column, reader.getFileMetaData().getSchema());
    if (reader.getFileMetaData().getFileDecryptor() != null) {
      return Optional.of("the file is encrypted");
    } else if (leaves.isEmpty()) {
      return Optional.of("the file lacks it, or has it in another type, spelling or layout");
    }
    for (int group = 0; group < rowGroups().size(); group++) {
      for (Leaf leaf : leaves.get()) {
        ColumnChunkMetaData chunk = chunk(group, leaf);
        if (chunk.isEncrypted()) {
          return Optional.of("it is encrypted");
        }
        for (Encoding encoding : chunk.getEncodings()) {
          if (!ENCODINGS.contains(encoding.name())) {
            return Optional.of("it has pages in the encoding " + encoding);
          }
        }
      }
    }
    return rowGroups().isEmpty() ? Optional.of("the file has no rows") : Optional.empty();
  }

  List<Leaf> leaves(StructField column) {
    return Leaves.of(column, reader.getFileMetaData().getSchema()).orElseThrow();
  }

  /** All of the file's, whichever the task's split has. */
  List<BlockMetaData> rowGroups() {
    return reader.getRowGroups();
  }

  ColumnChunkMetaData chunk(int group, Leaf leaf) {
    return rowGroups().get(group).getColumns().stream()
        .filter(chunk -> chunk.getPath().equals(leaf.path()))
        .findFirst()
        .orElseThrow();
  }

  OffsetIndex offsetIndex(ColumnChunkMetaData chunk) throws IOException {
    return reader.readOffsetIndex(chunk);
  }

  Path path() {
    return path;
  }

  long lengthBytes() {
    return lengthBytes;
  }

  int readAheadBytes() {
    return local ? LOCAL_READ_AHEAD_BYTES : REMOTE_READ_AHEAD_BYTES;
  }

  boolean verifiesChecksums() {
    return options.usePageChecksumVerification();
  }

  void read(long offset, byte[] target, int at, int count) throws IOException {
    if (stream.getPos() != offset) {
      stream.seek(offset);
    }
    // The stream's readFully drops the offset in some releases of parquet-java.
    Page.require(stream.readNBytes(target, at, count) == count, "the file ends early");
  }

  @SuppressWarnings("deprecation") // Spark 3.5's parquet-java lacks the method that replaces it.
  ByteBuffer decompress(CompressionCodecName codec, BytesInput bytes, int size) throws IOException {
    return options.getCodecFactory().getDecompressor(codec).decompress(bytes, size).toByteBuffer();
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
