package dev.rowmajor.spark;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** An ONNX model of any size: one product with a seeded matrix, which is in a side file. */
record WideModel(int inputs, int outputs, int seed) {
  private static final int CASES = 4;

  /** Writes the model. Only the matrix's last {@code randomRows} rows are not zeros. */
  Path write(Path folder, int randomRows) throws IOException {
    String sideName = seed + ".data";
    try (RandomAccessFile side = new RandomAccessFile(folder.resolve(sideName).toFile(), "rw")) {
      ByteBuffer bytes = ByteBuffer.allocate(outputs * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
      side.seek((long) (inputs - randomRows) * bytes.capacity());
      for (int input = inputs - randomRows; input < inputs; input++) {
        bytes.clear();
        for (double value : row(input)) {
          bytes.putFloat((float) value);
        }
        side.write(bytes.array());
      }
    }
    // The shaded jar hides ONNX's classes, so these go by the field numbers of onnx.proto.
    ByteString weight =
        message(
            1, inputs, 1, outputs, 2, 1, 8, "w", 13, message(1, "location", 2, sideName), 14, 1);
    ByteString node = message(1, "x", 1, "w", 2, "y", 4, "MatMul");
    ByteString graph = message(1, node, 5, weight, 11, port("x", inputs), 12, port("y", outputs));
    return Files.write(
        folder.resolve(seed + ".onnx"), message(1, 9, 7, graph, 8, message(2, 17)).toByteArray());
  }

  /** Checks, in two tasks, that one-hot inputs pick out the matrix's last rows. */
  void assertScores(SparkSession spark, Path file) {
    Dataset<Row> cases =
        spark
            .range(inputs - CASES, inputs, 1, 2)
            .selectExpr(
                "id",
                "transform(sequence(0, %d), i -> if(i = id, 1F, 0F)) AS x".formatted(inputs - 1));
    Outcome outcome =
        Outcome.of(cases.select(col("id"), functions.predict(file.toString(), col("x"))));
    assertThat(outcome.report().rowsScored()).isEqualTo(CASES);
    assertThat(outcome.rows()).hasSize(CASES);
    for (int index = 0; index < CASES; index++) {
      assertThat(outcome.numbers(index, 1))
          .as("%s", this)
          .isEqualTo(row((int) outcome.rows().get(index).getLong(0)));
    }
  }

  private double[] row(int input) {
    return new SplittableRandom((long) seed << 32 | input)
        .doubles(outputs)
        .map(value -> (float) value)
        .toArray();
  }

  private static ByteString port(String name, int width) {
    ByteString shape = message(1, message(2, "batch"), 1, message(1, width));
    return message(1, name, 2, message(1, message(1, 1, 2, shape)));
  }

  /** A protobuf message, from each field's number followed by its value. */
  private static ByteString message(Object... fields) {
    UnknownFieldSet.Builder message = UnknownFieldSet.newBuilder();
    for (int at = 0; at < fields.length; at += 2) {
      int number = (Integer) fields[at];
      Object value = fields[at + 1];
      if (value instanceof Integer integer) {
        message.mergeVarintField(number, integer);
      } else {
        message.mergeLengthDelimitedField(
            number,
            value instanceof String text ? ByteString.copyFromUtf8(text) : (ByteString) value);
      }
    }
    return message.build().toByteString();
  }
}
