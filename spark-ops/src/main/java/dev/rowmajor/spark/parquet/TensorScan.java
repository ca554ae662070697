package dev.rowmajor.spark.parquet;

import dev.rowmajor.spark.column.ColumnType;
import dev.rowmajor.spark.executor.Settings;
import dev.rowmajor.spark.shim.Catalyst;
import dev.rowmajor.spark.shim.Scala;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.spark.paths.SparkPath;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.types.StructField;

/**
 * Decides which of a scan's columns are decoded straight from their pages, and says why others are
 * not.
 */
public final class TensorScan {
  /** A table may have millions, and each costs a footer. */
  private static final int MAX_EXPLAINED_FILES = 8;

  private TensorScan() {}

  /** The scan, with those of the columns that feed calls taken over which can be. */
  public static SparkPlan apply(FileSourceScanExec scan, AttributeSet feeding) {
    List<String> names =
        Scala.list(scan.output()).stream()
            .filter(feeding::contains)
            .filter(column -> objection(scan, column).isEmpty())
            .map(Attribute::name)
            .toList();
    if (names.isEmpty()) {
      return scan;
    }
    HadoopFsRelation old = scan.relation();
    HadoopFsRelation relation =
        new HadoopFsRelation(
            old.location(),
            old.partitionSchema(),
            old.dataSchema(),
            old.bucketSpec(),
            new TensorFormat(names),
            old.options(),
            old.sparkSession());
    return Catalyst.<SparkPlan>replace(scan, /* field= */ 0, relation);
  }

  /**
   * How one of a planned scan's columns is read. It looks at the footers of the first few files.
   */
  public static String explain(FileSourceScanExec scan, Attribute column) {
    if (!(scan.relation().fileFormat() instanceof TensorFormat format
        && format.columns().contains(column.name()))) {
      return "Spark's reader: "
          + objection(scan, column).orElse("its rows go through another operator before the call");
    }
    StructField field = scan.requiredSchema().apply(column.name());
    String[] files = scan.relation().inputFiles();
    List<String> exceptions = new ArrayList<>();
    for (String name : Arrays.copyOf(files, Math.min(files.length, MAX_EXPLAINED_FILES))) {
      Path path = SparkPath.fromUrlString(name).toPath();
      try (OpenFile file =
          new OpenFile(
              path,
              scan.relation()
                  .sparkSession()
                  .sessionState()
                  .newHadoopConfWithOptions(scan.relation().options()))) {
        file.objection(field)
            .ifPresent(
                reason ->
                    exceptions.add("; Spark's reader in %s: %s".formatted(path.getName(), reason)));
      } catch (IOException | RuntimeException unreadable) {
        exceptions.add(
            "; Spark's reader in %s: its footer cannot be read".formatted(path.getName()));
      }
    }
    return "the tensor scan"
        + String.join("", exceptions)
        + (files.length > MAX_EXPLAINED_FILES
            ? " (going by " + MAX_EXPLAINED_FILES + " of its files)"
            : "");
  }

  private static Optional<String> objection(FileSourceScanExec scan, Attribute column) {
    Class<?> format = scan.relation().fileFormat().getClass();
    List<String> stored = List.of(scan.requiredSchema().fieldNames());
    if (!Settings.TENSOR_SCAN.get()) {
      return Optional.of(Settings.TENSOR_SCAN.key() + " is false");
    } else if (format != ParquetFileFormat.class && format != TensorFormat.class) {
      return Optional.of("the table's format is " + format.getSimpleName());
    } else if (!scan.supportsColumnar()) {
      return Optional.of(
          "Spark reads this table by rows, as it does without its vectorised reader or past spark.sql.codegen.maxFields");
    } else if (!stored.contains(column.name())) {
      return Optional.of("it is not in the files");
    } else if (!Leaves.covers(column.dataType())) {
      return Optional.of("its type is " + column.dataType().simpleString());
    } else if (scan.conf().parquetFieldIdReadEnabled()) {
      return Optional.of("the query reads by field ids");
    } else if (stored.contains(TensorFormat.ROW_NUMBER)
        || !scan.fileConstantMetadataColumns().isEmpty()) {
      return Optional.of("the query asks for _metadata");
    }
    // parquet-java takes a column that it does not read to be null, and would skip pages by that.
    boolean pushed =
        ColumnType.of(column.dataType()).orElseThrow().rank() == 0
            && AttributeSet.apply(scan.dataFilters()).contains(column);
    return pushed ? Optional.of("a filter on it may skip pages") : Optional.empty();
  }
}
