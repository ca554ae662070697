package dev.rowmajor.spark.parquet;

import java.io.Serializable;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SerializableConfiguration;
import scala.Function1;
import scala.Option;
import scala.reflect.ClassTag$;

/** Spark's Parquet format, but for some columns of a scan that gives column batches. */
@SuppressWarnings("unchecked") // For vectorTypes, whose raw type javac reports at the class.
final class TensorFormat extends ParquetFileFormat {
  /** Spark's reader fills a column of this name with each row's number in its file. */
  static final String ROW_NUMBER = "_tmp_metadata_row_index";

  private final List<String> columns;

  TensorFormat(List<String> columns) {
    this.columns = List.copyOf(columns);
  }

  List<String> columns() {
    return columns;
  }

  // Each Scala version overrides one of these two.
  @SuppressWarnings("MissingOverride")
  public Function1<PartitionedFile, scala.collection.Iterator<InternalRow>>
      buildReaderWithPartitionValues(
          SparkSession session,
          StructType data,
          StructType partitions,
          StructType required,
          scala.collection.immutable.Seq<Filter> filters,
          scala.collection.immutable.Map<String, String> options,
          Configuration configuration) {
    return buildReaderWithPartitionValues(
        session,
        data,
        partitions,
        required,
        (scala.collection.Seq<Filter>) filters,
        options,
        configuration);
  }

  @SuppressWarnings("MissingOverride")
  public Function1<PartitionedFile, scala.collection.Iterator<InternalRow>>
      buildReaderWithPartitionValues(
          SparkSession session,
          StructType data,
          StructType partitions,
          StructType required,
          scala.collection.Seq<Filter> filters,
          scala.collection.immutable.Map<String, String> options,
          Configuration configuration) {
    TreeMap<Integer, StructField> ours = new TreeMap<>();
    columns.forEach(name -> ours.put(required.fieldIndex(name), required.apply(name)));
    StructType rest =
        new StructType(
                Stream.of(required.fields())
                    .filter(field -> !columns.contains(field.name()))
                    .toArray(StructField[]::new))
            .add(ROW_NUMBER, DataTypes.LongType);
    Function<StructType, Function1<PartitionedFile, scala.collection.Iterator<InternalRow>>> stock =
        schema ->
            new ParquetFileFormat()
                .buildReaderWithPartitionValues(
                    session,
                    data,
                    partitions,
                    schema,
                    filters.toList(),
                    options,
                    new LeanConfiguration(configuration));
    SplitReader reader =
        new SplitReader(
            stock.apply(required),
            stock.apply(rest),
            ours,
            rest.length() - 1,
            session
                .sparkContext()
                .broadcast(
                    new SerializableConfiguration(new LeanConfiguration(configuration)),
                    ClassTag$.MODULE$.apply(SerializableConfiguration.class)));
    return (Function1<PartitionedFile, scala.collection.Iterator<InternalRow>> & Serializable)
        reader::open;
  }

  /** They differ from file to file. */
  @Override
  @SuppressWarnings("rawtypes") // The Scala versions mean different types by Seq.
  public Option vectorTypes(StructType required, StructType partitions, SQLConf settings) {
    return Option.empty();
  }

  @Override
  public String toString() {
    return "Parquet with a tensor scan of " + columns;
  }
}
