package dev.rowmajor.kernels;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.rowmajor.kernels.cpu.CpuDevice;
import dev.rowmajor.kernels.cpu.CpuKernels;
import dev.rowmajor.kernels.cuda.CudaKernels;
import dev.rowmajor.kernels.cuda.Gpus;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.registry.KernelSpec;
import dev.rowmajor.kernels.runtime.GpuOptions;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/**
 * A catalog of kernels, with this JVM's devices. It turns graphs into programs, from any thread.
 */
public final class Dispatcher {
  /** A device that this JVM has, or with a {@code problem} the reason why it has none of a type. */
  public record DeviceInfo(String type, String name, Optional<String> problem) {}

  private static final int MAX_CATALOGS = 16;
  private static final CpuDevice CPU = CpuDevice.detect();
  private static final Gpus GPUS = new Gpus();
  private static final Cache<List<Class<?>>, Dispatcher> BY_PLUGINS =
      Caffeine.newBuilder().maximumSize(MAX_CATALOGS).build();

  private final Catalog catalog;
  private final Cache<Graph, Prepared> prepared =
      Caffeine.newBuilder().weakKeys().softValues().build();

  private Dispatcher(List<? extends Plugin> plugins) {
    catalog =
        new Catalog(
            Stream.<KernelSpec<?>>concat(CpuKernels.specs(CPU).stream(), GPUS.kernels().stream())
                .toList(),
            plugins);
  }

  /**
   * The dispatcher for the plugins that this thread's context class loader finds now, which in
   * Spark include those in the jars that were passed to it.
   */
  public static Dispatcher shared() {
    try {
      List<ServiceLoader.Provider<Plugin>> found =
          ServiceLoader.load(Plugin.class).stream().toList();
      return BY_PLUGINS.get(
          found.stream().<Class<?>>map(ServiceLoader.Provider::type).toList(),
          classes -> with(found.stream().map(ServiceLoader.Provider::get).toList()));
    } catch (ServiceConfigurationError broken) {
      throw new KernelException(
          ErrorCode.INVALID_PLUGIN, String.valueOf(broken.getMessage()), broken);
    }
  }

  /** A new dispatcher for exactly these plugins, on the same devices as every other. */
  public static Dispatcher with(List<? extends Plugin> plugins) {
    return new Dispatcher(plugins);
  }

  /** Whether this JVM can see a GPU, and the libraries to use it. No card is touched. */
  public static boolean hasGpu() {
    return GPUS.areInstalled();
  }

  /**
   * Frees what the GPUs keep for reuse. Open programs go on working, and free theirs on closing.
   */
  public static void releaseIdle() {
    GPUS.releaseIdle();
  }

  public Catalog catalog() {
    return catalog;
  }

  /** The devices that a caller with this access has. No card is touched. */
  public List<DeviceInfo> devices(GpuOptions.Access access) {
    List<DeviceInfo> all = new ArrayList<>();
    all.add(new DeviceInfo(CpuKernels.CPU.name(), CPU.toString(), Optional.empty()));
    String cuda = CudaKernels.CUDA.name();
    try {
      GPUS.describe(access)
          .forEach((name, problem) -> all.add(new DeviceInfo(cuda, name, problem)));
    } catch (KernelException none) {
      all.add(new DeviceInfo(cuda, "none", Optional.of(none.detail())));
    }
    catalog
        .devices()
        .forEach(
            (type, provider) ->
                provider
                    .names()
                    .forEach(name -> all.add(new DeviceInfo(type, name, Optional.empty()))));
    return all;
  }

  /** Prepares a graph with every visible GPU to choose from, at full precision. */
  public Program open(Graph graph, List<Shape> rowShapes, DeviceChoice choice) {
    return open(graph, rowShapes, RunOptions.on(choice));
  }

  /**
   * Prepares a graph for rows of the given shapes. Folded constants and packed weights are kept
   * with the graph and its tensors, so pass the same objects again to share them.
   *
   * @throws KernelException if the shapes do not suit the graph, a demanded GPU is not there, or an
   *     operator has no kernel
   */
  public Program open(Graph graph, List<Shape> rowShapes, RunOptions options) {
    return opening(graph, rowShapes, options).open();
  }

  /** The device and the kernels that {@link #open} would pick, and why the others lose. */
  public String explain(Graph graph, List<Shape> rowShapes, RunOptions options) {
    return opening(graph, rowShapes, options).explain();
  }

  private Opening opening(Graph graph, List<Shape> rowShapes, RunOptions options) {
    catalog.registry().checkEngines(options.wishes());
    Prepared shared = prepared.get(graph, key -> new Prepared(key, CPU, catalog));
    return new Opening(CPU, GPUS, catalog, shared, shared.bind(graph, rowShapes), options);
  }
}
