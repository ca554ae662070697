package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.TinyModel.attribute;
import static dev.rowmajor.kernels.format.TinyModel.tensor;
import static dev.rowmajor.kernels.format.TinyModel.withInput;
import static org.assertj.core.api.Assertions.assertThat;

import ai.onnx.proto.OnnxMl.TensorProto;
import ai.onnx.proto.OnnxMl.TensorProto.DataLocation;
import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import com.google.protobuf.ByteString;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.testing.Reference;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class OnnxTensorsTest {
  /** The float32 values 1, 2 and 3. */
  private static final byte[] FLOATS = HexFormat.of().parseHex("0000803f0000004000004040");

  /** A model that gives its initializer {@code w} back, for an input of 0. */
  private static TinyModel adding(TensorProto.Builder weights) {
    return withInput("N", 1)
        .initializer(weights)
        .node("c = Cast(w)", attribute("to", DataType.FLOAT_VALUE))
        .node("y = Add(x, c)");
  }

  private static TensorProto.Builder one(DataType type) {
    return tensor("w", type, 1);
  }

  private static MemoryFile external(long length, Map<String, String> entries) {
    TensorProto.Builder weights =
        tensor("w", DataType.FLOAT, length).setDataLocation(DataLocation.EXTERNAL);
    entries.forEach((key, value) -> weights.addExternalDataBuilder().setKey(key).setValue(value));
    return adding(weights).file().beside("weights/data", FLOATS);
  }

  private static double[] weightsOf(DataFile file) {
    return Reference.evaluate(OnnxFiles.read(file).network().graph(), List.of(new double[1]))
        .get(0);
  }

  @Test
  void readsRawData() {
    TensorProto.Builder raw =
        tensor("w", DataType.FLOAT, 3).setRawData(ByteString.copyFrom(FLOATS));
    assertThat(adding(raw).score(0)).containsExactly(1, 2, 3);
  }

  @Test
  void readsEachTypedField() {
    assertThat(adding(one(DataType.DOUBLE).addDoubleData(-2.5)).score(0)).containsExactly(-2.5);
    assertThat(adding(one(DataType.FLOAT16).addInt32Data(0xc100)).score(0)).containsExactly(-2.5);
    assertThat(adding(one(DataType.BFLOAT16).addInt32Data(0xc020)).score(0)).containsExactly(-2.5);
    assertThat(adding(one(DataType.INT8).addInt32Data(-2)).score(0)).containsExactly(-2);
    assertThat(adding(one(DataType.INT64).addInt64Data(-2)).score(0)).containsExactly(-2);
    assertThat(adding(one(DataType.UINT32).addUint64Data(1L << 31)).score(0))
        .containsExactly(0x1p31);
  }

  @Test
  void checksTheShapeAgainstTheDataBeforeAllocating() {
    adding(tensor("w", DataType.DOUBLE, 2_000_000_000).addDoubleData(1))
        .assertMalformed("initializer 'w'", "takes 2000000000 values, but has 1");
    adding(tensor("w", DataType.DOUBLE, 2_000_000_000).setRawData(ByteString.copyFrom(FLOATS)))
        .assertMalformed("initializer 'w'", "takes 16000000000 bytes, but has 12");
    external(2_000_000_000, Map.of("location", "weights/data"))
        .assertRefused(OnnxFiles::read, ErrorCode.MALFORMED_FILE, "weights/data: truncated");
  }

  @Test
  void readsARangeOfASideFile() {
    assertThat(weightsOf(external(3, Map.of("location", "./weights//data"))))
        .containsExactly(1, 2, 3);
    assertThat(
            weightsOf(
                external(1, Map.of("location", "weights/data", "offset", "4", "length", "4"))))
        .containsExactly(2);
  }

  @ParameterizedTest
  @CsvSource({
    "offset, 12, truncated",
    "offset, -4, not a byte count",
    "offset, 9223372036854775807, not a byte count",
    "length, 8, but has 8"
  })
  void refusesARangeThatDoesNotFit(String key, String value, String cause) {
    external(1, Map.of("location", "weights/data", key, value))
        .assertRefused(OnnxFiles::read, ErrorCode.MALFORMED_FILE, cause);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        ".",
        "/data",
        "../data",
        "weights/../../data",
        "..\\data",
        "C:data",
        "file:///data",
        "a\0b"
      })
  void neverAsksForASideFileOutsideTheDirectory(String location) {
    MemoryFile model = external(1, Map.of("location", location));
    model.assertRefused(OnnxFiles::read, ErrorCode.MALFORMED_FILE, "inside the model's directory");
    assertThat(model.siblingsAskedFor).isEmpty();
  }

  @Test
  void namesAMissingSideFile() {
    external(1, Map.of("location", "gone.data"))
        .assertRefused(OnnxFiles::read, ErrorCode.UNREADABLE_FILE, "gone.data: no such file");
  }
}
