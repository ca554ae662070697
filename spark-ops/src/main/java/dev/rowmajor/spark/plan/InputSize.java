package dev.rowmajor.spark.plan;

import dev.rowmajor.spark.shim.Scala;
import dev.rowmajor.spark.tree.Trees;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.internal.SQLConf;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An estimate of a plan's input.
 *
 * @param partitions how many partitions will have rows, or any number from the cluster's slots up
 *     if that many will
 */
record InputSize(long partitions, double rows) {
  private static final Logger LOG = LoggerFactory.getLogger(InputSize.class);

  /**
   * Sizes a plan that only projects and filters files. Anything else has no estimate, since its
   * partitions or its order may have been chosen on purpose.
   */
  static Optional<InputSize> of(
      SparkSession session, LogicalPlan plan, double rowBytes, int slots) {
    List<Expression> filters = new ArrayList<>();
    LogicalPlan node = plan;
    while (node instanceof Project || node instanceof Filter || node instanceof TensorBatch) {
      if (node instanceof Filter filter) {
        filters.addAll(Trees.conjuncts(filter.condition()));
      }
      node = node.children().head();
    }
    if (!plan.deterministic() || !node.outputOrdering().isEmpty()) {
      return Optional.empty();
    }
    if (node instanceof LogicalRelation table
        && table.relation() instanceof HadoopFsRelation relation
        && relation.bucketSpec().isEmpty()) {
      filters.removeIf(
          filter ->
              !Predicates.prunesPartitions(table, filter)
                  || Trees.tree(filter).anyMatch(PlanExpression.class::isInstance));
      List<FileStatus> files = list(relation, filters);
      return files.isEmpty() || files.size() >= slots
          ? Optional.empty()
          : ofFiles(session, relation, files, rowBytes, slots);
    }
    return Optional.empty();
  }

  /** The files that are left after partition pruning. */
  private static List<FileStatus> list(HadoopFsRelation relation, List<Expression> pruning) {
    return Scala.list(relation.location().listFiles(Scala.seq(pruning), Scala.seq(List.of())))
        .stream()
        .flatMap(directory -> Scala.list(directory.files()).stream())
        .map(FileStatusWithMetadata::fileStatus)
        .toList();
  }

  /** Takes all files to be like the largest, so that planning reads one footer at most. */
  private static Optional<InputSize> ofFiles(
      SparkSession session,
      HadoopFsRelation relation,
      List<FileStatus> files,
      double rowBytes,
      int slots) {
    FileStatus largest = Collections.max(files, Comparator.comparingLong(FileStatus::getLen));
    double totalBytes = files.stream().mapToLong(FileStatus::getLen).sum();
    double splitBytes =
        Math.min(
            (double) SQLConf.get().filesMaxPartitionBytes(),
            Math.max((double) SQLConf.get().filesOpenCostInBytes(), totalBytes / slots));
    double rows = largest.getLen() / rowBytes;
    double pieceBytes = splitBytes;
    if (relation.fileFormat() instanceof ParquetFileFormat) {
      Configuration configuration =
          session.sessionState().newHadoopConfWithOptions(relation.options());
      try (ParquetFileReader reader =
          ParquetFileReader.open(HadoopInputFile.fromStatus(largest, configuration))) {
        rows = (double) reader.getRecordCount();
        // Spark splits a file by bytes, but a row group goes whole to one split.
        int groups = Math.max(1, reader.getRowGroups().size());
        pieceBytes = Math.max(splitBytes, (double) largest.getLen() / groups);
      } catch (IOException | RuntimeException unreadable) {
        // Whether a broken file fails the query is for the scan to decide.
        LOG.debug("Not spreading the rows of {}", largest.getPath(), unreadable);
        return Optional.empty();
      }
    } else if (!relation
        .fileFormat()
        .isSplitable(relation.sparkSession(), relation.options(), largest.getPath())) {
      pieceBytes = Double.POSITIVE_INFINITY;
    }
    long partitions = Math.max(files.size(), Math.round(totalBytes / pieceBytes));
    return Optional.of(new InputSize(partitions, rows * totalBytes / largest.getLen()));
  }
}
