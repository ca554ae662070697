package dev.rowmajor.kernels.runtime;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.loop.Definition;
import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Exprs;
import dev.rowmajor.kernels.op.DefinedOperator;
import dev.rowmajor.kernels.op.Elementwise;
import dev.rowmajor.kernels.op.MatrixProduct;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.registry.DeviceType;
import dev.rowmajor.kernels.registry.KernelRegistry;
import dev.rowmajor.kernels.registry.KernelSpec;
import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.registry.Selection;
import dev.rowmajor.kernels.registry.Wishes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Picks a kernel for each call of a graph, and fuses into it the neighbours that it accepts. */
final class Fuser<F> {
  /** The calls that one kernel computes. */
  record Group<F>(Selection<F> selection, Request request) {}

  /** These keep generated code small enough for a JIT compiler to hold it in registers. */
  private static final int MAX_CALLS = 7;

  private static final int MAX_NODES = 300;

  private final Graph graph;
  private final KernelRegistry registry;
  private final DeviceType<F> device;
  private final Wishes wishes;
  private final Map<Value, Call> consumers = new HashMap<>();
  private final Map<Value, Group<F>> groupsByResult = new HashMap<>();
  private final Set<Call> followers = new HashSet<>();

  Fuser(Graph graph, KernelRegistry registry, DeviceType<F> device, Wishes wishes) {
    this.graph = graph;
    this.registry = registry;
    this.device = device;
    this.wishes = wishes;
    graph.calls().forEach(call -> call.operands().forEach(value -> consumers.put(value, call)));
  }

  /** The groups in order. Each runs where its last call stood, when all its operands are ready. */
  List<Group<F>> groups() {
    for (Call call : graph.calls()) {
      if (!Slots.isView(call) && !followers.contains(call)) {
        Request request = Request.of(call, wishes);
        Selection<F> selection = registry.selectAdapted(device, request);
        if (selection.kernel().fuses() && isFusable(call)) {
          request = withConsumers(selection.kernel(), withProducers(selection.kernel(), request));
          selection = reconsidered(selection, request);
        }
        groupsByResult.put(request.result(), new Group<>(selection, request));
      }
    }
    return graph.calls().stream()
        .map(groupsByResult::get)
        .filter(Objects::nonNull)
        .collect(Collectors.toCollection(ArrayList::new));
  }

  /**
   * A better kernel may take the calls together, as one that cannot store bools takes a comparison
   * and its use.
   */
  private Selection<F> reconsidered(Selection<F> first, Request fused) {
    if (fused.calls().size() == 1) {
      return first;
    }
    Selection<F> second = registry.select(device, fused);
    boolean better =
        second.kernel().fuses()
            && second.adaptation().isExact()
            && second.kernel().priority() > first.kernel().priority()
            && fused.calls().stream()
                .allMatch(call -> registry.pinnedEngine(call.operator(), wishes).isEmpty());
    return better ? second : first;
  }

  private Request withProducers(KernelSpec<F> kernel, Request alone) {
    Request request = alone;
    for (Value operand : alone.head().operands()) {
      Group<F> producer = groupsByResult.get(operand);
      if (producer != null
          && producer.selection().kernel().equals(kernel)
          && graph.useCount(operand) == 1
          && canInline(producer.request(), alone)
          && accepts(kernel, request.precededBy(producer.request()))) {
        request = request.precededBy(producer.request());
        groupsByResult.remove(operand);
      }
    }
    return request;
  }

  private Request withConsumers(KernelSpec<F> kernel, Request first) {
    Request request = first;
    for (Call next = consumers.get(request.result());
        next != null && canFollow(kernel, request, next) && followers.add(next);
        next = consumers.get(next)) {
      request = request.followedBy(next);
    }
    return request;
  }

  /** Whether the consumer computes no value of an elementwise producer more than once. */
  private static boolean canInline(Request producer, Request consumer) {
    Operator reader = consumer.head().operator();
    // These two address their operands as memory.
    if (reader instanceof MatrixProduct
        || reader == Operators.RESHAPE
        || !isFusable(producer.head())) {
      return false;
    }
    int position = consumer.operands().indexOf(producer.result());
    Definition definition = consumer.definition();
    return Exprs.nodes(producer.definition().body(), Expr.Reduce.class).isEmpty()
        && definition.steps() <= producer.result().type().shape().size()
        && Exprs.nodes(definition.body(), Expr.Load.class).stream()
                .filter(load -> load.operand() == position)
                .count()
            == 1;
  }

  private boolean canFollow(KernelSpec<F> kernel, Request request, Call next) {
    return next.operator() instanceof Elementwise
        && isFusable(next)
        && graph.useCount(request.result()) == 1
        && next.type().shape().equals(request.result().type().shape())
        && registry.pinnedEngine(next.operator(), wishes).stream().allMatch(kernel.engine()::equals)
        && accepts(kernel, request.followedBy(next));
  }

  private static boolean accepts(KernelSpec<?> kernel, Request request) {
    return request.calls().size() <= MAX_CALLS
        && Exprs.nodes(request.definition().body()).size() <= MAX_NODES
        && kernel.objection(request).isEmpty();
  }

  private static boolean isFusable(Call call) {
    return call.operator() instanceof DefinedOperator defined && defined.mapping().fuse();
  }
}
