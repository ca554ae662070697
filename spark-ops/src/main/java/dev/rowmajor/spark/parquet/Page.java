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
  static void require(boolean holds, String problem) {
    if (!holds) {
      throw new ParquetDecodingException(problem);
    }
  }
}
