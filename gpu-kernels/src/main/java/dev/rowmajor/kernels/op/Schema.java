package dev.rowmajor.kernels.op;

import static java.util.stream.Collectors.joining;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * How an operator is called. Every call is checked against it.
 *
 * @param variables the element types that each type variable may stand for
 * @param defaults the attributes that a call may leave out, with the values they then take
 */
public record Schema(
    String name,
    List<Parameter> inputs,
    List<Parameter> outputs,
    Map<String, Set<ElementType>> variables,
    Map<String, AttributeType> attributes,
    Attributes defaults) {
  public Schema {
    inputs = List.copyOf(inputs);
    outputs = List.copyOf(outputs);
    variables = Map.copyOf(variables);
    attributes = Collections.unmodifiableMap(new TreeMap<>(attributes));
  }

  /** Starts to declare an operator. */
  public static SchemaBuilder named(String name) {
    return new SchemaBuilder(name);
  }

  /** Starts on an operator whose inputs and one output all have one float type. */
  static SchemaBuilder floats(String name, String... inputs) {
    return uniform(name, "float", inputs).outputs("y: T");
  }

  /** Starts on an operator whose inputs all have one type, {@code T}, from among {@code types}. */
  static SchemaBuilder uniform(String name, String types, String... inputs) {
    return named(name)
        .type("T: " + types)
        .inputs(Stream.of(inputs).map(input -> input + ": T").toArray(String[]::new));
  }

  /** This schema under a name with a dot, which no plugin's operator and no definition can have. */
  public Schema internal(String owner) {
    return new Schema(owner + "." + name, inputs, outputs, variables, attributes, defaults);
  }

  public String inputName(int position) {
    return Parameter.nameAt(inputs, position);
  }

  public String outputName(int position) {
    return Parameter.nameAt(outputs, position);
  }

  /** Attributes from their texts, as SQL gives them, checked as {@link #complete} checks them. */
  public Attributes parse(Map<String, String> texts) {
    Map<String, Object> values = new HashMap<>();
    texts.forEach(
        (key, text) ->
            values.put(key, typeOf(key).parse(text).orElseThrow(() -> mistyped(key, text))));
    return complete(new Attributes(values));
  }

  /** Checks the given attributes, and fills in the others. */
  public Attributes complete(Attributes given) {
    Map<String, Object> all = new HashMap<>(defaults.values());
    given
        .values()
        .forEach(
            (key, value) ->
                all.put(key, typeOf(key).accept(value).orElseThrow(() -> mistyped(key, value))));
    attributes.forEach(
        (key, type) -> {
          if (!all.containsKey(key)) {
            throw error(
                ErrorCode.MISSING_ATTRIBUTE,
                "needs the option '%s', of type %s".formatted(key, type));
          }
        });
    return new Attributes(all);
  }

  void checkInputCount(int count) {
    if (!Parameter.allow(inputs, count)) {
      throw error(
          ErrorCode.INVALID_ARGUMENT,
          "takes the arguments %s, but got %d"
              .formatted(inputs.stream().map(Parameter::usage).toList(), count));
    }
  }

  /** The element types that a parameter may have in a call with these attributes. */
  public Set<ElementType> typesOf(Parameter parameter, Attributes complete) {
    String type = parameter.type();
    if (attributes.containsKey(type)) {
      return Set.of(complete.get(type, ElementType.class));
    }
    return ElementType.named(type)
        .map(Set::of)
        .orElse(variables.getOrDefault(type, EnumSet.allOf(ElementType.class)));
  }

  /** Checks the inputs' number and element types, then gives the outputs their types. */
  List<TensorType> infer(Arguments arguments, Supplier<List<Shape>> inference) {
    Map<String, ElementType> bound = bindVariables(arguments);
    List<Shape> shapes = inference.get();
    boolean settled = arguments.types().stream().allMatch(type -> type.shape().isFixed());
    if (!Parameter.allow(outputs, shapes.size())
        || (settled && !shapes.stream().allMatch(Shape::isFixed))) {
      throw error(
          ErrorCode.INVALID_SCHEMA,
          "shape inference gave %s for the outputs %s of %s"
              .formatted(shapes, outputs, arguments.types()));
    }
    List<TensorType> results = new ArrayList<>();
    for (Shape shape : shapes) {
      Parameter output = Parameter.at(outputs, results.size());
      ElementType only = typesOf(output, arguments.attributes()).iterator().next();
      results.add(new TensorType(bound.getOrDefault(output.type(), only), shape));
    }
    return List.copyOf(results);
  }

  private Map<String, ElementType> bindVariables(Arguments arguments) {
    checkInputCount(arguments.types().size());
    Map<String, ElementType> bound = new HashMap<>();
    for (int position = 0; position < arguments.types().size(); position++) {
      Parameter input = Parameter.at(inputs, position);
      ElementType given = arguments.types().get(position).element();
      ElementType earlier = bound.get(input.type());
      Set<ElementType> allowed =
          earlier == null ? typesOf(input, arguments.attributes()) : Set.of(earlier);
      if (!allowed.contains(given)) {
        throw error(
            ErrorCode.TYPE_MISMATCH,
            "%s must be %s%s, but is %s"
                .formatted(
                    inputName(position),
                    allowed.stream().map(ElementType::toString).collect(joining(" or ")),
                    earlier == null ? "" : " like the other inputs of type " + input.type(),
                    given));
      }
      if (variables.containsKey(input.type())) {
        bound.put(input.type(), given);
      }
    }
    return bound;
  }

  private AttributeType typeOf(String key) {
    AttributeType type = attributes.get(key);
    if (type == null) {
      throw error(
          ErrorCode.INVALID_ARGUMENT,
          "has no option '%s'; its options are %s".formatted(key, attributes.keySet()));
    }
    return type;
  }

  private KernelException mistyped(String key, Object value) {
    return error(
        ErrorCode.TYPE_MISMATCH,
        "option '%s' takes a value of type %s, but got '%s'".formatted(key, typeOf(key), value));
  }

  /** An error that names the operator. */
  public KernelException error(ErrorCode code, String problem) {
    return new KernelException(code, name + ": " + problem);
  }
}
