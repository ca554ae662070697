package dev.rowmajor.kernels.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.AttributeProto.AttributeType;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.OperatorSetIdProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import ai.onnx.proto.OnnxMl.TensorShapeProto.Dimension;
import ai.onnx.proto.OnnxMl.TypeProto;
import ai.onnx.proto.OnnxMl.ValueInfoProto;
import com.google.protobuf.ByteString;
import dev.rowmajor.kernels.DeviceChoice;
import dev.rowmajor.kernels.Predictor;
import dev.rowmajor.kernels.RunOptions;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.model.Network;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.testing.Reference;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds a small ONNX model. Its first output is {@code y}. */
final class TinyModel {
  private static final Pattern NODE = Pattern.compile("(.*?) = ([^<(]*)(?:<(.*)>)?\\((.*)\\)");

  private final GraphProto.Builder graph =
      GraphProto.newBuilder().addOutput(ValueInfoProto.newBuilder().setName("y"));
  private int opset = 20;

  /** A model with the float input {@code x}. A dimension is a number or a symbol's name. */
  static TinyModel withInput(Object... dims) {
    return new TinyModel().input("x", DataType.FLOAT, dims);
  }

  static TensorProto.Builder tensor(String name, DataType type, long... dims) {
    return TensorProto.newBuilder()
        .setName(name)
        .setDataType(type.getNumber())
        .addAllDims(LongStream.of(dims).boxed().toList());
  }

  static AttributeProto attribute(String name, Object value) {
    AttributeProto.Builder attribute = AttributeProto.newBuilder().setName(name);
    if (value instanceof Integer integer) {
      attribute.setType(AttributeType.INT).setI(integer);
    } else if (value instanceof Float number) {
      attribute.setType(AttributeType.FLOAT).setF(number);
    } else if (value instanceof String text) {
      attribute.setType(AttributeType.STRING).setS(ByteString.copyFromUtf8(text));
    } else {
      attribute.setType(AttributeType.TENSOR).setT((TensorProto.Builder) value);
    }
    return attribute.build();
  }

  TinyModel opset(int version) {
    opset = version;
    return this;
  }

  TinyModel input(String name, DataType type, Object... dims) {
    TypeProto.Tensor.Builder tensor =
        graph.addInputBuilder().setName(name).getTypeBuilder().getTensorTypeBuilder();
    tensor.setElemType(type.getNumber());
    for (Object dim : dims) {
      Dimension.Builder dimension = tensor.getShapeBuilder().addDimBuilder();
      if (dim instanceof Integer length) {
        dimension.setDimValue(length);
      } else {
        dimension.setDimParam((String) dim);
      }
    }
    return this;
  }

  TinyModel output(String name) {
    graph.addOutputBuilder().setName(name);
    return this;
  }

  TinyModel initializer(TensorProto.Builder tensor) {
    graph.addInitializer(tensor);
    return this;
  }

  /** Adds a float initializer that holds 1, 2, 3 and so on. */
  TinyModel counting(String name, long... dims) {
    TensorProto.Builder tensor = tensor(name, DataType.FLOAT, dims);
    LongStream.rangeClosed(1, LongStream.of(dims).reduce(1, Math::multiplyExact))
        .forEach(value -> tensor.addFloatData((float) value));
    return initializer(tensor);
  }

  /** Adds a float initializer of small values, which depend only on its name and size. */
  TinyModel random(String name, long... dims) {
    TensorProto.Builder tensor = tensor(name, DataType.FLOAT, dims);
    new Random(name.hashCode())
        .doubles(LongStream.of(dims).reduce(1, Math::multiplyExact), -1, 1)
        .forEach(value -> tensor.addFloatData((float) value));
    return initializer(tensor);
  }

  /**
   * Adds a node written as in {@code "y = Gemm<alpha=2.0, transB=1>(x, w)"}; a domain goes before
   * the operator. An attribute or an input may be a literal: {@code 1}, {@code 1.0}, {@code 'a'},
   * or a list such as {@code [1 2]}.
   */
  TinyModel node(String text, AttributeProto... attributes) {
    Matcher parts = NODE.matcher(text);
    assertThat(parts.matches()).as(text).isTrue();
    int dot = parts.group(2).lastIndexOf('.');
    graph
        .addNodeBuilder()
        .addAllOutput(List.of(parts.group(1).split(", ", -1)))
        .setDomain(parts.group(2).substring(0, Math.max(dot, 0)))
        .setOpType(parts.group(2).substring(dot + 1))
        .addAllInput(items(parts.group(4)).map(this::operand).toList())
        .addAllAttribute(List.of(attributes))
        .addAllAttribute(
            items(Objects.requireNonNullElse(parts.group(3), ""))
                .map(pair -> pair.split("=", 2))
                .map(pair -> literal(pair[0], pair[1]))
                .toList());
    return this;
  }

  /** Adds a {@link #node} for each line. */
  TinyModel nodes(String lines) {
    lines.lines().forEach(this::node);
    return this;
  }

  private static Stream<String> items(String list) {
    return list.isEmpty() ? Stream.of() : Stream.of(list.split(", ", -1));
  }

  private String operand(String text) {
    if (!text.matches("[-\\d\\['].*")) {
      return text;
    }
    String name = "k" + graph.getInitializerCount();
    AttributeProto values = literal(name, text.startsWith("[") ? text : "[" + text + "]");
    int count = values.getIntsCount() + values.getFloatsCount() + values.getStringsCount();
    DataType type =
        switch (values.getType()) {
          case INTS -> DataType.INT64;
          case FLOATS -> DataType.FLOAT;
          default -> DataType.STRING;
        };
    initializer(
        tensor(name, type, text.startsWith("[") ? new long[] {count} : new long[0])
            .addAllInt64Data(values.getIntsList())
            .addAllFloatData(values.getFloatsList())
            .addAllStringData(values.getStringsList()));
    return name;
  }

  private static AttributeProto literal(String name, String text) {
    List<String> words = List.of(text.replaceAll("[\\[\\]']", "").split(" ", -1));
    boolean isText = text.contains("'");
    boolean isFloat = text.contains(".") || text.contains("NaN");
    if (!text.startsWith("[")) {
      String word = words.get(0);
      return attribute(
          name, isText ? word : isFloat ? (Object) Float.valueOf(word) : Integer.valueOf(word));
    }
    AttributeProto.Builder list = AttributeProto.newBuilder().setName(name);
    for (String word : words) {
      if (isText) {
        list.setType(AttributeType.STRINGS).addStrings(ByteString.copyFromUtf8(word));
      } else if (isFloat) {
        list.setType(AttributeType.FLOATS).addFloats(Float.parseFloat(word));
      } else {
        list.setType(AttributeType.INTS).addInts(Long.parseLong(word));
      }
    }
    return list.build();
  }

  byte[] bytes() {
    return ModelProto.newBuilder()
        .setIrVersion(9)
        .setGraph(graph)
        .addOpsetImport(OperatorSetIdProto.newBuilder().setVersion(opset))
        .build()
        .toByteArray();
  }

  MemoryFile file() {
    return MemoryFile.of("model.onnx", bytes());
  }

  Network network() {
    return OnnxFiles.read(file()).network();
  }

  Graph read() {
    return network().graph();
  }

  /** The calls that compute something for each row, each with its number of operands. */
  List<String> layers() {
    return network().sample().calls().stream()
        .filter(call -> !call.isShared() && call.operator() != Operators.RESHAPE)
        .map(call -> call.operator().name() + "/" + call.operands().size())
        .toList();
  }

  /** The model as a user loads it, on the CPU. */
  Predictor predictor() {
    try {
      Path file = Files.write(Files.createTempFile("model", ".onnx"), bytes());
      try {
        return Predictor.load(file).with(RunOptions.on(DeviceChoice.CPU));
      } finally {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** What the CPU's kernels give as {@code y} for one row's {@code x}. */
  Object predict(Object x) {
    return Objects.requireNonNull(predictor().predict(Map.of("x", x)).get("y"));
  }

  /** The numbers in a result, in order. */
  static double[] numbers(@Nullable Object result) {
    if (result instanceof Map<?, ?> map) {
      return numbers(List.copyOf(map.values()));
    }
    return result instanceof List<?> list
        ? list.stream().flatMapToDouble(item -> DoubleStream.of(numbers(item))).toArray()
        : new double[] {((Number) Objects.requireNonNull(result)).doubleValue()};
  }

  static void assertClose(double[] actual, double... expected) {
    assertThat(actual).containsExactly(expected, within(1e-5));
  }

  /** The first output for one row of the only input. */
  double[] score(double... row) {
    return Reference.evaluate(read(), List.of(row)).get(0);
  }

  void assertUnsupported(String... causes) {
    file().assertRefused(OnnxFiles::read, ErrorCode.UNSUPPORTED_MODEL, causes);
  }

  void assertMalformed(String... causes) {
    file().assertRefused(OnnxFiles::read, ErrorCode.MALFORMED_FILE, causes);
  }
}
