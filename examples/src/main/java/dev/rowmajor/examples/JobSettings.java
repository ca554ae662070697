package dev.rowmajor.examples;

import static java.util.stream.Collectors.joining;

import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.util.Utils;

/** The job's Spark settings. Whatever the user has set is kept. */
final class JobSettings {
  private static final String VECTOR_FLAG = "--add-modules=jdk.incubator.vector";
  private static final String EXECUTOR_OPTIONS = "spark.executor.extraJavaOptions";
  private static final String KRYO_CLASSES = "spark.kryo.classesToRegister";

  /** What Spark ships to infer a Parquet schema, but does not register with Kryo itself. */
  private static final String SCHEMA_CLASSES =
      Stream.of(
              "ArrayType",
              "MapType",
              "DecimalType",
              "BinaryType$",
              "BooleanType$",
              "ByteType$",
              "DateType$",
              "DoubleType$",
              "FloatType$",
              "IntegerType$",
              "LongType$",
              "ShortType$",
              "StringType$",
              "TimestampType$",
              "TimestampNTZType$")
          .map(name -> "org.apache.spark.sql.types." + name)
          .collect(joining(","));

  private JobSettings() {}

  @SuppressWarnings("SystemConsoleNull") // At worst, Java 22 to 24 draw the bar in a log too.
  static SparkConf create(boolean usesTables) {
    SparkConf conf = new SparkConf();
    // As in Spark's own shells: without Hive's metastore, no table outlives the job.
    if (usesTables && Utils.classIsLoadable("org.apache.hadoop.hive.conf.HiveConf")) {
      conf.setIfMissing("spark.sql.catalogImplementation", "hive");
    }
    return conf.setIfMissing("spark.log.level", "WARN")
        .setIfMissing("spark.ui.enabled", "false")
        .setIfMissing("spark.ui.showConsoleProgress", String.valueOf(System.console() != null))
        // Or a CSV line that lacks fields passes, as long as nobody asks for them.
        .setIfMissing("spark.sql.csv.parser.columnPruning.enabled", "false")
        // Or Spark would fill in a ${...} in the name of a column.
        .setIfMissing("spark.sql.variable.substitute", "false")
        // Or Spark reads zip=00501 as a number.
        .setIfMissing("spark.sql.sources.partitionColumnTypeInference.enabled", "false")
        .set(KRYO_CLASSES, SCHEMA_CLASSES + "," + conf.get(KRYO_CLASSES, ""))
        // Spark 3.5 does not give executors the flag, and it does no harm twice.
        .set(EXECUTOR_OPTIONS, VECTOR_FLAG + " " + conf.get(EXECUTOR_OPTIONS, ""));
  }
}
