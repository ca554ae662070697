package dev.rowmajor.spark.expression;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.spark.column.ColumnType;
import dev.rowmajor.spark.executor.Feed;
import dev.rowmajor.spark.executor.Routine;
import dev.rowmajor.spark.shim.Scala;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Matches columns to a model's inputs, and makes the expression that scores them. */
final class ModelCalls {
  private static final String OUTPUTS = "outputs";

  private final Invocation invocation;
  private final Graph model;

  private ModelCalls(Invocation invocation, Graph model) {
    this.invocation = invocation;
    this.model = model;
  }

  /** {@code predict(path, columns...)}. */
  static Expression predict(Invocation invocation) {
    List<Expression> given = invocation.arguments();
    ModelLiteral model =
        !given.isEmpty() && given.get(0) instanceof ModelLiteral loaded
            ? loaded
            : ModelFiles.model(SparkSession.active(), invocation.text(0, "the model's path"));
    return new ModelCalls(invocation, model.graph())
        .build(List.of(model.toString()), given.subList(1, given.size()));
  }

  /** A model under a function name of its own, whose arguments are all columns. */
  static Expression named(ModelLiteral model, Invocation invocation) {
    return new ModelCalls(invocation, model.graph()).build(List.of(), invocation.arguments());
  }

  private Expression build(List<String> leadingNames, List<Expression> given) {
    List<List<Expression>> groups = assign(given);
    List<Argument> columns = new ArrayList<>();
    List<Feed> feeds = new ArrayList<>();
    List<Input> inputs = new ArrayList<>();
    for (Input input : model.inputs()) {
      List<Argument> group = groups.get(feeds.size()).stream().map(c -> check(input, c)).toList();
      Feed feed = feed(input, group);
      columns.addAll(group);
      feeds.add(feed);
      inputs.add(narrow(input, feed, group));
    }
    Graph graph = new Graph(inputs, new Graph(model.inputs(), outputs()).apply(inputs));
    if (columns.stream().anyMatch(Argument::isUntypedNull)) {
      return new Literal(null, ColumnType.sqlType(graph.outputs()));
    }
    List<String> names =
        Stream.concat(leadingNames.stream(), given.stream().map(Argument::nameOf)).toList();
    return new TensorCall(
        new Routine(
            invocation.describe(names),
            columns.stream().map(Argument::name).toList(),
            feeds,
            graph),
        Scala.seq(columns.stream().map(Argument::expression).toList()));
  }

  /** The columns for each input. */
  private List<List<Expression>> assign(List<Expression> given) {
    List<String> names = model.inputs().stream().map(Input::name).toList();
    if (given.size() == 1 && given.get(0).dataType() instanceof StructType struct) {
      return names.stream().map(name -> List.of(field(given.get(0), struct, name))).toList();
    }
    if (names.size() == 1 && !given.isEmpty()) {
      return List.of(given);
    }
    if (given.size() != names.size()) {
      throw invocation.error(
          "the model takes the inputs %s, but got %d columns; pass one for each, or one struct"
              .formatted(names, given.size()));
    }
    for (int index = 0; index < names.size(); index++) {
      String column = Argument.nameOf(given.get(index));
      if (indexOf(names, column) >= 0 && indexOf(names, column) != index) {
        throw invocation.error(
            "column %s would feed the input '%s'; pass the columns in the order %s"
                .formatted(column, names.get(index), names));
      }
    }
    return given.stream().map(List::of).toList();
  }

  private Expression field(Expression struct, StructType type, String input) {
    List<String> fields = List.of(type.fieldNames());
    int index = indexOf(fields, input);
    if (index < 0) {
      throw invocation.error(
          "the struct has no field for the input '%s'; its fields are %s".formatted(input, fields));
    }
    return new GetStructField(struct, index, Option.apply(fields.get(index)));
  }

  /** Finds a name as Spark finds a column, but prefers an exact match. */
  private static int indexOf(List<String> names, String name) {
    if (names.contains(name) || SQLConf.get().caseSensitiveAnalysis()) {
      return names.indexOf(name);
    }
    return names.stream().map(name::equalsIgnoreCase).toList().indexOf(true);
  }

  private Argument check(Input input, Expression column) {
    Argument argument = Argument.of(invocation.function(), column);
    try {
      argument.requireCastTo(input.type().element());
    } catch (KernelException mismatch) {
      throw mismatch.in("%s: input '%s'".formatted(invocation.function(), input.name()));
    }
    return argument;
  }

  private Feed feed(Input input, List<Argument> columns) {
    int rank = columns.get(0).type().rank();
    if (columns.size() == 1 && (rank > 0 || input.type().shape().rank() == 0)) {
      return Feed.direct(rank);
    }
    List<String> unknown =
        columns.stream().filter(column -> !column.shape().isFixed()).map(Argument::name).toList();
    if (unknown.size() > 1) {
      // One too short beside one too long would shift values, and still add up to the right width.
      throw invocation.error(
          "at most one column may be of unknown width, but %s are; join them with concat()"
              .formatted(unknown));
    }
    return new Feed(columns.stream().map(Argument::shape).toList(), true);
  }

  /** The input, with the lengths that the model leaves free taken from the columns. */
  private Input narrow(Input input, Feed feed, List<Argument> columns) {
    if (columns.stream().anyMatch(Argument::isUntypedNull)) {
      return input;
    }
    Shape declared = input.type().shape();
    Shape given = feed.inputShape(columns.stream().map(Argument::shape).toList());
    if (!given.agreesWith(declared)) {
      List<String> names = columns.stream().map(Argument::name).toList();
      throw mismatch(
          ErrorCode.SHAPE_MISMATCH,
          input,
          "got %s from %s".formatted(given, String.join(", ", names)));
    }
    int[] dims = new int[given.rank()];
    Arrays.setAll(dims, axis -> Math.max(given.dim(axis), declared.dim(axis)));
    return new Input(input.name(), input.type().withShape(Shape.of(dims)));
  }

  private List<Graph.Output> outputs() {
    invocation.allowOptions(OUTPUTS);
    String wanted = invocation.options().get(OUTPUTS);
    return wanted == null
        ? model.outputs()
        : Stream.of(wanted.split(",", -1)).map(String::strip).distinct().map(this::output).toList();
  }

  private Graph.Output output(String name) {
    List<String> names = model.outputs().stream().map(Graph.Output::name).toList();
    if (!names.contains(name)) {
      throw invocation.error("the model has no output '%s'; it has %s".formatted(name, names));
    }
    return model.outputs().get(names.indexOf(name));
  }

  private KernelException mismatch(ErrorCode code, Input input, String problem) {
    return new KernelException(
            code, "input '%s' expects %s, but %s".formatted(input.name(), input.type(), problem))
        .in(invocation.function());
  }
}
