package dev.rowmajor.spark.parquet;

import dev.rowmajor.kernels.tensor.HostBuffer;
import dev.rowmajor.spark.column.PageVector;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;

/**
 * One page of a leaf, decoded: a place for each entry, and the entry at which each row starts. The
 * values of a plain page without nulls stay where they were decompressed.
 *
 * <p>A row may go on in the next page, so the last is held over, and put in front of that one's.
 */
final class Entries {
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final Leaf leaf;
  private final int width;
  private byte[] bytes = {};
  private byte[] spare = {};
  private byte[] dictionary = {};
  private int dictionarySize;

  /** The byte at which the first entry's place starts. */
  private int base;

  private int entryCount;

  /** For each entry, by how much its definition level falls short of a value's. */
  private byte[] shortfalls = {};

  /** The entries that have a shortfall, in order. */
  private int[] gaps = new int[1];

  private int gapCount;
  private boolean hasNullValues;
  private int[] starts = new int[2];
  private int rowCount;

  Entries(Leaf leaf) {
    this.leaf = leaf;
    this.width = leaf.stored().bytes();
  }

  /** Includes the last, whether it is whole or not. */
  int rowCount() {
    return rowCount;
  }

  void clear() {
    holdOver(entryCount);
    rowCount = 0;
  }

  void forgetDictionary() {
    dictionarySize = 0;
  }

  void readDictionary(Chunk chunk, PageHeader header) throws IOException {
    Page.require(header.isSetDictionary_page_header(), "its header is incomplete");
    dictionarySize = header.getDictionary_page_header().getNum_values();
    Encoding encoding = header.getDictionary_page_header().getEncoding();
    Page.require(
        (encoding == Encoding.PLAIN || encoding == Encoding.PLAIN_DICTIONARY)
            && dictionarySize >= 0
            && (long) dictionarySize * width <= header.getUncompressed_page_size(),
        "its dictionary is incomplete");
    dictionary = withRoom(dictionary, header.getUncompressed_page_size(), 0);
    chunk.decompress(dictionary, 0);
  }

  /** Replaces all rows, or all but the last if that may go on, with those of the next data page. */
  void readPage(Chunk chunk, PageHeader header) throws IOException {
    boolean holds = leaf.repeated() && rowCount > 0;
    int held = holdOver(holds ? starts[rowCount - 1] : entryCount);
    int heldGaps = gapCount;
    bytes = withRoom(bytes, (long) held * width + header.getUncompressed_page_size(), held * width);
    chunk.decompress(bytes, held * width);
    Page page = chunk.parts(bytes, held * width, leaf);
    Page.require(
        page.entryCount() >= 0 && (held + (long) page.entryCount()) * width < Integer.MAX_VALUE,
        "it has an impossible number of values");
    entryCount = held + page.entryCount();
    rowCount = leaf.repeated() ? findRows(page, held, holds) : entryCount;
    findGaps(page, held);
    int stored = page.entryCount() - (gapCount - heldGaps);
    if (page.encoding() == Encoding.PLAIN) {
      Page.require((long) stored * width <= page.end() - page.values(), "its values end early");
      base = page.values() - held * width;
      System.arraycopy(bytes, 0, bytes, base, held * width);
    } else {
      lookUp(page, held, stored);
    }
    spread(heldGaps, held + stored);
  }

  /** The rows from {@code first} on, until the next page is read. */
  PageVector view(int first) {
    HostBuffer values =
        HostBuffer.view(
            leaf.stored(),
            ByteBuffer.wrap(bytes, base, entryCount * width)
                .slice()
                .order(ByteOrder.LITTLE_ENDIAN));
    PageVector.Levels levels =
        new PageVector.Levels(
            leaf.presentLevel() - leaf.slotLevel(),
            leaf.presentLevel() - leaf.parentLevel(),
            hasNullValues);
    return new PageVector(
        leaf.number(),
        values,
        leaf.repeated() ? starts : null,
        gapCount > 0 ? shortfalls : null,
        levels,
        first,
        rowCount - first);
  }

  /**
   * Moves the entries from {@code first} on to the front, drops the others, and gives their number.
   */
  private int holdOver(int first) {
    int kept = 0;
    for (int index = 0; index < gapCount; index++) {
      int entry = gaps[index];
      byte shortfall = shortfalls[entry];
      shortfalls[entry] = 0;
      if (entry >= first) {
        gaps[kept++] = entry - first;
        shortfalls[entry - first] = shortfall;
      }
    }
    gapCount = kept;
    entryCount -= first;
    System.arraycopy(bytes, base + first * width, bytes, 0, entryCount * width);
    base = 0;
    return entryCount;
  }

  /** A row starts at each entry whose repetition level is 0. */
  private int findRows(Page page, int held, boolean holds) {
    int rows = holds ? 1 : 0;
    starts[0] = 0;
    Runs runs = new Runs(bytes, page.repetitions(), page.repetitionsEnd(), 1, page.entryCount());
    for (int entry = held; runs.next(); entry += runs.count) {
      if (runs.repeats && runs.value() == 1) {
        continue;
      }
      if (starts.length - rows <= runs.count) {
        starts = Arrays.copyOf(starts, Page.roomFor(2L * rows + runs.count + 1));
      }
      Page.require(!runs.repeats || runs.value() == 0, "a repetition level is too high");
      for (int done = 0; done < runs.count; done += Long.SIZE) {
        long zeros =
            runs.repeats ? -1L >>> Math.max(0, Long.SIZE - (runs.count - done)) : ~runs.bits(done);
        for (; zeros != 0; zeros &= zeros - 1) {
          starts[rows++] = entry + done + Long.numberOfTrailingZeros(zeros);
        }
      }
    }
    Page.require(
        entryCount == 0 || (rows > 0 && starts[0] == 0), "it starts in the middle of a row");
    starts[rows] = entryCount;
    return rows;
  }

  private void findGaps(Page page, int held) {
    int present = leaf.presentLevel();
    Runs runs =
        new Runs(
            bytes,
            page.definitions(),
            page.values(),
            Integer.SIZE - Integer.numberOfLeadingZeros(present),
            present == 0 ? 0 : page.entryCount());
    for (int entry = held; runs.next(); entry += runs.count) {
      for (int index = runs.repeats && runs.value() == present ? runs.count : 0;
          index < runs.count;
          index++) {
        int level = runs.repeats ? runs.value() : runs.get(index);
        if (level != present) {
          Page.require(level >= 0 && level < present, "a definition level is too high");
          addGap(entry + index, present - level);
        }
      }
    }
    if (gapCount > 0 && shortfalls.length < entryCount) {
      shortfalls = Arrays.copyOf(shortfalls, Page.roomFor(entryCount));
    }
    hasNullValues = false;
    for (int index = 0, row = 0; leaf.repeated() && index < gapCount; index++) {
      int entry = gaps[index];
      while (starts[row + 1] <= entry) {
        row++;
      }
      boolean inArray = present - shortfalls[entry] >= leaf.slotLevel();
      hasNullValues |= inArray;
      Page.require(
          inArray || starts[row + 1] - starts[row] == 1, "a null or empty array has values");
    }
  }

  private void addGap(int entry, int shortfall) {
    if (gapCount == gaps.length) {
      gaps = Arrays.copyOf(gaps, Page.roomFor(2L * gapCount));
    }
    if (entry >= shortfalls.length) {
      shortfalls = Arrays.copyOf(shortfalls, Page.roomFor(entryCount));
    }
    gaps[gapCount++] = entry;
    shortfalls[entry] = (byte) shortfall;
  }

  /** Writes the values that a page's ids stand for to the spare array, which takes its place. */
  private void lookUp(Page page, int held, int stored) {
    Page.require(
        page.encoding() == Encoding.RLE_DICTIONARY || page.encoding() == Encoding.PLAIN_DICTIONARY,
        "its column does not declare its encoding");
    byte[] target = withRoom(spare, (long) entryCount * width, 0);
    System.arraycopy(bytes, 0, target, 0, held * width);
    Runs runs =
        new Runs(
            bytes, page.values() + 1, page.end(), stored == 0 ? 0 : bytes[page.values()], stored);
    for (int entry = held; runs.next(); entry += runs.count) {
      lookUp(runs, target, entry);
    }
    spare = bytes;
    bytes = target;
  }

  private void lookUp(Runs runs, byte[] target, int first) {
    int repeated = runs.repeats ? runs.value() : 0;
    for (int index = 0; index < runs.count; index++) {
      int id = runs.repeats ? repeated : runs.get(index);
      Page.require(id >= 0 && id < dictionarySize, "an id is not in its dictionary");
      if (width == Integer.BYTES) {
        INTS.set(
            target,
            (first + index) * Integer.BYTES,
            (int) INTS.get(dictionary, id * Integer.BYTES));
      } else {
        LONGS.set(
            target, (first + index) * Long.BYTES, (long) LONGS.get(dictionary, id * Long.BYTES));
      }
    }
  }

  /**
   * Moves the values apart, last first, to leave a zero in the place of each of the page's gaps.
   */
  private void spread(int heldGaps, int packedEnd) {
    bytes = withRoom(bytes, base + (long) entryCount * width, base + packedEnd * width);
    for (int index = gapCount - 1, end = entryCount; index >= heldGaps; end = gaps[index--]) {
      int first = gaps[index] + 1;
      int distance = index + 1 - heldGaps;
      System.arraycopy(
          bytes,
          base + (first - distance) * width,
          bytes,
          base + first * width,
          (end - first) * width);
    }
    for (int index = heldGaps; index < gapCount; index++) {
      Arrays.fill(bytes, base + gaps[index] * width, base + (gaps[index] + 1) * width, (byte) 0);
    }
  }

  private static byte[] withRoom(byte[] array, long size, int kept) {
    if (size + Runs.SLACK_BYTES <= array.length) {
      return array;
    }
    byte[] larger = new byte[Page.roomFor(size + Runs.SLACK_BYTES)];
    System.arraycopy(array, 0, larger, 0, kept);
    return larger;
  }
}
