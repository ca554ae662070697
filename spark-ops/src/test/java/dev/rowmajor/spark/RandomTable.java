package dev.rowmajor.spark;

import static java.util.stream.Collectors.joining;
import static org.apache.parquet.hadoop.metadata.CompressionCodecName.GZIP;
import static org.apache.parquet.hadoop.metadata.CompressionCodecName.SNAPPY;
import static org.apache.parquet.hadoop.metadata.CompressionCodecName.UNCOMPRESSED;
import static org.apache.parquet.hadoop.metadata.CompressionCodecName.ZSTD;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Parquet files with a sorted {@code id}, a string {@code s}, and random columns of tensors. */
final class RandomTable {
  enum Kind {
    SCALAR,
    ARRAY,
    VECTOR
  }

  /** A column whose rows are null, ragged or otherwise odd at the given rate. */
  record Column(
      String name,
      Kind kind,
      String number,
      boolean optional,
      boolean optionalElements,
      int width,
      double oddRate,
      int distinct) {
    DataType type() {
      DataType element = DataType.fromDDL(number);
      return switch (kind) {
        case SCALAR -> element;
        case ARRAY -> DataTypes.createArrayType(element);
        case VECTOR -> SQLDataTypes.VectorType();
      };
    }

    String declaration() {
      String repetition = optional ? "optional" : "required";
      return switch (kind) {
        case SCALAR -> leaf(repetition, number, name);
        case ARRAY -> list(repetition, optionalElements ? "optional" : "required", number, name);
        case VECTOR ->
            "%s group %s { %s %s %s %s }"
                .formatted(
                    repetition,
                    name,
                    leaf("required", "byte", "type"),
                    leaf("optional", "int", "size"),
                    list("optional", "required", "int", "indices"),
                    list("optional", "required", "double", "values"));
      };
    }

    private static String list(String outer, String inner, String number, String name) {
      return "%s group %s (LIST) { repeated group list { %s } }"
          .formatted(outer, name, leaf(inner, number, "element"));
    }

    private static String leaf(String repetition, String number, String name) {
      return switch (number) {
        case "long" -> "%s int64 %s;".formatted(repetition, name);
        case "int" -> "%s int32 %s;".formatted(repetition, name);
        case "short" -> "%s int32 %s (INTEGER(16,true));".formatted(repetition, name);
        case "byte" -> "%s int32 %s (INTEGER(8,true));".formatted(repetition, name);
        default -> "%s %s %s;".formatted(repetition, number, name);
      };
    }
  }

  private static final double[] EXTREMES = {Double.NaN, Double.NEGATIVE_INFINITY, -0.0, 1e30};

  final List<Column> columns = new ArrayList<>();
  private final Random random;

  RandomTable(Random random) {
    this.random = random;
    for (int index = random.nextInt(4); index >= 0; index--) {
      Kind kind = pick(Kind.SCALAR, Kind.ARRAY, Kind.ARRAY, Kind.VECTOR);
      columns.add(
          new Column(
              "c" + index,
              kind,
              kind == Kind.VECTOR
                  ? "double"
                  : pick("float", "float", "double", "long", "int", "short", "byte"),
              random.nextInt(4) > 0,
              random.nextBoolean(),
              pick(1, 3, 8, 17, 70, 130),
              pick(0.0, 0.01, 0.2, 0.9),
              pick(1, 5, 300, 1 << 30)));
    }
  }

  StructType schema() {
    StructType schema = new StructType().add("id", "long").add("s", "string");
    for (Column column : columns) {
      schema = schema.add(column.name, column.type());
    }
    return schema;
  }

  /** Writes one file, in a layout of its own. */
  void write(Path file, int firstId, int rowCount) throws IOException {
    MessageType schema =
        MessageTypeParser.parseMessageType(
            columns.stream()
                .map(Column::declaration)
                .collect(
                    joining(
                        " ", "message m { required int64 id; ", " optional binary s (STRING); }")));
    CompressionCodecName codec = pick(UNCOMPRESSED, SNAPPY, ZSTD, GZIP);
    // For the second page version parquet-java would fall back on an encoding that is not covered.
    WriterVersion version = pick(WriterVersion.PARQUET_1_0, WriterVersion.PARQUET_2_0);
    boolean recut = version == WriterVersion.PARQUET_2_0 || random.nextInt(3) == 0;
    Path first = recut ? file.resolveSibling("_" + file.getFileName()) : file;
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new org.apache.hadoop.fs.Path(first.toUri()))
            .withType(schema)
            .withCompressionCodec(codec)
            .withDictionaryEncoding(random.nextInt(3) > 0)
            .withDictionaryPageSize(pick(128, 1 << 10, 1 << 20))
            .withPageSize(pick(128, 2 << 10, 1 << 20))
            .withPageRowCountLimit(pick(3, 20, 64, 20_000))
            .withMinRowCountForPageSizeCheck(1)
            .withRowGroupSize(pick(8L << 10, 64L << 10, 1L << 27))
            .build()) {
      for (int row = 0; row < rowCount; row++) {
        Group group = new SimpleGroup(schema).append("id", (long) firstId + row);
        if (random.nextInt(9) > 0) {
          group.append("s", "s" + random.nextInt(30));
        }
        for (Column column : columns) {
          // Few values at first make a writer start with a dictionary that it may later give up.
          add(group, column, row < rowCount / 3 ? Math.min(4, column.distinct) : column.distinct);
        }
        writer.write(group);
      }
    }
    if (recut) {
      new PageCutter(random, codec, version).copy(first, file);
    }
  }

  private void add(Group row, Column column, int distinct) {
    if (column.optional && random.nextDouble() < column.oddRate / 2) {
      return;
    }
    boolean odd = random.nextDouble() < column.oddRate;
    int length = odd ? pick(0, 1, column.width, column.width + 1) : column.width;
    switch (column.kind) {
      case SCALAR -> addNumber(row, column.name, column.number, distinct);
      case ARRAY -> {
        Group list = row.addGroup(column.name);
        double nullRate = odd && column.optionalElements ? pick(0.0, 0.1, 1.0) : 0;
        for (int index = 0; index < length; index++) {
          Group slot = list.addGroup("list");
          if (random.nextDouble() >= nullRate) {
            addNumber(slot, "element", column.number, distinct);
          }
        }
      }
      case VECTOR -> {
        boolean sparse = random.nextDouble() < column.oddRate;
        Group vector = row.addGroup(column.name).append("type", sparse ? 0 : 1);
        Group indices = sparse ? vector.append("size", length).addGroup("indices") : null;
        Group values = vector.addGroup("values");
        for (int index = 0; index < length; index++) {
          if (indices == null || random.nextInt(6) == 0) {
            addNumber(values.addGroup("list"), "element", "double", distinct);
            if (indices != null) {
              indices.addGroup("list").add("element", index);
            }
          }
        }
      }
    }
  }

  private void addNumber(Group group, String field, String number, int distinct) {
    int value = random.nextInt(distinct) - distinct / 3;
    boolean extreme = distinct > 5 && random.nextInt(200) == 0;
    double real = extreme ? EXTREMES[random.nextInt(EXTREMES.length)] : value / 7.0;
    switch (number) {
      case "float" -> group.add(field, (float) real);
      case "double" -> group.add(field, real);
      case "long" -> group.add(field, extreme ? Long.MIN_VALUE : value * 1_000_003L);
      case "short" -> group.add(field, (int) (short) value);
      case "byte" -> group.add(field, (int) (byte) value);
      default -> group.add(field, value);
    }
  }

  @SafeVarargs
  final <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
