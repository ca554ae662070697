package dev.rowmajor.spark.inspect;

import dev.rowmajor.kernels.Catalog;
import dev.rowmajor.kernels.Dispatcher;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.spark.executor.Placement;
import dev.rowmajor.spark.shim.Catalyst;
import dev.rowmajor.spark.shim.FunctionHelp;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import scala.Tuple3;

/** A table of what each executor has. The executors are asked when a query is analysed. */
public final class TableFunction {
  public static final List<TableFunction> ALL =
      List.of(
          new TableFunction(
              "rowmajor_kernels",
              "() - The kernels of each executor.",
              "operator string, device string, engine string, priority int, accepts string, source string",
              placement -> kernels()),
          new TableFunction(
              "rowmajor_devices",
              "() - The devices that each executor's tasks can use.",
              "device string, name string, usable boolean, problem string",
              TableFunction::devices));

  /** The rows of one executor, with an empty text for a null. */
  private interface Rows extends Function<Placement, List<List<String>>>, Serializable {}

  private final FunctionHelp help;
  private final String columns;
  private final Rows rows;

  private TableFunction(String name, String usage, String columns, Rows rows) {
    this.help =
        new FunctionHelp(name, usage, "SELECT executor, device FROM " + name + "() LIMIT 1;");
    this.columns = columns;
    this.rows = rows;
  }

  /** Adds this function to sessions that have yet to start. */
  public void injectInto(SparkSessionExtensions extensions) {
    extensions.injectTableFunction(
        new Tuple3<>(
            new FunctionIdentifier(help.name()), help.info(), given -> build(given.size())));
  }

  /** Adds this function to a running session. */
  public void registerIn(SparkSession session) {
    help.register(session.sessionState().tableFunctionRegistry(), given -> build(given.size()));
  }

  private LogicalPlan build(int argumentCount) {
    Placement placement =
        Catalyst.analyze(
            () -> {
              if (argumentCount > 0) {
                throw new KernelException(
                    ErrorCode.INVALID_ARGUMENT, help.name() + " takes no arguments");
              }
              return Placement.fromSettings();
            });
    SparkSession session = SparkSession.active();
    StructType schema = StructType.fromDDL("executor string, " + columns);
    List<Row> table = new ArrayList<>();
    Rows question = rows;
    Poll.ask(session.sparkContext(), () -> question.apply(placement))
        .forEach(
            (executor, answer) ->
                answer
                    .orElse(List.of(List.of()))
                    .forEach(texts -> table.add(row(schema, executor, texts))));
    return session.createDataFrame(table, schema).queryExecution().analyzed();
  }

  private static Row row(StructType schema, String executor, List<String> texts) {
    Object[] values = new Object[schema.size()];
    values[0] = executor;
    for (int column = 1; column <= texts.size(); column++) {
      String text = texts.get(column - 1);
      if (schema.fields()[column].dataType().equals(DataTypes.IntegerType)) {
        values[column] = Integer.valueOf(text);
      } else if (schema.fields()[column].dataType().equals(DataTypes.BooleanType)) {
        values[column] = Boolean.valueOf(text);
      } else if (!text.isEmpty()) {
        values[column] = text;
      }
    }
    return RowFactory.create(values);
  }

  private static List<List<String>> kernels() {
    Catalog catalog = Dispatcher.shared().catalog();
    return catalog.registry().kernels().stream()
        .map(
            kernel ->
                List.of(
                    kernel.operator(),
                    kernel.device().name(),
                    kernel.engine(),
                    "" + kernel.priority(),
                    kernel.accepts(),
                    catalog.source(kernel)))
        .toList();
  }

  private static List<List<String>> devices(Placement placement) {
    return placement.devices().stream()
        .map(
            device ->
                List.of(
                    device.type(),
                    device.name(),
                    "" + device.problem().isEmpty(),
                    device.problem().orElse("")))
        .toList();
  }
}
