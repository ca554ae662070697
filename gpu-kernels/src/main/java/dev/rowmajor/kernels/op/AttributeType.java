package dev.rowmajor.kernels.op;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The values that an attribute takes.
 *
 * @param name {@code int}, {@code float}, {@code bool}, {@code string}, {@code type}, {@code
 *     shape}, a choice of words such as {@code {sum, mean}}, or {@code list(...)} of one of those
 */
public record AttributeType(String name) {
  private static final String SINGLE = "int|float|bool|string|type|\\{ *\\w+( *, *\\w+)* *}";
  private static final Pattern SYNTAX =
      Pattern.compile(SINGLE + "|shape|list\\((" + SINGLE + ")\\)");
  private static final Pattern DECIMAL =
      Pattern.compile("[-+]?((\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?|Infinity)|NaN");

  public AttributeType {
    if (!SYNTAX.matcher(name).matches()) {
      throw new KernelException(
          ErrorCode.INVALID_SCHEMA, "'%s' is not an attribute's type".formatted(name));
    }
  }

  /** The items of a list such as {@code [a, b]}, {@code {a, b}} or {@code a, b}. */
  static List<String> items(String text) {
    String inside = text.strip().replaceAll("(?s)^[\\[{](.*)[]}]$", "$1");
    return inside.isBlank()
        ? List.of()
        : Stream.of(inside.split(",", -1)).map(String::strip).toList();
  }

  /** The value in the class that {@link Attributes} holds it in, unless it has another type. */
  Optional<Object> accept(Object value) {
    if (name.startsWith("list")) {
      return value instanceof List<?> list
          ? all(list.stream().map(element()::accept))
          : Optional.empty();
    }
    boolean whole = value instanceof Long || value instanceof Integer;
    return Optional.ofNullable(
        switch (name) {
          case "int" -> whole ? ((Number) value).longValue() : null;
          case "float" -> value instanceof Number number ? number.doubleValue() : null;
          case "bool" -> value instanceof Boolean ? value : null;
          case "string" -> value instanceof String ? value : null;
          case "type" -> value instanceof ElementType ? value : null;
          case "shape" -> value instanceof Shape ? value : null;
          default -> value instanceof String word && items(name).contains(word) ? value : null;
        });
  }

  /** The value that a text spells, if it spells one of this type. */
  Optional<Object> parse(String text) {
    if (name.startsWith("list")) {
      return all(items(text).stream().map(element()::parse));
    }
    String word = text.strip();
    return switch (name) {
      case "int" -> when(word.matches("[-+]?\\d{1,18}"), () -> Long.valueOf(word));
      case "float" -> when(DECIMAL.matcher(word).matches(), () -> Double.valueOf(word));
      case "bool" -> when(word.matches("(?i)true|false"), () -> Boolean.valueOf(word));
      case "string" -> Optional.of(text);
      case "type" -> ElementType.named(word).map(type -> type);
      case "shape" ->
          when(
              items(word).stream().allMatch(length -> length.matches("-1|\\d{1,9}")),
              () -> new Shape(items(word).stream().map(Integer::valueOf).toList()));
      default -> accept(word);
    };
  }

  private AttributeType element() {
    return new AttributeType(name.substring("list(".length(), name.length() - 1));
  }

  private static Optional<Object> when(boolean valid, Supplier<Object> value) {
    return valid ? Optional.of(value.get()) : Optional.empty();
  }

  private static Optional<Object> all(Stream<Optional<Object>> items) {
    List<Optional<Object>> list = items.toList();
    return when(
        list.stream().allMatch(Optional::isPresent),
        () -> list.stream().map(Optional::orElseThrow).toList());
  }

  @Override
  public String toString() {
    return name;
  }
}
