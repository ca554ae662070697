package dev.rowmajor.spark.parquet;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.ParquetDecodingException;
import org.xerial.snappy.Snappy;

/**
 * Reads the pages of one column, one at a time, through a buffer that is reused. parquet-java's own
 * page store reads a whole row group into new arrays, and copies each page several times more.
 */
final class Chunk extends InputStream {
  /** Spark's reader does not use a column's uncompressed size, so a writer may get it wrong. */
  private static final int TRUSTED_PAGE_BYTES = 64 << 20;

  private final OpenFile file;
  private ColumnChunkMetaData metadata;
  private byte[] buffer = {};
  private int position;
  private int limit;

  /** The place in the file that follows the buffer's last byte. */
  private long next;

  private PageHeader header = new PageHeader();

  Chunk(OpenFile file, ColumnChunkMetaData first) {
    this.file = file;
    this.metadata = first;
  }

  /** Moves to the start of this column in some row group. */
  void open(ColumnChunkMetaData chunk) {
    metadata = chunk;
    moveTo(chunk.getStartingPos());
  }

  long offset() {
    return next - (limit - position);
  }

  void moveTo(long offset) {
    next = offset;
    position = 0;
    limit = 0;
  }

  /** Whether another page follows. */
  boolean hasPage() {
    return offset() < end();
  }

  /** Reads the next page's header, and has its bytes at hand. */
  PageHeader nextHeader() throws IOException {
    // Reading ahead first lets a failure of the file system keep its type.
    fill(1);
    try {
      header = Util.readPageHeader(this);
    } catch (IOException failure) {
      throw new ParquetDecodingException("its header cannot be read", failure);
    }
    Page.require(
        header.getCompressed_page_size() >= 0 && header.getUncompressed_page_size() >= 0,
        "it has a negative size");
    // Buffers are sized by the header, and running out of memory would end the executor.
    Page.require(
        header.getUncompressed_page_size()
            <= Math.max(TRUSTED_PAGE_BYTES, metadata.getTotalUncompressedSize()),
        "it is larger than its column");
    Page.require(
        (!header.isSetData_page_header()
                || header.getData_page_header().getNum_values() <= metadata.getValueCount())
            && (!header.isSetData_page_header_v2()
                || header.getData_page_header_v2().getNum_values() <= metadata.getValueCount()),
        "it has more values than its column");
    fill(header.getCompressed_page_size());
    if (header.isSetCrc() && file.verifiesChecksums()) {
      CRC32 sum = new CRC32();
      sum.update(buffer, position, header.getCompressed_page_size());
      Page.require((int) sum.getValue() == header.getCrc(), "CRC checksum verification failed");
    }
    position += header.getCompressed_page_size();
    return header;
  }

  /** Decompresses the page whose header was just read, to a place with room for it. */
  void decompress(byte[] target, int at) throws IOException {
    int from = position - header.getCompressed_page_size();
    int size = header.getUncompressed_page_size();
    DataPageHeaderV2 second =
        header.getType() == PageType.DATA_PAGE_V2 ? header.getData_page_header_v2() : null;
    boolean stored =
        metadata.getCodec() == CompressionCodecName.UNCOMPRESSED
            || (second != null && !second.isIs_compressed());
    long levels =
        second == null
            ? 0
            : (long) second.getRepetition_levels_byte_length()
                + second.getDefinition_levels_byte_length();
    long plain = stored ? size : levels;
    Page.require(
        plain >= 0 && plain <= Math.min(size, position - from), "its parts are larger than it is");
    System.arraycopy(buffer, from, target, at, (int) plain);
    if (plain < size) {
      try {
        inflate(from + (int) plain, target, at + (int) plain, size - (int) plain);
      } catch (IOException | ZstdException failure) {
        throw new ParquetDecodingException("it cannot be decompressed", failure);
      }
    }
  }

  /** The parts of the data page that was just decompressed to {@code at}. */
  Page parts(byte[] bytes, int at, Leaf leaf) {
    int end = at + header.getUncompressed_page_size();
    if (header.getType() == PageType.DATA_PAGE_V2) {
      DataPageHeaderV2 page = header.getData_page_header_v2();
      Page.require(
          page != null
              && page.getRepetition_levels_byte_length() >= 0
              && page.getDefinition_levels_byte_length() >= 0,
          "its header is incomplete");
      int definitions = at + page.getRepetition_levels_byte_length();
      return new Page(
          page.getNum_values(),
          page.getEncoding(),
          at,
          definitions,
          definitions,
          definitions + page.getDefinition_levels_byte_length(),
          end);
    }
    DataPageHeader page = header.getData_page_header();
    Page.require(page != null, "its header is incomplete");
    int repetitionsEnd =
        leaf.repeated() ? levelsEnd(bytes, at, end, page.getRepetition_level_encoding()) : at;
    int values =
        leaf.presentLevel() > 0
            ? levelsEnd(bytes, repetitionsEnd, end, page.getDefinition_level_encoding())
            : repetitionsEnd;
    return new Page(
        page.getNum_values(),
        page.getEncoding(),
        at + Integer.BYTES,
        repetitionsEnd,
        repetitionsEnd + Integer.BYTES,
        values,
        end);
  }

  @Override
  public int read() throws IOException {
    fill(1);
    return buffer[position++] & 0xff;
  }

  @Override
  public int read(byte[] target, int at, int count) throws IOException {
    fill(count);
    System.arraycopy(buffer, position, target, at, count);
    position += count;
    return count;
  }

  private static int levelsEnd(byte[] bytes, int from, int end, Encoding encoding) {
    Page.require(encoding == Encoding.RLE, "its levels are not run-length encoded");
    int length = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(from);
    Page.require(
        length >= 0 && length <= end - from - Integer.BYTES, "its levels are larger than it is");
    return from + Integer.BYTES + length;
  }

  private void inflate(int from, byte[] target, int at, int size) throws IOException {
    int length = position - from;
    // The first two make the call that parquet-java's codec makes, without its two copies.
    switch (metadata.getCodec()) {
      case SNAPPY -> {
        requireSize(Snappy.uncompressedLength(buffer, from, length), size);
        Snappy.uncompress(buffer, from, length, target, at);
      }
      case ZSTD ->
          requireSize(Zstd.decompressByteArray(target, at, size, buffer, from, length), size);
      default -> {
        ByteBuffer bytes =
            file.decompress(metadata.getCodec(), BytesInput.from(buffer, from, length), size);
        requireSize(bytes.remaining(), size);
        bytes.get(target, at, size);
      }
    }
  }

  private static void requireSize(long actual, int expected) {
    Page.require(actual == expected, "its size is not the one in its header");
  }

  private long end() {
    return metadata.getStartingPos() + metadata.getTotalSize();
  }

  private void fill(int count) throws IOException {
    int held = limit - position;
    if (count <= held) {
      return;
    }
    long left = Math.min(end(), file.lengthBytes()) - next;
    Page.require(count - held <= left, "it reaches past the end of its column");
    int size =
        (int)
            Math.min(
                Integer.MAX_VALUE - Runs.SLACK_BYTES,
                Math.min(held + left, (long) count + file.readAheadBytes()));
    byte[] target = size > buffer.length ? new byte[Page.roomFor(size)] : buffer;
    System.arraycopy(buffer, position, target, 0, held);
    buffer = target;
    file.read(next, buffer, held, size - held);
    next += size - held;
    position = 0;
    limit = size;
  }
}
