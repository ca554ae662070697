package dev.rowmajor.kernels.registry;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What a request asks of a kernel, besides computing its call.
 *
 * @param mandatory attributes that a kernel must declare, with these values
 * @param pins engines that must run; the first that applies to an operator decides
 * @param lowerPrecision whether float64 may be cast down for a float32 kernel
 * @param maxRows the most rows that a batch will have
 */
public record Wishes(
    Map<String, Object> mandatory,
    List<Preference> preferred,
    List<Pin> pins,
    boolean lowerPrecision,
    int maxRows)
    implements Serializable {
  public static final Wishes NONE =
      new Wishes(Map.of(), List.of(), List.of(), false, Integer.MAX_VALUE);

  /** A kernel that declares this attribute and value gains {@code weight}. */
  public record Preference(String attribute, Object value, int weight) implements Serializable {}

  /** An engine for one operator, or with {@link KernelSpec#ANY} for all that it has kernels for. */
  public record Pin(String operator, String engine) implements Serializable {}

  public Wishes {
    mandatory = Collections.unmodifiableMap(new TreeMap<>(mandatory));
    preferred = List.copyOf(preferred);
    pins = List.copyOf(pins);
  }

  public Wishes requiring(String attribute, Object value) {
    Map<String, Object> more = new HashMap<>(mandatory);
    more.put(attribute, value);
    return new Wishes(more, preferred, pins, lowerPrecision, maxRows);
  }

  public Wishes preferring(String attribute, Object value, int weight) {
    List<Preference> more = new ArrayList<>(preferred);
    more.add(new Preference(attribute, value, weight));
    return new Wishes(mandatory, more, pins, lowerPrecision, maxRows);
  }

  public Wishes pinning(String operator, String engine) {
    List<Pin> more = new ArrayList<>(pins);
    more.add(new Pin(operator, engine));
    return new Wishes(mandatory, preferred, more, lowerPrecision, maxRows);
  }

  public Wishes withLowerPrecision(boolean allowed) {
    return new Wishes(mandatory, preferred, pins, allowed, maxRows);
  }

  public Wishes withMaxRows(int rows) {
    return new Wishes(mandatory, preferred, pins, lowerPrecision, rows);
  }

  /** The engines that are pinned or preferred. */
  Stream<Object> engines() {
    return Stream.concat(
        pins.stream().map(Pin::engine),
        preferred.stream()
            .filter(wish -> wish.attribute().equals(KernelSpec.ENGINE))
            .map(Preference::value));
  }

  int score(KernelSpec<?> kernel) {
    return preferred.stream()
        .filter(wish -> kernel.declares(wish.attribute(), wish.value()))
        .mapToInt(Preference::weight)
        .sum();
  }
}
