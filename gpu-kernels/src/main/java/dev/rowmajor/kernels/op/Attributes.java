package dev.rowmajor.kernels.op;

import java.io.Serializable;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The named options of a call: longs, doubles, booleans, strings, element types, shapes or lists.
 */
public record Attributes(Map<String, Object> values) implements Serializable {
  public static final Attributes NONE = new Attributes(Map.of());

  public Attributes {
    values = Collections.unmodifiableMap(new TreeMap<>(values));
  }

  public static Attributes of(String name, Object value) {
    return NONE.with(name, value);
  }

  public Attributes with(String name, Object value) {
    Map<String, Object> extended = new HashMap<>(values);
    extended.put(name, value);
    return new Attributes(extended);
  }

  public <T> T get(String name, Class<T> type) {
    Object value = values.get(name);
    if (value == null) {
      throw new IllegalArgumentException("no attribute " + name + " in " + this);
    }
    return type.cast(value);
  }

  public boolean flag(String name) {
    return get(name, Boolean.class);
  }

  public long integer(String name) {
    return get(name, Long.class);
  }

  public String text(String name) {
    return get(name, String.class);
  }

  public <T> List<T> list(String name, Class<T> element) {
    List<?> items = get(name, List.class);
    return items.stream().map(element::cast).toList();
  }

  /** A list of ints. One that does not fit becomes the nearest that does. */
  public List<Integer> ints(String name) {
    return list(name, Long.class).stream().map(value -> (int) value.doubleValue()).toList();
  }

  public Attributes withInts(String name, List<Integer> items) {
    return with(name, items.stream().map(Long::valueOf).toList());
  }

  public double number(String name) {
    return get(name, Double.class);
  }

  @Override
  public String toString() {
    return values.toString();
  }
}
