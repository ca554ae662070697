package dev.rowmajor.spark.plan;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.op.MatrixProduct;
import dev.rowmajor.kernels.tensor.TensorType;
import dev.rowmajor.spark.executor.Placement;
import dev.rowmajor.spark.executor.Settings;
import dev.rowmajor.spark.shim.Scala;
import dev.rowmajor.spark.tree.Trees;
import java.util.List;
import java.util.Optional;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.V1WriteCommand;
import org.apache.spark.sql.execution.datasources.WriteFiles;

/**
 * Shuffles the input of a batch node over the whole cluster, where it would leave slots idle, the
 * arithmetic is worth a shuffle, and nothing depends on where the rows are or on their order.
 */
final class SpreadBatches extends Rule<LogicalPlan> {
  /** A core multiplies at about 90 GFLOP/s, and writes a round-robin shuffle at 200 MB/s or so. */
  private static final double OPERATIONS_PER_SHUFFLED_BYTE = 400;

  /** About what a core computes in the time that it takes to schedule one more stage. */
  private static final double OPERATIONS_PER_STAGE = 2e9;

  /** About how many cores it takes to match a GPU's products. */
  private static final double CORES_PER_GPU = 200;

  private static final List<Class<?>> INDIFFERENT_OPERATORS =
      List.of(
          Project.class,
          Filter.class,
          TensorBatch.class,
          Generate.class,
          Join.class,
          Union.class,
          Aggregate.class,
          RepartitionByExpression.class,
          WriteFiles.class,
          V2WriteCommand.class);

  private static final List<Class<?>> INDIFFERENT_AGGREGATES =
      List.of(Count.class, Sum.class, Average.class, Min.class, Max.class);

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.exists(TensorBatch.class::isInstance)
            && !plan.isStreaming()
            && Settings.SPREAD.get()
        ? rewrite(plan, true)
        : plan;
  }

  private static LogicalPlan rewrite(LogicalPlan plan, boolean rowsMayMove) {
    // A global sort reads all its input and places every row anew, whatever is above it.
    boolean inputMayMove =
        plan instanceof Sort sort ? sort.global() : rowsMayMove && isIndifferent(plan);
    LogicalPlan rewritten = plan.mapChildren(child -> rewrite(child, inputMayMove));
    return rowsMayMove && rewritten instanceof TensorBatch batch ? spread(batch) : rewritten;
  }

  /** Whether a node is known not to care about its input's order and partitions. */
  private static boolean isIndifferent(LogicalPlan node) {
    if (node instanceof Repartition repartition) {
      return repartition.shuffle();
    }
    if (node instanceof V1WriteCommand write) {
      return write.bucketSpec().isEmpty();
    }
    return Trees.isAny(node, INDIFFERENT_OPERATORS)
        && Scala.list(node.expressions()).stream().allMatch(Expression::deterministic)
        && Trees.expressions(node)
            .filter(AggregateFunction.class::isInstance)
            .allMatch(function -> Trees.isAny(function, INDIFFERENT_AGGREGATES));
  }

  private static LogicalPlan spread(TensorBatch batch) {
    List<Graph> graphs =
        Scala.list(batch.calls()).stream().map(call -> call.routine().graph()).toList();
    double operations = graphs.stream().mapToDouble(Graph::operationsPerRow).sum();
    double rowBytes =
        batch.child().schema().defaultSize()
            + graphs.stream().mapToDouble(SpreadBatches::inputBytes).sum();
    double shuffleCost = OPERATIONS_PER_SHUFFLED_BYTE * rowBytes;
    // Sizing the input may read a file's footer, so light models are turned away first.
    if (operations <= shuffleCost) {
      return batch;
    }
    SparkSession session = SparkSession.active();
    SparkContext context = session.sparkContext();
    if (Placement.fromSettings().expectsGpus(context)) {
      operations /= CORES_PER_GPU;
    }
    int slots =
        (int) (context.defaultParallelism() / context.conf().getDouble("spark.task.cpus", 1));
    Optional<InputSize> size = InputSize.of(session, batch.child(), rowBytes, slots);
    if (size.isEmpty()) {
      return batch;
    }
    double idleShare = 1 - (double) size.get().partitions() / slots;
    double savedPerRow = operations * idleShare - shuffleCost;
    return savedPerRow * size.get().rows() > OPERATIONS_PER_STAGE
        ? Trees.withChild(batch, new Repartition(slots, true, batch.child()))
        : batch;
  }

  /** The bytes in a row's inputs, taking a free length to be what the first product expects. */
  private static double inputBytes(Graph graph) {
    int width = 1;
    for (Call call : graph.calls()) {
      if (call.operator() instanceof MatrixProduct product) {
        width = product.form(call.operandTypes(), call.attributes()).knownDepth();
        break;
      }
    }
    double bytes = 0;
    for (Input input : graph.inputs()) {
      TensorType type = input.type();
      bytes += type.shape().isFixed() ? type.bytes() : (long) width * type.element().bytes();
    }
    return bytes;
  }
}
