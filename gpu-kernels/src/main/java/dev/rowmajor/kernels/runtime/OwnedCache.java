package dev.rowmajor.kernels.runtime;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * What has been worked out from some object, such as a graph's plans, kept while that owner lives
 * and memory allows. Weak keys alone would leave a dead owner's values until the next use.
 *
 * @param <V> must be safe to share between threads, and must not refer to its owner
 */
public final class OwnedCache<K, V> {
  private final LoadingCache<K, Map<Object, V>> byOwner =
      Caffeine.newBuilder().weakKeys().softValues().build(owner -> new ConcurrentHashMap<>());

  /**
   * The value for an owner under some {@code conditions}, which are all else that it depends on.
   */
  public V get(K owner, Object conditions, Supplier<? extends V> maker) {
    return byOwner.get(owner).computeIfAbsent(conditions, absent -> maker.get());
  }
}
