package dev.rowmajor.spark.inspect;

import static java.util.stream.Collectors.joining;

import dev.rowmajor.kernels.Dispatcher;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.spark.execution.ExecutedPlans;
import dev.rowmajor.spark.execution.TensorBatchExec;
import dev.rowmajor.spark.executor.Layout;
import dev.rowmajor.spark.executor.Placement;
import dev.rowmajor.spark.executor.Routine;
import dev.rowmajor.spark.executor.Window;
import dev.rowmajor.spark.expression.TensorCall;
import dev.rowmajor.spark.parquet.TensorScan;
import dev.rowmajor.spark.plan.TensorBatch;
import dev.rowmajor.spark.shim.Catalyst;
import dev.rowmajor.spark.shim.Scala;
import dev.rowmajor.spark.tree.Trees;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;

/** What a query's calls compute, and how each executor would run them. */
public final class Explanation {
  /** The rows among which one is looked for that gives a call's free lengths. */
  private static final int SAMPLE_ROWS = 100;

  private static final String NO_ROW =
      "Kernels are picked for each row's lengths, and no row was at hand to give them.";

  private final SparkSession session;
  private final List<String> sections = new ArrayList<>();

  private Explanation(SparkSession session) {
    this.session = session;
  }

  public static String of(Dataset<?> query) {
    SparkSession session = query.sparkSession();
    return Catalyst.inSession(
        session, () -> new Explanation(session).describe(query.queryExecution()));
  }

  private String describe(QueryExecution query) {
    visit(query.optimizedPlan());
    ExecutedPlans.nodes(query.executedPlan())
        .filter(TensorBatchExec.class::isInstance)
        .forEach(node -> describeInput((TensorBatchExec) node));
    return sections.isEmpty()
        ? "No call is left to the executors. Calls that are unused, cached, or directly on a local collection do not appear.\n"
        : String.join("\n", sections);
  }

  private void describeInput(TensorBatchExec node) {
    List<Expression> arguments =
        node.calls().stream()
            .flatMap(call -> call.arguments().stream().limit(call.routine().columnNames().size()))
            .distinct()
            .toList();
    List<SparkPlan> below = ExecutedPlans.nodes(node.children().head()).toList();
    StringBuilder text =
        new StringBuilder(
            "The input of " + node.calls().stream().map(TensorCall::sql).collect(joining(", ")));
    text.append(node.supportsColumnar() ? " comes in column batches\n" : " comes in rows\n");
    for (Expression argument : arguments) {
      Attribute column = (Attribute) argument;
      String reader =
          below.stream()
              .filter(
                  step -> step instanceof FileSourceScanExec && step.outputSet().contains(column))
              .findFirst()
              .map(scan -> "is read by " + TensorScan.explain((FileSourceScanExec) scan, column))
              .orElse("is computed, or comes from a source with a reader of its own");
      text.append("  %s %s\n".formatted(column.name(), reader));
    }
    sections.add(text.toString());
  }

  private void visit(LogicalPlan node) {
    Scala.list(node.children()).forEach(this::visit);
    Scala.list(node.subqueries()).forEach(this::visit);
    Trees.expressions(node)
        .filter(TensorCall.class::isInstance)
        .forEach(call -> sections.add(describe((TensorCall) call, node)));
  }

  private String describe(TensorCall call, LogicalPlan node) {
    Routine routine = call.routine();
    boolean batched = node instanceof TensorBatch;
    String place =
        batched
            ? "runs in batches"
            : "runs a row at a time, and so never on a GPU: it is not batched in this "
                + node.nodeName();
    String kernels =
        kernels(call, node, batched ? Placement.fromSettings() : Placement.forSingleRows());
    return routine
        + "\n"
        + (place + "\ngraph:\n" + routine.graph().toString().indent(2) + kernels).indent(2);
  }

  private String kernels(TensorCall call, LogicalPlan node, Placement placement) {
    Routine routine = call.routine();
    List<Shape> declared = routine.graph().inputs().stream().map(in -> in.type().shape()).toList();
    if (declared.stream().allMatch(Shape::isFixed)) {
      return ask(routine, new Layout(declared, List.of()), placement);
    }
    Optional<Layout> sampled;
    try {
      sampled = sample(call, node);
    } catch (Exception failure) {
      // A query that fails is the one most in need of an explanation. Spark's failures are checked.
      return NO_ROW
          + " Reading some failed: "
          + String.valueOf(failure.getMessage()).lines().findFirst().orElse("");
    }
    return sampled.map(layout -> ask(routine, layout, placement)).orElse(NO_ROW);
  }

  private Optional<Layout> sample(TensorCall call, LogicalPlan node) {
    Optional<LogicalPlan> input =
        Scala.list(node.children()).stream()
            .filter(child -> !child.isStreaming() && call.references().subsetOf(child.outputSet()))
            .findFirst();
    if (input.isEmpty()) {
      return Optional.empty();
    }
    List<NamedExpression> columns =
        call.arguments().stream()
            .<NamedExpression>map(argument -> Catalyst.alias(argument, "argument"))
            .toList();
    SparkPlan plan =
        session
            .sessionState()
            .executePlan(new Project(Scala.seq(columns), input.get()), CommandExecutionMode.SKIP())
            .executedPlan();
    return new Window.Work(call.routine(), Trees.bind(Scala.list(plan.output()), plan))
        .firstLayout(List.of(plan.executeTake(SAMPLE_ROWS)));
  }

  private String ask(Routine routine, Layout layout, Placement placement) {
    routine.broadcast();
    Placement.releaseGpusOnStop(session.sparkContext());
    Map<String, List<String>> executorsByAnswer = new LinkedHashMap<>();
    Poll.ask(
            session.sparkContext(), () -> List.of(List.of(explainHere(routine, layout, placement))))
        .forEach(
            (executor, answer) ->
                executorsByAnswer
                    .computeIfAbsent(
                        answer.map(rows -> rows.get(0).get(0)).orElse("too busy to answer"),
                        text -> new ArrayList<>())
                    .add(executor));
    return executorsByAnswer.entrySet().stream()
        .map(
            group ->
                "executor %s, for rows of %s:\n%s"
                    .formatted(
                        String.join(", ", group.getValue()),
                        layout.shapes().stream().map(Shape::toString).collect(joining(" and ")),
                        group.getKey().indent(2)))
        .collect(joining());
  }

  private static String explainHere(Routine routine, Layout layout, Placement placement) {
    try {
      return Dispatcher.shared()
          .explain(layout.graph(routine), layout.shapes(), placement.options());
    } catch (KernelException failure) {
      return "would fail: " + failure.getMessage();
    }
  }
}
