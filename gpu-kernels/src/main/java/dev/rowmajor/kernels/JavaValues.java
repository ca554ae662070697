package dev.rowmajor.kernels;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.model.Edge;
import dev.rowmajor.kernels.model.Network;
import dev.rowmajor.kernels.model.Vocabulary;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.HostBuffer;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Converts between a model's tensors and plain Java values. */
final class JavaValues {
  private JavaValues() {}

  static List<Tensor> inputs(Network network, Map<String, ?> row) {
    List<Tensor> tensors = new ArrayList<>();
    for (Edge input : network.inputs()) {
      try {
        Object given = row.get(input.name());
        if (given == null) {
          throw new KernelException(
              ErrorCode.INVALID_ARGUMENT, "has no value; the row has " + row.keySet());
        }
        Tensor tensor =
            given instanceof Tensor own
                ? cast(own, input)
                : tensor(given, input, network.vocabulary());
        tensors.add(
            tensor.shape().rank() == 0 && input.type().shape().rank() == 1
                ? tensor.reshape(Shape.of(1))
                : tensor);
      } catch (KernelException problem) {
        throw problem.in("input '" + input.name() + "'");
      }
    }
    return tensors;
  }

  static Map<String, Object> outputs(Network network, List<Tensor> tensors) {
    Map<String, Object> results = new LinkedHashMap<>();
    for (Edge output : network.outputs()) {
      Tensor tensor = tensors.get(results.size());
      IntFunction<Object> item =
          index ->
              output.text()
                  ? network.vocabulary().word(tensor.getLong(index))
                  : boxed(tensor, index);
      Map<Object, Object> map = new LinkedHashMap<>();
      output.keys().forEach(key -> map.put(key, item.apply(map.size())));
      results.put(output.name(), map.isEmpty() ? nested(tensor.shape().dims(), 0, item) : map);
    }
    return results;
  }

  private static Tensor cast(Tensor given, Edge input) {
    ElementType wanted = input.type().element();
    if (input.text()
        || (wanted.isFloat()
            ? given.element() == ElementType.BOOL
            : given.element().isInteger() != wanted.isInteger() || given.element().isFloat())) {
      throw mistyped(input, given);
    }
    return given.cast(wanted);
  }

  private static Tensor tensor(Object given, Edge input, Vocabulary vocabulary) {
    List<Integer> dims = new ArrayList<>();
    List<?> level = List.of(given);
    while (!level.isEmpty()
        && level.stream()
            .allMatch(one -> one instanceof List || (one != null && one.getClass().isArray()))) {
      List<List<?>> lines = level.stream().<List<?>>map(JavaValues::items).toList();
      if (lines.stream().map(List::size).distinct().count() > 1) {
        throw new KernelException(ErrorCode.SHAPE_MISMATCH, "its nested arrays differ in length");
      }
      dims.add(lines.get(0).size());
      level = lines.stream().flatMap(List::stream).toList();
    }
    // An empty array does not show the lengths below it.
    while (level.isEmpty() && dims.size() < input.type().shape().rank()) {
      dims.add(Math.max(0, input.type().shape().dim(dims.size())));
    }
    List<?> leaves = level;
    return Tensor.fill(
        input.type().withShape(new Shape(dims)),
        target ->
            IntStream.range(0, leaves.size())
                .forEach(index -> store(leaves.get(index), input, vocabulary, target, index)));
  }

  private static List<?> items(Object line) {
    return line instanceof List<?> list
        ? list
        : IntStream.range(0, Array.getLength(line))
            .mapToObj(index -> Array.get(line, index))
            .toList();
  }

  private static void store(
      @Nullable Object item, Edge input, Vocabulary vocabulary, HostBuffer target, int index) {
    boolean whole =
        item instanceof Long
            || item instanceof Integer
            || item instanceof Short
            || item instanceof Byte;
    if (input.text() && item instanceof String word) {
      target.setLong(index, vocabulary.code(word));
    } else if (item instanceof Boolean flag && target.element() == ElementType.BOOL) {
      target.set(index, flag ? 1 : 0);
    } else if (item instanceof Number number && target.element().isFloat()) {
      target.set(index, number.doubleValue());
    } else if (item instanceof Number number
        && whole
        && target.element().isInteger()
        && !input.text()) {
      target.setLong(index, number.longValue());
    } else {
      throw mistyped(input, item);
    }
  }

  private static KernelException mistyped(Edge input, @Nullable Object given) {
    return new KernelException(
        ErrorCode.TYPE_MISMATCH,
        "expects %s, but got %s"
            .formatted(input.text() ? "strings" : input.type().element(), given));
  }

  private static Object nested(List<Integer> dims, int position, IntFunction<Object> item) {
    return dims.isEmpty()
        ? item.apply(position)
        : IntStream.range(0, dims.get(0))
            .mapToObj(
                index -> nested(dims.subList(1, dims.size()), position * dims.get(0) + index, item))
            .toList();
  }

  private static Object boxed(Tensor tensor, int index) {
    return switch (tensor.element()) {
      case FLOAT32 -> Float.valueOf((float) tensor.get(index));
      case FLOAT64 -> Double.valueOf(tensor.get(index));
      case INT32, INT64 -> Long.valueOf(tensor.getLong(index));
      case BOOL -> Boolean.valueOf(tensor.getLong(index) != 0);
    };
  }
}
