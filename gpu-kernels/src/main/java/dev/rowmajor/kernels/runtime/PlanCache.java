package dev.rowmajor.kernels.runtime;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.rowmajor.kernels.graph.Graph;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * What a back end has worked out for a graph, kept while the graph lives and memory allows.
 * Planning takes milliseconds, and every task asks for the same again, for each shape of row.
 *
 * @param <V> must be safe to share between threads, and must not refer to the graph itself
 */
public final class PlanCache<V> {
  private final LoadingCache<Graph, Map<List<?>, V>> byGraph =
      Caffeine.newBuilder().weakKeys().softValues().build(graph -> new ConcurrentHashMap<>());

  /** The value for a graph under some {@code conditions}, which are all else that it depends on. */
  public V get(Graph graph, List<?> conditions, Supplier<V> maker) {
    return byGraph.get(graph).computeIfAbsent(conditions, absent -> maker.get());
  }
}
