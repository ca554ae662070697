package dev.rowmajor.kernels.format;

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
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.testing.Reference;
import java.util.List;
import java.util.stream.LongStream;

/** Builds a small ONNX model. Its one output is {@code y}. */
final class OnnxModel {
  private final GraphProto.Builder graph =
      GraphProto.newBuilder().addOutput(ValueInfoProto.newBuilder().setName("y"));
  private int opset = 20;

  /** A model with the float input {@code x}. A dimension is a number or a symbol's name. */
  static OnnxModel withInput(Object... dims) {
    return new OnnxModel().input("x", DataType.FLOAT, dims);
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

  OnnxModel opset(int version) {
    opset = version;
    return this;
  }

  OnnxModel input(String name, DataType type, Object... dims) {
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

  OnnxModel output(String name) {
    graph.addOutputBuilder().setName(name);
    return this;
  }

  OnnxModel initializer(TensorProto.Builder tensor) {
    graph.addInitializer(tensor);
    return this;
  }

  /** Adds a float initializer that holds 1, 2, 3 and so on. */
  OnnxModel counting(String name, long... dims) {
    TensorProto.Builder tensor = tensor(name, DataType.FLOAT, dims);
    LongStream.rangeClosed(1, LongStream.of(dims).reduce(1, Math::multiplyExact))
        .forEach(value -> tensor.addFloatData((float) value));
    return initializer(tensor);
  }

  /** Adds a node written as in {@code "y = Gemm(x, w)"}; a domain goes before the operator. */
  OnnxModel node(String text, AttributeProto... attributes) {
    String[] parts = text.split(" = |[()]", -1);
    int dot = parts[1].lastIndexOf('.');
    graph
        .addNodeBuilder()
        .addAllOutput(List.of(parts[0].split(", ", -1)))
        .setDomain(parts[1].substring(0, Math.max(dot, 0)))
        .setOpType(parts[1].substring(dot + 1))
        .addAllInput(parts[2].isEmpty() ? List.of() : List.of(parts[2].split(", ", -1)))
        .addAllAttribute(List.of(attributes));
    return this;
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

  Graph read() {
    return OnnxFiles.read(file());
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
