package dev.rowmajor.spark.parquet;

import org.apache.parquet.format.Encoding;
import org.apache.parquet.io.ParquetDecodingException;

/**
 * Where the parts of a data page lie, once it has been decompressed. Each ends where the next
 * begins.
 *
 * @param entryCount its values, its nulls and its empty arrays
 */
record Page(
    int entryCount,
    Encoding encoding,
    int repetitions,
    int repetitionsEnd,
    int definitions,
    int values,
    int end) {
  /**
   * A length for a buffer that must hold this much, with room for a later page that is a little
   * larger.
   */
  static int roomFor(long size) {
    require(
        size >= 0 && size <= Integer.MAX_VALUE - Runs.SLACK_BYTES,
        "it is larger than an array can be");
    return (int) Math.min(Integer.MAX_VALUE - Runs.SLACK_BYTES, size + size / 8);
  }

  static void require(boolean holds, String problem) {
    if (!holds) {
      throw new ParquetDecodingException(problem);
    }
  }
}
