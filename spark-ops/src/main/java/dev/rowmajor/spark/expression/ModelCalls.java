package dev.rowmajor.spark.expression;

import static java.util.stream.Collectors.joining;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.model.Edge;
import dev.rowmajor.kernels.model.Network;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.TensorType;
import dev.rowmajor.spark.column.ColumnType;
import dev.rowmajor.spark.executor.Feed;
import dev.rowmajor.spark.executor.Routine;
import dev.rowmajor.spark.files.ModelFiles;
import dev.rowmajor.spark.shim.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Makes the expression that scores some columns with a model. */
final class ModelCalls {
  private static final String OUTPUTS = "outputs";

  private final Invocation invocation;
  private final Network model;

  private ModelCalls(Invocation invocation, Network model) {
    this.invocation = invocation;
    this.model = model;
  }

  /** {@code predict(path, columns...)}. */
  static Expression predict(Invocation invocation) {
    List<Expression> given = invocation.arguments();
    ModelLiteral model =
        !given.isEmpty() && given.get(0) instanceof ModelLiteral loaded
            ? loaded
            : load(invocation.text(0, "the model's path"));
    return new ModelCalls(invocation, model.network())
        .build(List.of(model.toString()), given.subList(1, given.size()));
  }

  /** A model under a function name of its own, whose arguments are all columns. */
  static Expression named(ModelLiteral model, Invocation invocation) {
    return new ModelCalls(invocation, model.network()).build(List.of(), invocation.arguments());
  }

  private static ModelLiteral load(String path) {
    return new ModelLiteral(path, ModelFiles.model(SparkSession.active(), path).network());
  }

  private Expression build(List<String> leadingNames, List<Expression> given) {
    List<List<Expression>> groups = ModelColumns.assign(invocation, model, given);
    Optional<Expression> struct =
        given.stream().filter(column -> column.dataType() instanceof StructType).findFirst();
    List<Argument> columns = new ArrayList<>();
    List<Feed> feeds = new ArrayList<>();
    List<Input> inputs = new ArrayList<>();
    for (Edge input : model.inputs()) {
      List<Argument> checked =
          groups.get(feeds.size()).stream().map(column -> check(input, column)).toList();
      List<Argument> group = withMissingValues(checked, feeds.size(), struct);
      Feed feed = feed(input, group);
      columns.addAll(group);
      feeds.add(feed);
      inputs.add(narrow(input, feed, group));
    }
    List<Integer> chosen = outputs();
    Graph whole = model.graph();
    Graph graph =
        new Graph(
            inputs,
            new Graph(whole.inputs(), chosen.stream().map(whole.outputs()::get).toList())
                .apply(inputs));
    Expression result = new Literal(null, ColumnType.sqlType(graph.outputs()));
    if (columns.stream().noneMatch(Argument::isUntypedNull)) {
      List<String> names =
          Stream.concat(leadingNames.stream(), given.stream().map(Argument::nameOf)).toList();
      List<String> columnNames =
          groups.stream().flatMap(List::stream).map(Argument::nameOf).toList();
      result =
          new TensorCall(
              new Routine(invocation.describe(names), columnNames, feeds, graph),
              Scala.seq(columns.stream().map(Argument::expression).toList()));
    }
    return Labels.of(
        result, model.vocabulary(), chosen.stream().map(model.outputs()::get).toList());
  }

  private Argument check(Edge input, Expression column) {
    String place = "%s: input '%s'".formatted(invocation.function(), input.name());
    if (input.text()) {
      if (!Codes.takes(column.dataType())) {
        throw new KernelException(
            ErrorCode.TYPE_MISMATCH,
            "%s: expects strings, but %s has type %s; cast it to strings"
                .formatted(place, Argument.nameOf(column), column.dataType().simpleString()));
      }
      return Argument.of(invocation.function(), new Codes(column, model.vocabulary()));
    }
    Argument argument = Argument.of(invocation.function(), column);
    // VectorAssembler takes booleans for numbers.
    if (!input.columns().isEmpty() && column.dataType().equals(DataTypes.BooleanType)) {
      return Argument.of(invocation.function(), cast(column, DataTypes.DoubleType));
    }
    try {
      argument.requireCastTo(input.type().element());
    } catch (KernelException mismatch) {
      throw mismatch.in(place);
    }
    return argument;
  }

  /**
   * Turns the nulls of each scalar that the model imputes into the number that it takes for
   * missing.
   */
  private List<Argument> withMissingValues(
      List<Argument> group, int input, Optional<Expression> struct) {
    Map<Integer, Double> missing = model.missingValues(input);
    TensorType type = model.inputs().get(input).type();
    if (missing.isEmpty()) {
      return group;
    }
    int rest =
        type.shape().size()
            - group.stream()
                .map(Argument::shape)
                .filter(Shape::isFixed)
                .mapToInt(Shape::size)
                .sum();
    List<Argument> filled = new ArrayList<>();
    int position = 0;
    for (Argument column : group) {
      Double marker = missing.get(position);
      position += column.shape().isFixed() ? column.shape().size() : rest;
      if (marker == null || column.type().rank() > 0) {
        filled.add(column);
        continue;
      }
      DataType wide = ColumnType.sqlType(TensorType.of(type.element()));
      Expression value =
          new Coalesce(
              Scala.seq(
                  List.of(
                      cast(column.expression(), wide),
                      cast(Literal.create(marker, DataTypes.DoubleType), wide))));
      filled.add(
          Argument.of(
              invocation.function(),
              struct
                  .<Expression>map(
                      whole -> new If(new IsNull(whole), new Literal(null, wide), value))
                  .orElse(value)));
    }
    return filled;
  }

  private static Expression cast(Expression value, DataType type) {
    return new Cast(value, type, Option.empty());
  }

  private Feed feed(Edge input, List<Argument> columns) {
    int rank = columns.get(0).type().rank();
    if (columns.size() == 1 && (rank > 0 || input.type().shape().rank() == 0)) {
      return Feed.direct(rank);
    }
    List<String> unknown =
        columns.stream().filter(column -> !column.shape().isFixed()).map(Argument::name).toList();
    // One too short beside one too long would shift values, and still add up to the right width.
    // A model that assembles the columns itself is exempt: it checks only their total width.
    if (unknown.size() > 1 && input.columns().size() != columns.size()) {
      throw invocation.error(
          "at most one column may be of unknown width, but %s are; join them with concat()"
              .formatted(unknown));
    }
    return new Feed(columns.stream().map(Argument::shape).toList(), true);
  }

  /** The input, with the lengths that the model leaves free taken from the columns. */
  private Input narrow(Edge input, Feed feed, List<Argument> columns) {
    if (columns.stream().anyMatch(Argument::isUntypedNull)) {
      return new Input(input.name(), input.type());
    }
    Shape declared = input.type().shape();
    Shape given = feed.inputShape(columns.stream().map(Argument::shape).toList());
    if (!given.agreesWith(declared)) {
      throw new KernelException(
              ErrorCode.SHAPE_MISMATCH,
              "input '%s' expects %s, but got %s from %s"
                  .formatted(
                      input.name(),
                      input.type(),
                      given,
                      columns.stream().map(Argument::name).collect(joining(", "))))
          .in(invocation.function());
    }
    return new Input(input.name(), input.type().withShape(declared.fill(given::dim)));
  }

  /** The positions of the outputs that the call asks for. */
  private List<Integer> outputs() {
    invocation.allowOptions(OUTPUTS);
    List<String> names = model.outputs().stream().map(Edge::name).toList();
    String option = invocation.options().get(OUTPUTS);
    List<String> wanted =
        option == null
            ? names
            : Stream.of(option.split(",", -1)).map(String::strip).distinct().toList();
    for (String name : wanted) {
      if (!names.contains(name)) {
        throw invocation.error("the model has no output '%s'; it has %s".formatted(name, names));
      }
    }
    return wanted.stream().map(names::indexOf).toList();
  }
}
