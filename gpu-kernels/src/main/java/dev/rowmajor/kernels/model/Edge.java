package dev.rowmajor.kernels.model;

import dev.rowmajor.kernels.tensor.TensorType;
import java.io.Serializable;
import java.util.List;

/**
 * What a model's input or output is to its users.
 *
 * @param type what the graph has for one row
 * @param text whether its numbers are codes in the model's {@link Vocabulary}
 * @param keys if it is a map, the strings or longs that go with its values
 * @param columns if an input is several columns end to end, their names
 */
public record Edge(
    String name, TensorType type, boolean text, List<Serializable> keys, List<String> columns)
    implements Serializable {
  public Edge {
    keys = List.copyOf(keys);
    columns = List.copyOf(columns);
  }

  /** Such as {@code plan: string[1]}. */
  @Override
  public String toString() {
    String element = text ? "string" : type.element().toString();
    String form =
        keys.isEmpty()
            ? element + (type.shape().rank() == 0 ? "" : type.shape())
            : "map of %s %s keys to %s"
                .formatted(
                    keys.size(), keys.get(0) instanceof String ? "string" : "int64", element);
    return name + ": " + form + (columns.isEmpty() ? "" : " from the columns " + columns);
  }
}
