package dev.rowmajor.spark.parquet;

import java.io.IOException;
import java.io.Serializable;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.util.SerializableConfiguration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Function1;

/**
 * Opens a split: with the tensor scan if its file allows, and otherwise with Spark's reader alone.
 *
 * @param whole Spark's reader of all columns
 * @param others its reader of those that are not {@code ours}, and then of the rows' numbers
 */
record SplitReader(
    Function1<PartitionedFile, scala.collection.Iterator<InternalRow>> whole,
    Function1<PartitionedFile, scala.collection.Iterator<InternalRow>> others,
    TreeMap<Integer, StructField> ours,
    int rowNumbers,
    Broadcast<SerializableConfiguration> configuration)
    implements Serializable {
  private static final Logger LOG = LoggerFactory.getLogger(SplitReader.class);

  /** Gives column batches where the type says rows, as Spark's own readers do. */
  @SuppressWarnings("unchecked")
  scala.collection.Iterator<InternalRow> open(PartitionedFile split) {
    OpenFile file = openIfCovered(split, configuration.value().value());
    if (file == null) {
      return whole.apply(split);
    }
    try {
      return (scala.collection.Iterator<InternalRow>)
          (Object) new FileBatches(file, ours, others.apply(split), rowNumbers);
    } catch (Throwable failure) {
      IOUtils.closeQuietly(file, failure::addSuppressed);
      throw failure;
    }
  }

  private @Nullable OpenFile openIfCovered(PartitionedFile split, Configuration settings) {
    OpenFile file = null;
    try {
      file = new OpenFile(split.toPath(), settings);
      if (ours.values().stream().map(file::objection).allMatch(Optional::isEmpty)) {
        return file;
      }
    } catch (IOException | RuntimeException unreadable) {
      // What a missing or broken file means for the query is for Spark's reader to say.
      LOG.debug("Leaving {} to Spark's reader", split.toPath(), unreadable);
    }
    IOUtils.closeQuietly(file, failure -> LOG.debug("Cannot close {}", split.toPath(), failure));
    return null;
  }
}
