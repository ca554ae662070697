package dev.rowmajor.spark.files;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.format.OnnxFiles;
import dev.rowmajor.kernels.format.OnnxModel;
import dev.rowmajor.kernels.format.TensorFiles;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.spark.executor.Caches;
import dev.rowmajor.spark.files.HadoopFile.Version;
import dev.rowmajor.spark.ml.SavedStages;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;

/** Reads models and tensors on the driver, and again only when one of their files has changed. */
public final class ModelFiles {
  private record Key(Path path, Class<?> kind, Optional<String> part) {}

  private record Loaded(Object content, Map<Path, Version> versions) {
    long bytes() {
      return content instanceof Tensor tensor
          ? tensor.type().bytes()
          : ((OnnxModel) content).weightBytes();
    }
  }

  private static final int MAX_READS = 3;

  private static final Cache<Key, Loaded> LOADED = Caches.bounded(Loaded::bytes);

  /** The versions that each query under analysis has read so far. */
  private static final LoadingCache<QueryPlanningTracker, Map<Path, Version>> SEEN =
      Caffeine.newBuilder().weakKeys().build(query -> new ConcurrentHashMap<>());

  private ModelFiles() {}

  /** An ONNX file, or the directory of a saved transformer: MLlib's or ours. */
  public static OnnxModel model(SparkSession session, String path) {
    return (OnnxModel) anyModel(session, path).content();
  }

  /** All the files that {@link #model} reads. */
  public static Set<Path> filesOf(SparkSession session, String path) {
    return Set.copyOf(anyModel(session, path).versions().keySet());
  }

  private static Loaded anyModel(SparkSession session, String path) {
    return load(
        session,
        path,
        OnnxModel.class,
        Optional.empty(),
        file -> {
          List<String> names = file.contents();
          if (SavedModels.isAmong(names)) {
            return SavedModels.read(file.child(SavedModels.MANIFEST));
          }
          if (!names.isEmpty() && !names.contains("metadata")) {
            throw new KernelException(
                ErrorCode.UNREADABLE_FILE,
                file.name()
                    + " is a directory, but has no 'metadata' as a saved model's does; for ONNX, name the file itself");
          }
          return names.isEmpty()
              ? OnnxFiles.read(file)
              : SavedStages.read(session, file.withAllFiles());
        });
  }

  /** The model in the directory of one of our own transformers. */
  public static OnnxModel savedModel(SparkSession session, String path) {
    Function<HadoopFile, OnnxModel> reader =
        file -> SavedModels.read(file.child(SavedModels.MANIFEST));
    return (OnnxModel)
        load(session, path, OnnxModel.class, Optional.of(SavedModels.MANIFEST), reader).content();
  }

  public static Tensor tensor(SparkSession session, String path, Optional<String> name) {
    return (Tensor)
        load(session, path, Tensor.class, name, file -> TensorFiles.read(file, name)).content();
  }

  private static <T> Loaded load(
      SparkSession session,
      String location,
      Class<T> kind,
      Optional<String> part,
      Function<HadoopFile, T> reader) {
    Configuration configuration = session.sessionState().newHadoopConf();
    Key key = new Key(qualify(location, configuration), kind, part);
    Loaded loaded = LOADED.getIfPresent(key);
    if (loaded == null || !areCurrent(loaded.versions(), configuration)) {
      loaded = readOneVersion(key.path(), configuration, reader);
      LOADED.put(key, loaded);
    }
    if (QueryPlanningTracker.get().isDefined()) {
      requireSame(SEEN.get(QueryPlanningTracker.get().get()), loaded.versions());
    }
    return loaded;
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
      Path path, Configuration configuration, Function<HadoopFile, ?> reader) {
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
