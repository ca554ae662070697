package dev.rowmajor.spark.expression;

import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.lang.Comprehension;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Parameter;
import dev.rowmajor.kernels.op.Schema;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import dev.rowmajor.spark.executor.Feed;
import dev.rowmajor.spark.executor.Routine;
import dev.rowmajor.spark.shim.Scala;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataTypes;

/** Checks a call of one operator, such as {@code dense}, and makes its expression. */
final class OperatorCalls {
  private static final String ENTRY = "entry";

  private OperatorCalls() {}

  /** An operator under a function name of its own. */
  static Expression direct(Operator operator, Invocation invocation) {
    return build(operator, invocation, invocation.options(), List.of());
  }

  /** {@code tensor_op(name, args...)}. */
  static Expression named(Invocation invocation) {
    Operator operator = NamedOperators.find(invocation.text(0, "the operator's name"));
    return build(operator, invocation, invocation.options(), List.of(operator.name()));
  }

  /** {@code comprehension(source, args...)}. */
  static Expression comprehension(Invocation invocation) {
    String source = invocation.text(0, "the source");
    Map<String, String> options = new HashMap<>(invocation.options());
    String entry = options.remove(ENTRY);
    Operator operator = entry == null ? Comprehension.of(source) : Comprehension.of(source, entry);
    return build(operator, invocation, options, List.of(operator.name()));
  }

  /** The operands are the arguments after those that {@code leadingNames} stand for. */
  private static Expression build(
      Operator operator,
      Invocation invocation,
      Map<String, String> options,
      List<String> leadingNames) {
    Schema schema = operator.schema();
    Attributes attributes = schema.parse(options);
    List<Argument> arguments =
        invocation.arguments().stream()
            .skip(leadingNames.size())
            .map(given -> Argument.of(operator.name(), given))
            .toList();
    operator.checkInputCount(arguments.size());
    if (arguments.stream().anyMatch(Argument::isUntypedNull)) {
      // Without the argument's rank, the result has no type either.
      return new Literal(null, DataTypes.NullType);
    }

    List<Value> operands = new ArrayList<>();
    List<String> names = new ArrayList<>(leadingNames);
    List<Input> inputs = new ArrayList<>();
    List<Argument> columns = new ArrayList<>();
    for (Argument argument : arguments) {
      String role = schema.inputName(operands.size());
      ElementType element = elementOf(schema, attributes, arguments, operands.size());
      if (operator instanceof Comprehension && !argument.type().canFeed(element)) {
        // Left as it is, the argument is refused with its place in the source.
        element = argument.type().floatType().orElse(argument.type().exactType());
      }
      Optional<Tensor> constant = constant(argument, element, operator.name() + ": " + role);
      if (constant.isPresent()) {
        operands.add(new Constant(constant.get()));
        names.add(constant.get().toString());
      } else {
        Input input = new Input(role, new TensorType(element, argument.shape()));
        operands.add(input);
        names.add(argument.name());
        inputs.add(input);
        columns.add(argument);
      }
    }
    return new TensorCall(
        new Routine(
            invocation.describe(names),
            columns.stream().map(Argument::name).toList(),
            columns.stream().map(column -> Feed.direct(column.type().rank())).toList(),
            new Graph(inputs, new Call(operator, operands, attributes).outputs())),
        Scala.seq(columns.stream().map(Argument::expression).toList()));
  }

  private static Optional<Tensor> constant(Argument argument, ElementType element, String place) {
    try {
      argument.requireCastTo(element);
      return argument.constant(element);
    } catch (KernelException malformed) {
      throw malformed.in(place);
    }
  }

  /** The type that an argument is cast to, which it shares with those of its type variable. */
  private static ElementType elementOf(
      Schema schema, Attributes attributes, List<Argument> arguments, int position) {
    Parameter parameter = Parameter.at(schema.inputs(), position);
    Set<ElementType> allowed = schema.typesOf(parameter, attributes);
    List<Argument> peers =
        IntStream.range(0, arguments.size())
            .filter(
                other ->
                    other == position
                        || (schema.variables().containsKey(parameter.type())
                            && Parameter.at(schema.inputs(), other)
                                .type()
                                .equals(parameter.type())))
            .mapToObj(arguments::get)
            .toList();
    ElementType natural =
        widestFloat(peers.stream().filter(Argument::isConstant))
            .or(() -> widestFloat(peers.stream()))
            .or(
                () ->
                    peers.stream().map(peer -> peer.type().exactType()).reduce(ElementType::wider))
            .orElseThrow();
    // Integers stay integers wherever they may.
    return Stream.concat(
            Stream.of(natural),
            natural.isInteger() ? Stream.of(ElementType.INT64, ElementType.INT32) : Stream.empty())
        .filter(allowed::contains)
        .findFirst()
        .orElseGet(() -> Collections.max(allowed));
  }

  private static Optional<ElementType> widestFloat(Stream<Argument> arguments) {
    return arguments
        .flatMap(argument -> argument.type().floatType().stream())
        .reduce(ElementType::wider);
  }
}
