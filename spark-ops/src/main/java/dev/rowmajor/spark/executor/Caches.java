package dev.rowmajor.spark.executor;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.function.ToLongFunction;

/** Caches of things that hold weights. */
public final class Caches {
  private static final long LIMIT_KIB = Runtime.getRuntime().maxMemory() / 4 / 1024;

  /** Small entries count as this share of the limit, which bounds their number too. */
  private static final int MAX_ENTRIES = 256;

  private Caches() {}

  /**
   * A cache for a quarter of the heap, or for a single entry that is larger. Packed copies and
   * broadcasts come on top of what it counts, so it also gives way when memory runs short.
   */
  public static <K, V> Cache<K, V> bounded(ToLongFunction<V> bytes) {
    return Caffeine.newBuilder()
        .executor(Runnable::run)
        .softValues()
        .maximumWeight(LIMIT_KIB)
        .<K, V>weigher(
            (key, value) ->
                (int)
                    Math.max(
                        LIMIT_KIB / MAX_ENTRIES,
                        Math.min(LIMIT_KIB, bytes.applyAsLong(value) / 1024)))
        .build();
  }
}
