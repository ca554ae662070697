package dev.rowmajor.kernels.cuda;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.registry.KernelSpec;
import dev.rowmajor.kernels.runtime.Device;
import dev.rowmajor.kernels.runtime.GpuOptions;
import dev.rowmajor.kernels.runtime.GpuOptions.Access;
import dev.rowmajor.kernels.runtime.Program;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This JVM's GPUs. CUDA is probed once, and a card is not touched until somebody may use it. */
public final class Gpus {
  private record Installation(Toolkit toolkit, List<Card> cards) {}

  private static final Logger LOG = LoggerFactory.getLogger(Gpus.class);

  private final PinnedPool pinned = new PinnedPool();
  private final Map<Card, Gpu> started = new HashMap<>();
  private final Map<Card, KernelException> refused = new HashMap<>();
  private @Nullable Installation installation;
  private @Nullable KernelException noInstallation;
  private int openPrograms;
  private boolean releaseOnceUnused;

  /** The CUDA kernels. Listing them loads no native code. */
  public List<KernelSpec<?>> kernels() {
    return CudaKernels.specs(() -> installation().toolkit().blas().isPresent());
  }

  /**
   * The GPUs that the options allow and that work, as one device that spreads batches over them.
   *
   * @throws KernelException with the reason, if there is none
   */
  public synchronized Device select(GpuOptions options) {
    List<Gpu> gpus = new ArrayList<>();
    List<KernelException> problems = new ArrayList<>();
    try {
      for (Card card : cards(options.access())) {
        try {
          gpus.add(start(card));
        } catch (KernelException problem) {
          problems.add(problem);
        }
      }
    } catch (KernelException problem) {
      problems.add(problem);
    }
    if (gpus.isEmpty()) {
      String reasons =
          problems.stream().map(KernelException::detail).collect(Collectors.joining("; "));
      // Callers act on these two codes, wherever in a card's life they arose.
      ErrorCode first = problems.get(0).code();
      boolean telling = first == ErrorCode.DEVICE_LOST || first == ErrorCode.OUT_OF_DEVICE_MEMORY;
      throw new KernelException(
          telling ? first : ErrorCode.NO_DEVICE, "no usable GPU: " + reasons, problems.get(0));
    }
    List<Gpu> inService = gpus.stream().filter(Gpu::inService).toList();
    if (inService.isEmpty()) {
      throw lost(gpus);
    }
    return (graph, planner) ->
        opened(new GpuProgram(inService, graph, planner, options, this::closed));
  }

  /**
   * The cards that a caller may use, each with the reason if it is known not to work.
   *
   * @throws KernelException with the reason, if there is none
   */
  public synchronized Map<String, Optional<String>> describe(Access access) {
    Map<String, Optional<String>> problems = new LinkedHashMap<>();
    for (Card card : cards(access)) {
      problems.put(
          card.toString(),
          Optional.ofNullable(started.get(card))
              .flatMap(gpu -> gpu.context().fatalError())
              .or(() -> Optional.ofNullable(refused.get(card)))
              .map(KernelException::detail));
    }
    return problems;
  }

  public boolean areInstalled() {
    try {
      return !installation().cards().isEmpty();
    } catch (KernelException none) {
      return false;
    }
  }

  /** Frees what is kept for reuse: now, and again when the programs that are open have closed. */
  public synchronized void releaseIdle() {
    releaseOnceUnused = openPrograms > 0;
    started.values().forEach(Gpu::releaseIdle);
    pinned.releaseIdle();
  }

  static KernelException lost(List<Gpu> gpus) {
    KernelException cause = gpus.get(0).context().fatalError().orElseThrow();
    return new KernelException(
        ErrorCode.DEVICE_LOST,
        "a fatal error took %s out of service until this JVM ends: %s"
            .formatted(gpus, cause.detail()),
        cause);
  }

  private synchronized Program opened(Program program) {
    openPrograms++;
    return program;
  }

  private synchronized void closed() {
    if (--openPrograms == 0 && releaseOnceUnused) {
      releaseIdle();
    }
  }

  private List<Card> cards(Access access) {
    if (access instanceof Access.Denied denied) {
      throw new KernelException(ErrorCode.NO_DEVICE, denied.reason());
    }
    List<Card> cards = installation().cards();
    if (access instanceof Access.Assigned assigned) {
      Addresses addresses = new Addresses(cards, System.getenv("CUDA_VISIBLE_DEVICES"));
      cards = assigned.addresses().stream().map(addresses::find).distinct().toList();
    }
    if (cards.isEmpty()) {
      throw new KernelException(ErrorCode.NO_DEVICE, "there is none to choose from");
    }
    return cards;
  }

  private synchronized Installation installation() {
    if (noInstallation != null) {
      throw noInstallation;
    }
    if (installation == null) {
      try {
        installation = new Installation(Toolkit.load(Driver.initialize()), Card.visible());
      } catch (KernelException problem) {
        noInstallation = problem;
        throw problem;
      }
    }
    return installation;
  }

  /** A card's GPU, once it has passed its known-answer check. */
  private Gpu start(Card card) {
    KernelException verdict = refused.get(card);
    if (verdict != null) {
      throw verdict;
    }
    try {
      return started.computeIfAbsent(card, this::check);
    } catch (KernelException problem) {
      // A card that another process has filled may have room for the next task.
      if (problem.code() != ErrorCode.OUT_OF_DEVICE_MEMORY) {
        LOG.warn("Not using gpu {}: {}", card.ordinal(), problem.detail());
        refused.put(card, problem);
      }
      throw problem;
    }
  }

  private Gpu check(Card card) {
    Gpu gpu = new Gpu(card, installation().toolkit(), pinned);
    try (Cleanup cleanup = new Cleanup()) {
      cleanup.add(gpu::releaseIdle);
      KnownAnswer.check(gpu, kernels());
    }
    return gpu;
  }
}
