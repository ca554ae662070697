package dev.rowmajor.kernels.lang;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.List;
import java.util.stream.Stream;

/**
 * Tensors as text: {@code int32[2,2] 1 2 3 4}, {@code float32[] 5} or the vector {@code bool 1 0}.
 */
final class Tensors {
  private Tensors() {}

  /** Several tensors, with semicolons between them. */
  static List<Tensor> parseAll(String text) {
    return items(text, ";").stream().map(Tensors::parse).toList();
  }

  static Tensor parse(String text) {
    List<String> words = items(text, "\\s+");
    List<String> values = words.subList(1, words.size());
    TensorType type = type(words.get(0) + (text.contains("[") ? "" : "[" + values.size() + "]"));
    return of(
        type, values.stream().map(word -> number(word, type.element())).toArray(Number[]::new));
  }

  /** A type, with {@code ?} for a free length. */
  static TensorType type(String text) {
    List<String> parts = items(text.replace("?", "" + Shape.FREE), "[\\[,\\]]");
    return new TensorType(
        ElementType.named(parts.get(0)).orElseThrow(),
        new Shape(parts.stream().skip(1).map(Integer::valueOf).toList()));
  }

  /** An input for each bare type, and a constant for each tensor with values. */
  static List<Value> operands(String text) {
    return items(text, ";").stream()
        .<Value>map(one -> one.contains(" ") ? new Constant(parse(one)) : new Input("x", type(one)))
        .toList();
  }

  static Tensor of(TensorType type, Number[] values) {
    assertThat(values).hasSize(type.shape().size());
    return Tensor.fill(
        type,
        buffer -> {
          for (int index = 0; index < values.length; index++) {
            if (type.element().isFloat()) {
              buffer.set(index, values[index].doubleValue());
            } else {
              buffer.setLong(index, values[index].longValue());
            }
          }
        });
  }

  private static Number number(String word, ElementType element) {
    boolean wide = element == ElementType.INT64;
    if (element.isFloat()) {
      return Double.valueOf(word.replace("inf", "Infinity"));
    }
    return switch (word) {
      case "MIN" -> wide ? Long.MIN_VALUE : Integer.MIN_VALUE;
      case "MAX" -> wide ? Long.MAX_VALUE : Integer.MAX_VALUE;
      default -> Long.parseLong(word);
    };
  }

  private static List<String> items(String text, String separator) {
    return Stream.of(text.split(separator, -1))
        .map(String::strip)
        .filter(s -> !s.isEmpty())
        .toList();
  }
}
