package dev.rowmajor.kernels.op;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.tensor.ElementType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Declares a {@link Schema} from short specs, and refuses one that contradicts itself. */
public final class SchemaBuilder {
  private static final Pattern NAMED = Pattern.compile(" *(\\w+) *: *([^=]*?) *(?:= *(.*?) *)?");

  private final String name;
  private final List<Parameter> inputs = new ArrayList<>();
  private final List<Parameter> outputs = new ArrayList<>();
  private final Map<String, Set<ElementType>> variables = new TreeMap<>();
  private final Map<String, AttributeType> attributes = new TreeMap<>();
  private final Map<String, Object> defaults = new HashMap<>();

  SchemaBuilder(String name) {
    this.name = name;
    require(name.matches("[A-Za-z_]\\w*"), "a name has only letters, digits and underscores");
  }

  /**
   * Adds inputs such as {@code "x: T"} or {@code "ids: int64"}. After a name, {@code ?} makes it
   * optional, {@code +} takes one or more values and {@code *} any number.
   */
  public SchemaBuilder inputs(String... specs) {
    return add(inputs, specs);
  }

  /** Adds outputs, written as inputs are. Shape inference decides how many there are. */
  public SchemaBuilder outputs(String... specs) {
    return add(outputs, specs);
  }

  /**
   * Adds a type variable: {@code "T: {float32, int64}"}, or one of the sets {@code float}, {@code
   * integer}, {@code number} and {@code any}.
   */
  public SchemaBuilder type(String spec) {
    Matcher parts = declaration(spec);
    require(parts.group(3) == null, "a type variable has no default: " + spec);
    Set<ElementType> types = EnumSet.noneOf(ElementType.class);
    for (String item : AttributeType.items(parts.group(2))) {
      List<ElementType> named =
          Stream.of(ElementType.values()).filter(type -> isIn(type, item)).toList();
      require(!named.isEmpty(), "'%s' names no element type".formatted(item));
      types.addAll(named);
    }
    require(!types.isEmpty(), "a type variable needs a type: " + spec);
    variables.put(parts.group(1), Collections.unmodifiableSet(types));
    return this;
  }

  /**
   * Adds an attribute such as {@code "alpha: float = 0.01"}. One without a default must be given.
   *
   * @see AttributeType
   */
  public SchemaBuilder attribute(String spec) {
    Matcher parts = declaration(spec);
    AttributeType type;
    try {
      type = new AttributeType(parts.group(2));
    } catch (KernelException unknown) {
      throw unknown.in(name);
    }
    attributes.put(parts.group(1), type);
    if (parts.group(3) != null) {
      Optional<Object> value = type.parse(parts.group(3));
      require(value.isPresent(), "the default does not have the attribute's type: " + spec);
      defaults.put(parts.group(1), value.orElseThrow());
    }
    return this;
  }

  public Schema build() {
    require(!Parameter.allow(outputs, 0), "the first output must not be optional or missing");
    for (Parameter input : inputs) {
      boolean open = input.type().equals(Parameter.ANY) || variables.containsKey(input.type());
      require(open || isFixed(input.type()), "the type of '%s' is not declared".formatted(input));
    }
    for (Parameter output : outputs) {
      boolean bound =
          variables.containsKey(output.type())
              && inputs.stream().anyMatch(in -> !in.optional() && in.type().equals(output.type()));
      require(
          bound || isFixed(output.type()),
          "no required input or attribute gives the type of '%s'".formatted(output));
    }
    return new Schema(name, inputs, outputs, variables, attributes, new Attributes(defaults));
  }

  private SchemaBuilder add(List<Parameter> parameters, String... specs) {
    for (String spec : specs) {
      Optional<Parameter> parsed = Parameter.parse(spec);
      require(parsed.isPresent(), "'%s' is not of the form 'name: type'".formatted(spec));
      Parameter next = parsed.orElseThrow();
      // A kernel's ports name inputs and outputs alike.
      require(
          Stream.concat(inputs.stream(), outputs.stream())
              .noneMatch(earlier -> earlier.name().equals(next.name())),
          "'%s' is declared twice".formatted(next.name()));
      for (Parameter earlier : parameters) {
        require(
            !earlier.variadic() && (next.optional() || !earlier.optional()),
            "'%s' cannot follow '%s'".formatted(next, earlier));
      }
      parameters.add(next);
    }
    return this;
  }

  private Matcher declaration(String spec) {
    Matcher parts = NAMED.matcher(spec);
    require(parts.matches(), "'%s' is not of the form 'name: type'".formatted(spec));
    String declared = parts.group(1);
    require(
        !variables.containsKey(declared)
            && !attributes.containsKey(declared)
            && !declared.equals(Parameter.ANY)
            && ElementType.named(declared).isEmpty(),
        "the name '%s' is taken".formatted(declared));
    return parts;
  }

  private boolean isFixed(String type) {
    return ElementType.named(type).isPresent()
        || new AttributeType("type").equals(attributes.get(type));
  }

  private static boolean isIn(ElementType type, String set) {
    return switch (set) {
      case "float" -> type.isFloat();
      case "integer" -> type.isInteger();
      case "number" -> type != ElementType.BOOL;
      case Parameter.ANY -> true;
      default -> type.toString().equals(set);
    };
  }

  private void require(boolean holds, String problem) {
    if (!holds) {
      throw new KernelException(ErrorCode.INVALID_SCHEMA, name + ": " + problem);
    }
  }
}
