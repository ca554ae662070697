package dev.rowmajor.spark.expression;

import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.spark.executor.Metrics;
import dev.rowmajor.spark.executor.Placement;
import dev.rowmajor.spark.executor.Routine;
import dev.rowmajor.spark.executor.Settings;
import dev.rowmajor.spark.executor.Window;
import dev.rowmajor.spark.shim.InterpretedExpression;
import dev.rowmajor.spark.shim.Scala;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * A call of any of our functions, already checked. Its constants are in its routine, and its
 * children are the columns. The plan rule moves most calls into batches; {@link #eval} serves the
 * rest.
 */
public final class TensorCall extends InterpretedExpression {
  private final Routine routine;
  private final scala.collection.immutable.List<Expression> arguments;
  private transient @Nullable Window window;

  public TensorCall(Routine routine, scala.collection.immutable.List<Expression> arguments) {
    this.routine = routine;
    this.arguments = arguments;
  }

  public Routine routine() {
    return routine;
  }

  public List<Expression> arguments() {
    return Scala.list(arguments);
  }

  /** The only output, unless the result is a struct of several. */
  Optional<Value> output() {
    List<Graph.Output> outputs = routine.graph().outputs();
    return outputs.size() == 1 ? Optional.of(outputs.get(0).value()) : Optional.empty();
  }

  @Override
  public scala.collection.immutable.List<Expression> children() {
    return arguments;
  }

  @Override
  public TensorCall withChildren(List<Expression> children) {
    return new TensorCall(routine, Scala.seq(children));
  }

  @Override
  protected List<Object> fields() {
    return List.of(routine, arguments);
  }

  @Override
  public DataType dataType() {
    return routine.resultType();
  }

  /** Even columns without nulls can hold bad rows, which a setting turns into nulls. */
  @Override
  public boolean nullable() {
    return true;
  }

  /** Scores one row, on the CPU: a trip to a GPU would cost more than it could save. */
  @Override
  public @Nullable Object eval(@Nullable InternalRow row) {
    Object[] values = new Object[arguments.size()];
    scala.collection.Iterator<Expression> each = arguments.iterator();
    Arrays.setAll(values, index -> each.next().eval(row));
    return score(new GenericInternalRow(values));
  }

  // A task has its own copy of an expression, but the driver's threads share one.
  private synchronized @Nullable Object score(InternalRow values) {
    if (window == null) {
      List<BoundReference> columns = new ArrayList<>();
      for (Expression argument : arguments()) {
        columns.add(new BoundReference(columns.size(), argument.dataType(), true));
      }
      // It is never closed, which is safe because the CPU uses only the heap.
      window =
          new Window(
              List.of(new Window.Work(routine, columns)),
              Placement.forSingleRows(),
              Settings.BAD_ROWS.get(),
              new Metrics());
    }
    window.clear(1);
    window.add(values);
    window.submit();
    window.await();
    return window.results(0).copy(0);
  }

  @Override
  public String sql() {
    return routine.toString();
  }

  @Override
  public String toString() {
    return routine + arguments.mkString("{", ", ", "}");
  }
}
