package dev.rowmajor.kernels.op;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One of an operator's inputs or outputs.
 *
 * @param type an element type, a type variable, an attribute of type {@code type}, or {@link #ANY}
 */
public record Parameter(String name, boolean optional, boolean variadic, String type) {
  /** The type of an input that takes any, whatever the other inputs have. */
  public static final String ANY = "any";

  private static final Pattern SYNTAX = Pattern.compile(" *(\\w+)([?+*]?) *: *(\\w+) *");

  static Optional<Parameter> parse(String spec) {
    Matcher parts = SYNTAX.matcher(spec);
    if (!parts.matches()) {
      return Optional.empty();
    }
    String count = parts.group(2);
    return Optional.of(
        new Parameter(
            parts.group(1), count.matches("[?*]"), count.matches("[+*]"), parts.group(3)));
  }

  /** The parameter that takes the value at {@code position}. */
  public static Parameter at(List<Parameter> parameters, int position) {
    return parameters.get(Math.min(position, parameters.size() - 1));
  }

  /** The name of the value at {@code position}; those of a variadic parameter are numbered. */
  public static String nameAt(List<Parameter> parameters, int position) {
    Parameter parameter = at(parameters, position);
    return parameter.name + (parameter.variadic ? "_" + (position + 1 - parameters.size()) : "");
  }

  static boolean allow(List<Parameter> parameters, int count) {
    return count >= parameters.stream().filter(parameter -> !parameter.optional).count()
        && (count <= parameters.size() || parameters.stream().anyMatch(Parameter::variadic));
  }

  String usage() {
    return name + (variadic ? (optional ? "*" : "+") : (optional ? "?" : ""));
  }

  /** The spec that declares it. */
  @Override
  public String toString() {
    return usage() + ": " + type;
  }
}
