package dev.rowmajor.kernels.format;

import dev.rowmajor.kernels.graph.Value;
import java.io.Serializable;
import java.util.List;

/**
 * One of an ONNX graph's tensors.
 *
 * @param keys those of a map
 */
record OnnxValue(Value value, Kind kind, List<Serializable> keys) {
  /** What the numbers stand for. */
  enum Kind {
    NUMBERS,
    /** Codes of strings that the model has. */
    LABELS,
    /** Codes of strings from an input, among which all unknown ones look alike. */
    TEXT,
    MAP;

    boolean isString() {
      return this == LABELS || this == TEXT;
    }
  }

  static OnnxValue of(Value value, Kind kind) {
    return new OnnxValue(value, kind, List.of());
  }

  static OnnxValue numbers(Value value) {
    return of(value, Kind.NUMBERS);
  }
}
