package dev.rowmajor.kernels.lang;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Composite;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Mapping;
import dev.rowmajor.kernels.loop.Reducer;
import dev.rowmajor.kernels.op.Arguments;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.op.Schema;
import dev.rowmajor.kernels.op.SchemaBuilder;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One definition of the comprehension language, as an operator. Its attributes are the mapping
 * options. No text of the source is ever part of generated code.
 */
public final class Comprehension implements Composite {
  private final String source;
  private final Syntax.Def definition;
  private final List<Statement> statements;
  private final Schema schema;

  private Comprehension(String source, Syntax.Def definition) {
    this.source = source;
    this.definition = definition;
    this.statements = Checker.check(definition);
    SchemaBuilder builder = Schema.named(definition.name().text());
    Stream.of("tile", "block", "grid", "unroll")
        .forEach(name -> builder.attribute(name + ": int = 0"));
    Stream.of("shared_memory", "fuse", "library")
        .forEach(name -> builder.attribute(name + ": bool = true"));
    definition
        .inputs()
        .forEach(in -> builder.inputs(in.name() + ": " + in.element().orElseThrow()));
    definition.outputs().forEach(out -> builder.outputs(out.name() + ": " + elementOf(out.name())));
    this.schema = builder.build();
  }

  /**
   * Every definition in a source, in order.
   *
   * @throws KernelException with the line and column of the first error
   */
  public static List<Comprehension> all(String source) {
    Set<String> names = new HashSet<>();
    List<Comprehension> all = new ArrayList<>();
    for (Syntax.Def definition : Parser.parse(source)) {
      if (!names.add(definition.name().text())) {
        throw definition
            .name()
            .error(ErrorCode.DUPLICATE_NAME, definition.name() + " is already defined");
      }
      all.add(new Comprehension(source, definition));
    }
    return all;
  }

  /** The first definition in a source. */
  public static Comprehension of(String source) {
    return all(source).get(0);
  }

  /** The definition that is named {@code entry}. */
  public static Comprehension of(String source, String entry) {
    List<Comprehension> all = all(source);
    List<String> names = all.stream().map(Comprehension::name).toList();
    if (!names.contains(entry)) {
      throw all.get(0)
          .definition
          .name()
          .error(
              ErrorCode.UNKNOWN_NAME,
              "there is no definition '%s'; the source has %s".formatted(entry, names));
    }
    return all.get(names.indexOf(entry));
  }

  /** The whole source, with any other definitions. */
  public String source() {
    return source;
  }

  @Override
  public void checkInputCount(int count) {
    Binding.checkInputCount(definition, count);
  }

  @Override
  public Schema schema() {
    return schema;
  }

  @Override
  public List<Shape> shapes(Arguments arguments) {
    return new Binding(definition, statements, arguments).outputShapes();
  }

  @Override
  public List<TensorType> infer(Arguments arguments) {
    mapping(arguments.attributes());
    // The binding checks all that the schema would, and its errors point into the source.
    List<Shape> shapes = shapes(arguments);
    return IntStream.range(0, shapes.size())
        .mapToObj(
            out -> new TensorType(elementOf(definition.outputs().get(out).name()), shapes.get(out)))
        .toList();
  }

  @Override
  public Shape expectedShape(Arguments arguments, int input) {
    return new Binding(definition, statements, arguments)
        .declaredShape(definition.inputs().get(input));
  }

  @Override
  public double operations(Arguments arguments) {
    return new Binding(definition, statements, arguments)
        .loops().stream().mapToDouble(Loops::operations).sum();
  }

  @Override
  public List<Value> expand(Call call, Consumer<Check> checks) {
    Map<String, Value> tensors = new HashMap<>();
    definition
        .inputs()
        .forEach(in -> tensors.put(in.name().text(), call.operands().get(tensors.size())));
    for (Loops loops : new Binding(definition, statements, call.arguments()).loops()) {
      Statement statement = loops.statement();
      Emitter emitter = new Emitter(name(), loops, mapping(call.attributes()), Map.copyOf(tensors));
      String target = statement.target().text();
      Value value;
      if (loops.volume(statement.looped()).equals(Count.ZERO)) {
        value = identity(emitter);
      } else {
        emitter.checks().forEach(checks);
        value = value(emitter, call.attributes().flag("library"));
      }
      tensors.put(
          target,
          statement.keeps()
              ? Pointwise.combine(
                  emitter, statement.reducer().orElseThrow(), emitter.tensor(target), value)
              : value);
    }
    return definition.outputs().stream()
        .map(out -> Objects.requireNonNull(tensors.get(out.name().text())))
        .toList();
  }

  private static Value value(Emitter emitter, boolean library) {
    Statement statement = emitter.loops.statement();
    Optional<Value> special =
        statement.reduced().isEmpty()
            ? Pointwise.lower(emitter, statement.value())
            : library ? Contraction.lower(emitter) : Optional.empty();
    return special.orElseGet(
        () -> emitter.tabulate("", statement.value(), statement.left(), statement.reduced()));
  }

  /** What a statement gives when one of its ranges is empty, and so nothing may be read. */
  private static Value identity(Emitter emitter) {
    Statement statement = emitter.loops.statement();
    double identity = statement.reducer().orElse(Reducer.SUM).identity();
    Expr literal =
        new Expr.Literal(
            statement.type(),
            statement.type() == ElementType.BOOL ? Math.max(0, identity) : identity);
    return emitter.call("", emitter.loops.shape(statement.left()), (at, tensors) -> literal);
  }

  private Mapping mapping(Attributes options) {
    ToIntFunction<String> number =
        name -> (int) Math.max(-1, Math.min(Integer.MAX_VALUE, options.integer(name)));
    try {
      return new Mapping(
          number.applyAsInt("tile"),
          number.applyAsInt("block"),
          number.applyAsInt("grid"),
          number.applyAsInt("unroll"),
          options.flag("shared_memory"),
          options.flag("fuse"));
    } catch (KernelException beyondLimits) {
      throw beyondLimits.in(name());
    }
  }

  private ElementType elementOf(Span tensor) {
    return statements.stream()
        .filter(one -> one.target().text().equals(tensor.text()))
        .findFirst()
        .orElseThrow()
        .type();
  }
}
