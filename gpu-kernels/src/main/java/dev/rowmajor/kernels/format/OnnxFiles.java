package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.Refusals.malformed;

import ai.onnx.proto.OnnxMl.ModelProto;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnsafeByteOperations;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import java.io.IOException;

/** Reads ONNX models. */
public final class OnnxFiles {
  /** About the most that one protobuf message holds. Larger models keep weights in side files. */
  static final int MAX_MODEL_BYTES = Integer.MAX_VALUE - 1023;

  /** How deep messages may nest. A model without subgraphs needs fewer than ten levels. */
  static final int MAX_NESTING = 64;

  private OnnxFiles() {}

  /**
   * Reads a model whose inputs and outputs start with the batch axis.
   *
   * @throws KernelException naming the file and the cause; for a model that needs something
   *     unsupported, it lists every such thing
   */
  public static OnnxModel read(DataFile file) {
    return Refusals.reading(
        file,
        () -> {
          OnnxWeights weights = new OnnxWeights(parse(file), file);
          return new OnnxModel(weights.program, weights);
        });
  }

  static ModelProto parse(DataFile file) throws IOException {
    long fileBytes = file.length();
    Signature signature = Signature.of(file, fileBytes);
    if (signature != Signature.OTHER) {
      throw signature.refusal();
    }
    // Parsing from memory checks each declared length against the file, and copies no weights.
    byte[] bytes = FileBytes.read("a model", file, fileBytes, 0, fileBytes, MAX_MODEL_BYTES);
    CodedInputStream in = UnsafeByteOperations.unsafeWrap(bytes).newCodedInput();
    in.enableAliasing(true);
    in.setRecursionLimit(MAX_NESTING);
    try {
      ModelProto model = ModelProto.parseFrom(in);
      if (!model.hasGraph()) {
        throw malformed("not an ONNX model, or a truncated one: it has no graph");
      }
      return model;
    } catch (InvalidProtocolBufferException e) {
      throw new KernelException(
          ErrorCode.MALFORMED_FILE, "not an ONNX model, or a truncated one: " + e.getMessage(), e);
    }
  }
}
