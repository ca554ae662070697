package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.Refusals.malformed;
import static dev.rowmajor.kernels.format.Refusals.quote;
import static dev.rowmajor.kernels.format.Refusals.unsupported;
import static java.util.Map.entry;

import ai.onnx.proto.OnnxMl.TensorProto;
import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Tensor;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntToLongFunction;
import java.util.stream.Stream;

/** Decodes a model's tensors, wherever ONNX lets it keep their values. */
final class OnnxTensors {
  private static final Map<Integer, Encoding> ENCODINGS =
      Map.ofEntries(
          entry(DataType.FLOAT16_VALUE, Encoding.FLOAT16),
          entry(DataType.BFLOAT16_VALUE, Encoding.BFLOAT16),
          entry(DataType.FLOAT_VALUE, Encoding.FLOAT32),
          entry(DataType.DOUBLE_VALUE, Encoding.FLOAT64),
          entry(DataType.BOOL_VALUE, Encoding.BOOL),
          entry(DataType.INT8_VALUE, Encoding.INT8),
          entry(DataType.INT16_VALUE, Encoding.INT16),
          entry(DataType.INT32_VALUE, Encoding.INT32),
          entry(DataType.INT64_VALUE, Encoding.INT64),
          entry(DataType.UINT8_VALUE, Encoding.UINT8),
          entry(DataType.UINT16_VALUE, Encoding.UINT16),
          entry(DataType.UINT32_VALUE, Encoding.UINT32),
          entry(DataType.UINT64_VALUE, Encoding.UINT64));

  private final DataFile model;

  /** On an object store, each question about a length is a request. */
  private final Map<String, Long> sideFileBytes = new HashMap<>();

  OnnxTensors(DataFile model) {
    this.model = model;
  }

  /** The encoding of one of ONNX's numbered data types, if it is supported. */
  static Encoding encoding(long dataType) {
    int number = dataType == (int) dataType ? (int) dataType : -1;
    Encoding encoding = ENCODINGS.get(number);
    if (encoding == null) {
      DataType known = DataType.forNumber(number);
      String name = known == null ? "number " + dataType : known.name().toLowerCase(Locale.ROOT);
      throw unsupported("the type " + name);
    }
    return encoding;
  }

  /** The type that values of an encoding are computed in. */
  static ElementType element(Encoding encoding) {
    return encoding == Encoding.BOOL ? ElementType.BOOL : encoding.element();
  }

  static int dataType(ElementType element) {
    return switch (element) {
      case BOOL -> DataType.BOOL_VALUE;
      case INT32 -> DataType.INT32_VALUE;
      case INT64 -> DataType.INT64_VALUE;
      case FLOAT32 -> DataType.FLOAT_VALUE;
      case FLOAT64 -> DataType.DOUBLE_VALUE;
    };
  }

  Tensor read(TensorProto proto) {
    if (!OnnxProgram.isWeight(proto)) {
      return readInline(proto);
    }
    StoredTensor stored = declaration(proto);
    return readSideFile(proto, stored).cast(element(stored.encoding()));
  }

  /** A tensor whose values are in its message. */
  static Tensor readInline(TensorProto proto) {
    StoredTensor stored = declaration(proto);
    return readMessage(proto, stored).cast(element(stored.encoding()));
  }

  private static StoredTensor declaration(TensorProto proto) {
    if (proto.hasSegment()) {
      throw unsupported("a tensor in segments");
    }
    return StoredTensor.of(encoding(proto.getDataType()), proto.getDimsList());
  }

  private static Tensor readMessage(TensorProto proto, StoredTensor stored) {
    if (proto.getRawData().isEmpty()) {
      return readTypedField(proto, stored);
    }
    stored.requireBytes(proto.getRawData().size());
    try {
      return stored.read(proto.getRawData().newInput());
    } catch (IOException e) {
      throw new AssertionError("the bytes are in memory", e);
    }
  }

  private static Tensor readTypedField(TensorProto proto, StoredTensor stored) {
    return switch (stored.encoding()) {
      case FLOAT32 ->
          fill(
              stored,
              proto.getFloatDataCount(),
              index -> Float.floatToRawIntBits(proto.getFloatData(index)));
      case FLOAT64 ->
          fill(
              stored,
              proto.getDoubleDataCount(),
              index -> Double.doubleToRawLongBits(proto.getDoubleData(index)));
      case INT64 -> fill(stored, proto.getInt64DataCount(), proto::getInt64Data);
      case UINT32, UINT64 -> fill(stored, proto.getUint64DataCount(), proto::getUint64Data);
      case FLOAT16, BFLOAT16, BOOL, INT8, INT16, INT32, UINT8, UINT16 ->
          fill(stored, proto.getInt32DataCount(), proto::getInt32Data);
    };
  }

  private static Tensor fill(StoredTensor stored, int count, IntToLongFunction bits) {
    if (count != stored.shape().size()) {
      throw malformed(
          "the shape %s takes %d values, but has %d"
              .formatted(stored.shape(), stored.shape().size(), count));
    }
    return Tensor.fill(
        stored.type(),
        target -> {
          for (int index = 0; index < count; index++) {
            stored.encoding().store(bits.applyAsLong(index), target, index);
          }
        });
  }

  private Tensor readSideFile(TensorProto proto, StoredTensor stored) {
    Map<String, String> entries = new HashMap<>();
    proto.getExternalDataList().forEach(entry -> entries.put(entry.getKey(), entry.getValue()));
    String location = confine(entries.getOrDefault("location", ""));
    long offset = byteCount(entries, "offset", 0);
    stored.requireBytes(byteCount(entries, "length", stored.bytes()));
    DataFile file = model.sibling(location);
    return Refusals.reading(file, () -> stored.read(file, lengthOf(file, location), offset));
  }

  private long lengthOf(DataFile file, String location) throws IOException {
    Long known = sideFileBytes.get(location);
    if (known == null) {
      known = file.length();
      sideFileBytes.put(location, known);
    }
    return known;
  }

  /** The location as a path that no file system resolves to outside the model's directory. */
  private static String confine(String location) {
    List<String> parts =
        Stream.of(location.split("/", -1))
            .filter(part -> !part.isEmpty() && !part.equals("."))
            .toList();
    // A colon starts a URI or a Windows drive, and a backslash separates on Windows.
    boolean special = location.chars().anyMatch(c -> c == ':' || c == '\\' || c < ' ');
    if (special || parts.isEmpty() || location.startsWith("/") || parts.contains("..")) {
      throw malformed(
          "the side file "
              + quote(location)
              + " must be a relative path inside the model's directory, without '..', ':' or '\\'");
    }
    return String.join("/", parts);
  }

  private static long byteCount(Map<String, String> entries, String key, long fallback) {
    String text = entries.get(key);
    if (text == null) {
      return fallback;
    }
    if (!text.matches("[0-9]{1,18}")) {
      throw malformed(
          "the %s in its side file is %s, not a byte count".formatted(key, quote(text)));
    }
    return Long.parseLong(text);
  }
}
