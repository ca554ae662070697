package dev.rowmajor.spark.expression;

import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.TensorType;
import dev.rowmajor.spark.executor.Feed;
import dev.rowmajor.spark.executor.Routine;
import dev.rowmajor.spark.shim.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Expression;

/**
 * Merges a tree of calls into one call with one graph, so that intermediates stay on the device.
 */
public final class Fusion {
  private final Predicate<TensorCall> mayAbsorb;
  private final List<Input> inputs = new ArrayList<>();
  private final List<Feed> feeds = new ArrayList<>();
  private final List<Expression> columns = new ArrayList<>();
  private final List<String> columnNames = new ArrayList<>();

  private Fusion(Predicate<TensorCall> mayAbsorb) {
    this.mayAbsorb = mayAbsorb;
  }

  /** A call with the same result, which has absorbed the calls and constants below it. */
  public static TensorCall fuse(TensorCall root, Predicate<TensorCall> mayAbsorb) {
    Fusion fusion = new Fusion(mayAbsorb);
    try {
      List<Graph.Output> outputs = fusion.inline(root);
      Graph graph = new Graph(fusion.inputs, outputs);
      return new TensorCall(
          new Routine(root.sql(), fusion.columnNames, fusion.feeds, graph),
          Scala.seq(fusion.columns));
    } catch (KernelException mismatch) {
      // An alias hid it from analysis. Left apart, the calls report it for the rows that they get.
      return root;
    }
  }

  private List<Graph.Output> inline(TensorCall call) {
    Routine routine = call.routine();
    List<Value> values = new ArrayList<>();
    int first = 0;
    for (Input input : routine.graph().inputs()) {
      Feed feed = routine.feeds().get(values.size());
      int end = first + feed.shapes().size();
      Optional<Value> absorbed =
          feed.joined() ? Optional.empty() : absorb(call.arguments().get(first), input);
      if (absorbed.isPresent()) {
        values.add(absorbed.get());
      } else {
        Input own = new Input(input.name(), input.type());
        values.add(own);
        inputs.add(own);
        feeds.add(feed);
        columns.addAll(call.arguments().subList(first, end));
        columnNames.addAll(routine.columnNames().subList(first, end));
      }
      first = end;
    }
    return routine.graph().apply(values);
  }

  private Optional<Value> absorb(Expression argument, Input input) {
    TensorType wanted = input.type();
    if (!(argument instanceof TensorCall inner)) {
      // The optimizer may have put a constant where analysis saw a column.
      return Argument.of(input.name(), argument).constant(wanted.element()).map(Constant::new);
    }
    TensorType given = inner.output().orElseThrow().type();
    boolean casts = given.element() != wanted.element();
    // Absorbed, the input no longer checks its lengths. For a vector, a reshape can do so instead.
    boolean checks = !implies(given.shape(), wanted.shape());
    if (!mayAbsorb.test(inner)
        || (casts && !given.element().isFloat())
        || (checks && wanted.shape().rank() != 1)) {
      return Optional.empty();
    }
    Value value = inline(inner).get(0).value();
    if (checks) {
      value = Call.reshape(value, wanted.shape());
    }
    return Optional.of(Call.cast(value, wanted.element()));
  }

  private static boolean implies(Shape given, Shape wanted) {
    return IntStream.range(0, wanted.rank())
        .allMatch(axis -> wanted.dim(axis) == Shape.FREE || wanted.dim(axis) == given.dim(axis));
  }
}
