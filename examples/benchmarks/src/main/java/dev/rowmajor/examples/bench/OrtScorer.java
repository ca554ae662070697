package dev.rowmajor.examples.bench;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.nio.file.Path;
import java.util.Map;

/**
 * The peer, tuned: ONNX Runtime on the calling thread, reading and writing reused direct buffers.
 */
final class OrtScorer {
  private final OrtSession session;
  private final Workload workload;
  private final FloatBuffer input;
  private final FloatBuffer output;
  private final LongBuffer indices;

  OrtScorer(OrtSession session, Workload workload) {
    this.session = session;
    this.workload = workload;
    this.input = direct(workload.peerRows() * workload.inputs() * Float.BYTES).asFloatBuffer();
    this.output = direct(workload.peerRows() * workload.outputs() * Float.BYTES).asFloatBuffer();
    this.indices = direct(workload.peerRows() * Workload.TOP_K * Long.BYTES).asLongBuffer();
  }

  static OrtSession session(Path model) {
    try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
      options.setIntraOpNumThreads(1);
      options.setOptimizationLevel(OrtSession.SessionOptions.OptLevel.ALL_OPT);
      return OrtEnvironment.getEnvironment().createSession(model.toString(), options);
    } catch (OrtException e) {
      throw new IllegalStateException(e);
    }
  }

  FloatBuffer input() {
    return input;
  }

  FloatBuffer output() {
    return output;
  }

  LongBuffer indices() {
    return indices;
  }

  FloatBuffer score(int rows) {
    try (OnnxTensor x = tensor(input, rows, workload.inputs());
        OnnxTensor y = tensor(output, rows, workload.outputs());
        OnnxTensor i =
            workload.ranks()
                ? OnnxTensor.createTensor(
                    OrtEnvironment.getEnvironment(),
                    indices.slice(0, rows * Workload.TOP_K),
                    new long[] {rows, Workload.TOP_K})
                : null) {
      session.run(Map.of("x", x), i == null ? Map.of("y", y) : Map.of("y", y, "i", i)).close();
      return output;
    } catch (OrtException e) {
      throw new IllegalStateException(e);
    }
  }

  private static OnnxTensor tensor(FloatBuffer values, int rows, int width) throws OrtException {
    return OnnxTensor.createTensor(
        OrtEnvironment.getEnvironment(), values.slice(0, rows * width), new long[] {rows, width});
  }

  private static ByteBuffer direct(int bytes) {
    int line = 64;
    return ByteBuffer.allocateDirect(bytes + 2 * line)
        .alignedSlice(line)
        .order(ByteOrder.nativeOrder());
  }
}
