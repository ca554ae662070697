package dev.rowmajor.spark.parquet;

import dev.rowmajor.spark.column.PageVector;
import java.io.IOException;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.io.ParquetDecodingException;
import org.jspecify.annotations.Nullable;

/** Finds one leaf's page for a row of a file. Rows are asked for in order. */
final class LeafReader {
  private final OpenFile file;
  private final Leaf leaf;
  private final Entries entries;
  private final Chunk chunk;
  private int group = -1;
  private ColumnChunkMetaData metadata;
  private @Nullable OffsetIndex offsets;

  // Rows count from the start of the file.
  private long groupStart;
  private long groupEnd;
  private long pageStart;

  /** The row after the last that is known to be whole. */
  private long pageEnd;

  LeafReader(OpenFile file, Leaf leaf) {
    this.file = file;
    this.leaf = leaf;
    this.entries = new Entries(leaf);
    this.metadata = file.chunk(0, leaf);
    this.chunk = new Chunk(file, metadata);
  }

  /** Moves to a row, and tells how many from there on {@link #view} can show. */
  int seek(long row) throws IOException {
    try {
      if (row >= groupEnd) {
        openGroup(row);
      }
      while (row >= pageEnd) {
        skipTo(row);
        readPage();
      }
      return (int) (pageEnd - row);
    } catch (RuntimeException broken) {
      // Spark 3.5 names the file only if its first batch fails.
      throw new ParquetDecodingException(
          "A page of column %s in %s, before byte %d, is broken: %s"
              .formatted(
                  leaf.path().toDotString(), file.path(), chunk.offset(), broken.getMessage()),
          broken);
    }
  }

  PageVector view(long row) {
    return entries.view((int) (row - pageStart));
  }

  private void openGroup(long row) {
    while (row >= groupEnd) {
      BlockMetaData block = file.rowGroups().get(++group);
      groupStart = groupEnd;
      groupEnd += block.getRowCount();
    }
    metadata = file.chunk(group, leaf);
    offsets = null;
    chunk.open(metadata);
    entries.forgetDictionary();
    restartAt(groupStart);
  }

  private void restartAt(long row) {
    entries.clear();
    pageStart = row;
    pageEnd = row;
  }

  /** Passes over the pages that a filter has ruled out, once any dictionary has been read. */
  private void skipTo(long row) throws IOException {
    if (row <= pageEnd + 1
        || chunk.offset() == metadata.getStartingPos()
        || metadata.getOffsetIndexReference() == null) {
      return;
    }
    if (offsets == null) {
      offsets = file.offsetIndex(metadata);
    }
    int page = offsets.getPageCount() - 1;
    while (page > 0 && groupStart + offsets.getFirstRowIndex(page) > row) {
      page--;
    }
    if (offsets.getOffset(page) > chunk.offset()) {
      chunk.moveTo(offsets.getOffset(page));
      restartAt(groupStart + offsets.getFirstRowIndex(page));
    }
  }

  private void readPage() throws IOException {
    Page.require(chunk.hasPage(), "the column has fewer rows than its row group");
    PageHeader header = chunk.nextHeader();
    switch (header.getType()) {
      case DICTIONARY_PAGE -> entries.readDictionary(chunk, header);
      case DATA_PAGE, DATA_PAGE_V2 -> {
        entries.readPage(chunk, header);
        pageStart = pageEnd;
        Page.require(
            pageStart + entries.rowCount() <= groupEnd,
            "the column has more rows than its row group");
      }
      default -> {}
    }
    boolean lastMayGoOn = leaf.repeated() && chunk.hasPage() && entries.rowCount() > 0;
    pageEnd = pageStart + entries.rowCount() - (lastMayGoOn ? 1 : 0);
  }
}
