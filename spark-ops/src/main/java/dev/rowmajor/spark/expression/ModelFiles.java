package dev.rowmajor.spark.expression;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.format.DataFile;
import dev.rowmajor.kernels.format.OnnxFiles;
import dev.rowmajor.kernels.format.TensorFiles;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.spark.executor.Caches;
import dev.rowmajor.spark.executor.PortableGraph;
import dev.rowmajor.spark.expression.HadoopFile.Version;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;

/** Reads models and tensors on the driver, and again only when one of their files has changed. */
public final class ModelFiles {
  private record Key(Path path, Class<?> kind, Optional<String> tensorName) {}

  private record Loaded(Object content, Map<Path, Version> versions) {
    long bytes() {
      return content instanceof Tensor tensor
          ? tensor.type().bytes()
          : PortableGraph.weightBytes(((PortableGraph) content).graph());
    }
  }

  private static final int MAX_READS = 3;

  private static final Cache<Key, Loaded> LOADED = Caches.bounded(Loaded::bytes);

  /** The versions that each query under analysis has read so far. */
  private static final LoadingCache<QueryPlanningTracker, Map<Path, Version>> SEEN =
      Caffeine.newBuilder().weakKeys().build(query -> new ConcurrentHashMap<>());

  private ModelFiles() {}

  public static ModelLiteral model(SparkSession session, String path) {
    Function<DataFile, PortableGraph> reader = file -> new PortableGraph(OnnxFiles.read(file));
    return new ModelLiteral(
        path, load(session, path, PortableGraph.class, Optional.empty(), reader));
  }

  static Tensor tensor(SparkSession session, String path, Optional<String> name) {
    return load(session, path, Tensor.class, name, file -> TensorFiles.read(file, name));
  }

  private static <T> T load(
      SparkSession session,
      String location,
      Class<T> kind,
      Optional<String> tensorName,
      Function<DataFile, T> reader) {
    Configuration configuration = session.sessionState().newHadoopConf();
    Key key = new Key(qualify(location, configuration), kind, tensorName);
    Loaded loaded = LOADED.getIfPresent(key);
    if (loaded == null || !areCurrent(loaded.versions(), configuration)) {
      loaded = readOneVersion(key.path(), configuration, reader);
      LOADED.put(key, loaded);
    }
    if (QueryPlanningTracker.get().isDefined()) {
      requireSame(SEEN.get(QueryPlanningTracker.get().get()), loaded.versions());
    }
    return kind.cast(loaded.content());
  }

  private static void requireSame(Map<Path, Version> seen, Map<Path, Version> versions) {
    versions.forEach(
        (file, version) -> {
          if (!version.equals(seen.computeIfAbsent(file, unseen -> version))) {
            throw new KernelException(
                ErrorCode.UNREADABLE_FILE,
                file + ": it changed between two calls of this query that read it; run it again");
          }
        });
  }

  /** Starts again if a file changes under the reader, which may then have seen parts of both. */
  private static Loaded readOneVersion(
      Path path, Configuration configuration, Function<DataFile, ?> reader) {
    for (int read = 0; read < MAX_READS; read++) {
      Map<Path, Version> versions = new HashMap<>();
      try {
        Object content = reader.apply(new HadoopFile(path, configuration, versions));
        if (areCurrent(versions, configuration)) {
          return new Loaded(content, versions);
        }
      } catch (KernelException refusal) {
        if (areCurrent(versions, configuration)) {
          throw refusal;
        }
      }
    }
    throw new KernelException(
        ErrorCode.UNREADABLE_FILE,
        "%s: it or a side file changed during each of %d reads; try again once it is written"
            .formatted(path, MAX_READS));
  }

  private static boolean areCurrent(Map<Path, Version> versions, Configuration configuration) {
    try {
      for (Map.Entry<Path, Version> file : versions.entrySet()) {
        if (!file.getValue().equals(Version.of(file.getKey(), configuration))) {
          return false;
        }
      }
      return true;
    } catch (IOException gone) {
      // Reading it again reports the cause, unless the new version no longer needs this file.
      return false;
    }
  }

  private static Path qualify(String location, Configuration configuration) {
    try {
      Path path = new Path(location);
      return path.getFileSystem(configuration).makeQualified(path);
    } catch (IOException | IllegalArgumentException failure) {
      throw new KernelException(
          ErrorCode.UNREADABLE_FILE,
          "cannot read '%s': %s".formatted(location, failure.getMessage()),
          failure);
    }
  }
}
