package dev.rowmajor.kernels.loop;

import dev.rowmajor.kernels.tensor.ElementType;
import java.util.List;

/** How a language with C's expression syntax spells what differs from one such to another. */
public interface Dialect {
  /** The type of a variable. */
  String type(ElementType type);

  /** The type of a loop's variable. */
  String indexType();

  String literal(ElementType type, double value);

  /** A primitive that has no operator symbol. */
  String function(Primitive primitive, ElementType type, List<String> arguments);

  /** The element of an operand at a position. */
  String element(int operand, String address);

  /** A number as another type of number. */
  default String cast(ElementType from, ElementType to, String value) {
    return "(" + type(to) + ") " + value;
  }

  /** Any primitive applied to variables or literals of a type. */
  default String apply(Primitive primitive, ElementType type, List<String> arguments) {
    return switch (primitive) {
      case NEGATE -> "-" + arguments.get(0);
      case NOT -> "!" + arguments.get(0);
      case ADD -> String.join(" + ", arguments);
      case SUBTRACT -> String.join(" - ", arguments);
      case MULTIPLY -> String.join(" * ", arguments);
      case DIVIDE ->
          type.isFloat() ? String.join(" / ", arguments) : function(primitive, type, arguments);
      case LESS -> String.join(" < ", arguments);
      case LESS_EQUAL -> String.join(" <= ", arguments);
      case EQUAL -> String.join(" == ", arguments);
      case NOT_EQUAL -> String.join(" != ", arguments);
      case AND -> String.join(" && ", arguments);
      case OR -> String.join(" || ", arguments);
      default -> function(primitive, type, arguments);
    };
  }
}
