package dev.rowmajor.kernels.lang;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Composite;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.loop.Axis;
import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Exprs;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.loop.Mapping;
import dev.rowmajor.kernels.loop.Operand;
import dev.rowmajor.kernels.loop.Reducer;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Schema;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** Makes the calls of one statement, on the values that its tensors have at that point. */
final class Emitter {
  /** An expression at some subscripts, given the tensors by name. */
  interface Body {
    Expr at(List<Index> subscripts, Function<String, Operand> tensors);
  }

  final Loops loops;
  final Mapping mapping;
  private final String owner;
  private final Map<String, Value> tensors;

  Emitter(String owner, Loops loops, Mapping mapping, Map<String, Value> tensors) {
    this.owner = owner;
    this.loops = loops;
    this.mapping = mapping;
    this.tensors = tensors;
  }

  Value tensor(String name) {
    return Objects.requireNonNull(tensors.get(name));
  }

  /** The schema of a step, named after the definition and the statement's target. */
  Schema schema(String role, ElementType result) {
    return Schema.named(loops.statement().target() + role)
        .inputs("x*: any")
        .outputs("y: " + result)
        .build()
        .internal(owner);
  }

  /** A term at each point of some indices, folded over the {@code reduced} ones. */
  Value tabulate(String role, Term term, List<String> indices, List<String> reduced) {
    return call(
        role,
        loops.shape(indices),
        (at, operands) -> {
          List<Axis> axes = loops.axes(reduced);
          Map<String, Index> values = loops.values(indices, at);
          values.putAll(loops.values(reduced, Index.of(axes)));
          Expr value = new Translator(loops, values, operands).value(term);
          return reduced.isEmpty() ? value : fold(value, axes);
        });
  }

  private Expr fold(Expr value, List<Axis> axes) {
    Reducer reducer = loops.statement().reducer().orElseThrow();
    if (value.type() != ElementType.BOOL) {
      return value.reduce(reducer, axes);
    }
    return value.cast(ElementType.INT32).reduce(reducer, axes).cast(ElementType.BOOL);
  }

  /** The checks on the statement's value, each over only the indices that it depends on. */
  List<Composite.Check> checks() {
    List<Composite.Check> checks = new ArrayList<>();
    for (Translator.Hazard hazard :
        hazards(
            loops.axes(loops.statement().looped()),
            name -> Operand.stored(0, tensor(name).type()))) {
      int position = checks.size();
      Value offender = call("_check", Shape.of(), (at, operands) -> worst(position, operands));
      checks.add(new Composite.Check(offender, hazard.complaint()));
    }
    return checks;
  }

  private Expr worst(int hazard, Function<String, Operand> operands) {
    List<Axis> axes = loops.axes(loops.statement().looped());
    Expr offender = hazards(axes, operands).get(hazard).offender();
    List<Axis> varying = axes.stream().filter(axis -> Exprs.varies(offender, axis)).toList();
    if (Axis.volume(varying) > Shape.MAX_SIZE) {
      throw loops
          .statement()
          .target()
          .error(
              ErrorCode.LIMIT_EXCEEDED,
              "a subscript or a divisor may be checked " + Shape.MAX_SIZE + " times a row");
    }
    return offender.reduce(Reducer.MIN, varying);
  }

  private List<Translator.Hazard> hazards(List<Axis> axes, Function<String, Operand> operands) {
    Statement statement = loops.statement();
    return new Translator(loops, loops.values(statement.looped(), Index.of(axes)), operands)
        .hazards(statement.value());
  }

  /** A call that has as operands only the tensors which its expression really reads. */
  Value call(String role, Shape shape, Body body) {
    Map<String, TensorType> types = new LinkedHashMap<>();
    loops
        .statement()
        .value()
        .all(Term.Read.class)
        .forEach(read -> types.put(read.tensor(), tensor(read.tensor()).type()));
    List<String> names = List.copyOf(types.keySet());
    Function<String, Operand> stored =
        name -> Operand.stored(names.indexOf(name), Objects.requireNonNull(types.get(name)));
    Expr trial = body.at(Index.of(Axis.over(shape)), stored);
    List<String> read =
        Exprs.nodes(trial, Expr.Load.class).stream()
            .map(load -> names.get(load.operand()))
            .distinct()
            .toList();
    Operator formula =
        new Formula(
            schema(role, trial.type()),
            shape,
            mapping,
            (at, operands) ->
                body.at(
                    at,
                    name ->
                        read.contains(name)
                            ? operands.get(read.indexOf(name))
                            : stored.apply(name)));
    return new Call(formula, read.stream().map(this::tensor).toList(), Attributes.NONE);
  }
}
