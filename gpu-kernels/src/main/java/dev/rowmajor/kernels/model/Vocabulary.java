package dev.rowmajor.kernels.model;

import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The strings that a model knows. In its graph, each is its position here. */
public final class Vocabulary implements Serializable {
  /** The code of every other string. */
  private static final long UNKNOWN = -1;

  private final List<String> words;
  private final Map<String, Integer> codes = new HashMap<>();

  public Vocabulary(Stream<String> words) {
    this.words = words.distinct().toList();
    this.words.forEach(word -> codes.put(word, codes.size()));
  }

  public long code(String word) {
    Integer code = codes.get(word);
    return code == null ? UNKNOWN : code;
  }

  public String word(long code) {
    return words.get(Math.toIntExact(code));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Vocabulary that && words.equals(that.words);
  }

  @Override
  public int hashCode() {
    return words.hashCode();
  }

  @Override
  public String toString() {
    return words.size() + " strings";
  }
}
