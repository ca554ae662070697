package dev.rowmajor.spark.executor;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.rowmajor.kernels.Catalog;
import dev.rowmajor.kernels.Dispatcher;
import dev.rowmajor.kernels.format.OnnxOperator;
import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.graph.Part;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.lang.Comprehension;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.tensor.TensorType;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * A graph in a form that plans can compare and tasks can carry: its structure, with handles for its
 * constants. All the tasks of a JVM get the same graph object back for the same content, which is
 * what lets them share folded constants and packed weights.
 */
public final class PortableGraph implements Serializable {
  private sealed interface Node extends Serializable {
    Value rebuild(List<Value> earlier, Catalog catalog);
  }

  private record InputNode(String name, TensorType type) implements Node {
    @Override
    public Value rebuild(List<Value> earlier, Catalog catalog) {
      return new Input(name, type);
    }
  }

  private record ConstantNode(Weights weights) implements Node {
    @Override
    public Value rebuild(List<Value> earlier, Catalog catalog) {
      return new Constant(weights.tensor());
    }

    @Override
    public String toString() {
      return weights.digest();
    }
  }

  /** A call of a registered operator, or with a {@code source} of a definition in that. */
  private record CallNode(
      String operator, String source, List<Integer> operands, Attributes attributes)
      implements Node {
    @Override
    public Value rebuild(List<Value> earlier, Catalog catalog) {
      return new Call(
          source.isEmpty() ? catalog.operator(operator) : Comprehension.of(source, operator),
          operands.stream().map(earlier::get).toList(),
          attributes);
    }

    /** Users' text is hashed, so that none can pass for a part of the structure. */
    @Override
    public String toString() {
      return operator
          + operands
          + Stream.concat(Stream.of(source), attributes.values().values().stream())
              .map(text -> DigestUtils.sha256Hex(text.toString()))
              .toList();
    }
  }

  /** A call of a model with free lengths. */
  private record ModelNode(String source, List<Integer> operands) implements Node {
    @Override
    public Value rebuild(List<Value> earlier, Catalog catalog) {
      List<Value> values = operands.stream().map(earlier::get).toList();
      return new Call(OnnxOperator.of(source, values), values, Attributes.NONE);
    }
  }

  private record PartNode(int call, int position) implements Node {
    @Override
    public Value rebuild(List<Value> earlier, Catalog catalog) {
      return ((Call) earlier.get(call)).results().get(position);
    }
  }

  /** Sessions with plugins of their own may mean different operators by one name. */
  private record Key(String digest, Catalog catalog) {}

  private record Result(String name, int node) implements Serializable {}

  /** Every graph that is in use, even one that {@link #RECENT} has no room for. */
  private static final Cache<Key, Graph> LIVE = Caffeine.newBuilder().weakValues().build();

  /** Keeps graphs, and through them their weights, from one task to the next. */
  private static final Cache<Key, Graph> RECENT = Caches.bounded(PortableGraph::weightBytes);

  private final List<Node> nodes;
  private final List<Result> results;
  private final String digest;
  private transient volatile @Nullable Graph graph;

  public PortableGraph(Graph graph) {
    Map<Value, Integer> positions = new HashMap<>();
    graph.values().forEach(value -> positions.put(value, positions.size()));
    this.graph = graph;
    nodes = graph.values().stream().map(value -> describe(value, positions::get)).toList();
    results =
        graph.outputs().stream()
            .map(out -> new Result(out.name(), Objects.requireNonNull(positions.get(out.value()))))
            .toList();
    digest = DigestUtils.sha256Hex(nodes + " -> " + results);
  }

  /** The bytes in a graph's constants. */
  private static long weightBytes(Graph graph) {
    return graph.values().stream()
        .filter(Constant.class::isInstance)
        .mapToLong(constant -> constant.type().bytes())
        .sum();
  }

  public Graph graph() {
    Graph known = graph;
    if (known == null) {
      known =
          RECENT.get(
              new Key(digest, Dispatcher.shared().catalog()),
              key -> LIVE.get(key, absent -> rebuild(key.catalog())));
      graph = known;
    }
    return known;
  }

  /** Broadcasts the weights now. Left to serialisation, that would hold up Spark's scheduler. */
  public void broadcast() {
    for (Node node : nodes) {
      if (node instanceof ConstantNode constant) {
        constant.weights().broadcast();
      }
    }
  }

  private static Node describe(Value value, Function<Value, Integer> position) {
    if (value instanceof Call call) {
      List<Integer> operands = call.operands().stream().map(position).toList();
      if (call.operator() instanceof OnnxOperator model) {
        return new ModelNode(model.source(), operands);
      }
      String source =
          call.operator() instanceof Comprehension own && !Dispatcher.shared().catalog().has(own)
              ? own.source()
              : "";
      return new CallNode(call.operator().name(), source, operands, call.attributes());
    } else if (value instanceof Part part) {
      return new PartNode(position.apply(part.call()), part.position());
    }
    return value instanceof Input input
        ? new InputNode(input.name(), input.type())
        : new ConstantNode(new Weights(((Constant) value).tensor()));
  }

  private Graph rebuild(Catalog catalog) {
    List<Value> values = new ArrayList<>();
    nodes.forEach(node -> values.add(node.rebuild(values, catalog)));
    return new Graph(
        values.stream().filter(Input.class::isInstance).map(Input.class::cast).toList(),
        results.stream().map(out -> new Graph.Output(out.name(), values.get(out.node()))).toList());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PortableGraph that && digest.equals(that.digest);
  }

  @Override
  public int hashCode() {
    return digest.hashCode();
  }
}
