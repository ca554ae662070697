package dev.rowmajor.examples;

import static org.apache.spark.sql.functions.coalesce;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Sets up Spark's CSV reader so that it misreads nothing in silence. */
final class CsvFiles {
  private CsvFiles() {}

  static Dataset<Row> read(FileInput input, InputFiles files, int skippedLines) {
    Map<String, DataType> numbers = new HashMap<>();
    input.schema().stream()
        .flatMap(schema -> Stream.of(schema.fields()))
        .filter(field -> isMisread(field.dataType(), input))
        .forEach(field -> numbers.put(field.name(), field.dataType()));
    // By position, Spark mixes up columns that are in another order. By name, it refuses one that
    // has no name, such as pandas's index.
    boolean byName = input.schema().isPresent() || files.read().size() > 1;
    DataFrameReader reader =
        input
            .withSchema(input.schema().map(schema -> withStrings(schema, numbers.keySet())))
            .reader(Map.of("enforceSchema", String.valueOf(!byName)));
    Dataset<Row> rows =
        input.requireColumns(
            skippedLines == 0
                ? reader.load(input.path())
                : reader.csv(linesAfter(input, files, skippedLines)));
    // A spreadsheet saves an empty line as a row of separators.
    return rows.where(hasAnyValue(rows, files))
        .select(
            Stream.of(rows.columns())
                .map(
                    name ->
                        numbers.containsKey(name)
                            ? TextValues.scalar(name, numbers.get(name), Format.CSV)
                            : ColumnNames.column(name))
                .toArray(Column[]::new));
  }

  /**
   * Spark reads 36,85 as the decimal 3685, and 5d as the float 5. So we convert those types, unless
   * the user has told Spark how to.
   */
  private static boolean isMisread(DataType type, FileInput input) {
    if (type instanceof DecimalType) {
      return !hasAny(input, "locale");
    }
    return (type instanceof FloatType || type instanceof DoubleType)
        && "FAILFAST".equalsIgnoreCase(input.options().get("mode"))
        && !hasAny(input, "nanValue", "positiveInf", "negativeInf");
  }

  private static boolean hasAny(FileInput input, String... options) {
    return Stream.of(options).anyMatch(input.options()::containsKey);
  }

  private static StructType withStrings(StructType schema, Set<String> names) {
    return new StructType(
        Stream.of(schema.fields())
            .map(
                field ->
                    names.contains(field.name())
                        ? DataTypes.createStructField(field.name(), DataTypes.StringType, true)
                        : field)
            .toArray(StructField[]::new));
  }

  private static Column hasAnyValue(Dataset<Row> rows, InputFiles files) {
    return coalesce(
            Stream.of(rows.columns())
                .filter(name -> files.partitionColumns().stream().noneMatch(name::equalsIgnoreCase))
                .map(name -> ColumnNames.column(name).cast("string"))
                .toArray(Column[]::new))
        .isNotNull();
  }

  /** The lines of the files, without the first few of each. */
  private static Dataset<String> linesAfter(FileInput input, InputFiles files, int skipped) {
    if (skipped < 0) {
      throw new Mistake("--skip-lines takes a number from 0 up");
    }
    if (input.isMultiLine()
        || !Charset.forName(input.encoding()).equals(StandardCharsets.UTF_8)
        || !files.partitionColumns().isEmpty()) {
      throw new Mistake(
          "--skip-lines takes only UTF-8 files with a row on each line, outside partition directories; remove the lines above the header instead");
    }
    MapPartitionsFunction<Row, String> body =
        lines -> {
          Map<String, Long> seen = new HashMap<>();
          Iterable<Row> all = () -> lines;
          return StreamSupport.stream(all.spliterator(), false)
              .filter(
                  line ->
                      line.getLong(2) > 0 || seen.merge(line.getString(1), 1L, Long::sum) > skipped)
              .map(line -> line.getString(0))
              .iterator();
        };
    return input
        .text(/* whole= */ false)
        .select(FileInput.TEXT, "_metadata.file_path", "_metadata.file_block_start")
        .mapPartitions(body, Encoders.STRING());
  }
}
