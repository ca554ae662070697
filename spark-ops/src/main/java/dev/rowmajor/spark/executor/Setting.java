package dev.rowmajor.spark.executor;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.spark.sql.internal.SQLConf;

/**
 * A session setting.
 *
 * @param values what it takes, in words that follow "must be"
 */
public record Setting<T>(
    String key,
    String defaultText,
    String values,
    Function<String, Optional<T>> parser,
    String description) {
  /** A setting that takes one of a few values, in any case, and the first by default. */
  static <T> Setting<T> oneOf(String key, List<T> choices, String description) {
    List<String> names =
        choices.stream().map(choice -> choice.toString().toLowerCase(Locale.ROOT)).toList();
    return new Setting<>(
        key,
        names.get(0),
        "one of " + names,
        text ->
            Optional.of(names.indexOf(text.toLowerCase(Locale.ROOT)))
                .filter(index -> index >= 0)
                .map(choices::get),
        description);
  }

  static Setting<Double> fraction(String key, double defaultValue, String description) {
    return new Setting<>(
        key,
        Double.toString(defaultValue),
        "above 0 and at most 1",
        text -> Optional.of(NumberUtils.toDouble(text)).filter(value -> value > 0 && value <= 1),
        description);
  }

  /** A setting that takes items of one form between commas, and none by default. */
  static Setting<List<String>> list(
      String key, String itemPattern, String values, String description) {
    return new Setting<>(
        key,
        "",
        values,
        text ->
            Optional.of(
                    Stream.of(text.split(",", -1))
                        .map(String::strip)
                        .filter(item -> !item.isEmpty())
                        .toList())
                .filter(items -> items.stream().allMatch(item -> item.matches(itemPattern))),
        description);
  }

  /** The value in force in the current session or task. */
  public T get() {
    String given = SQLConf.get().getConfString(key, defaultText);
    return parser
        .apply(given.strip())
        .orElseThrow(
            () ->
                new KernelException(
                    ErrorCode.INVALID_ARGUMENT,
                    "%s must be %s, but is '%s'".formatted(key, values, given)));
  }
}
