package dev.rowmajor.kernels.registry;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Evaluator;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Operators;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The kernels that a JVM has, and the choice among them. Their order plays no part in it. */
public final class KernelRegistry {
  private final List<KernelSpec<?>> specs;

  public KernelRegistry(List<? extends KernelSpec<?>> specs) {
    this.specs =
        specs.stream()
            .<KernelSpec<?>>map(spec -> spec)
            .sorted(Comparator.comparing(KernelSpec::toString))
            .toList();
  }

  public List<KernelSpec<?>> kernels() {
    return specs;
  }

  /** Refuses wishes that name an engine which no kernel has, as a misspelt setting would. */
  public void checkEngines(Wishes wishes) {
    Set<String> known =
        specs.stream().map(KernelSpec::engine).collect(Collectors.toCollection(TreeSet::new));
    for (Object engine : wishes.engines().toList()) {
      if (!known.contains(engine.toString())) {
        throw new KernelException(
            ErrorCode.INVALID_ARGUMENT,
            "there is no engine '%s'; the engines are %s".formatted(engine, known));
      }
    }
  }

  /** The engine that must run an operator, on whichever device that engine has its kernels. */
  public Optional<String> pinnedEngine(Operator operator, Wishes wishes) {
    return wishes.pins().stream()
        .filter(
            pin ->
                pin.operator().equals(operator.name())
                    || (pin.operator().equals(KernelSpec.ANY)
                        && specs.stream()
                            .anyMatch(
                                spec ->
                                    spec.engine().equals(pin.engine()) && spec.isFor(operator))))
        .map(Wishes.Pin::engine)
        .findFirst();
  }

  /**
   * The best kernel for a request.
   *
   * @throws KernelException with every candidate and why it lost, if there is none
   */
  public <F> Selection<F> select(DeviceType<F> device, Request request) {
    List<String> losers = new ArrayList<>();
    return find(device, request, losers).orElseThrow(() -> noKernel(device, request, losers));
  }

  public boolean accepts(DeviceType<?> device, Request request) {
    return find(device, request, new ArrayList<>()).isPresent();
  }

  /** Each of a device's kernels for a request that does not win it, with the reason. */
  public List<String> losers(DeviceType<?> device, Request request) {
    List<String> losers = new ArrayList<>();
    return find(device, request, losers).map(Selection::losers).orElse(losers);
  }

  /** The graph with casts and transposes around each call whose best kernel needs them. */
  public Graph adapt(Graph graph, DeviceType<?> device, Wishes wishes, Evaluator evaluator) {
    Graph adapted =
        graph.replace(
            call ->
                call.operator() == Operators.RESHAPE
                    ? call.results()
                    : settle(call, select(device, Request.of(call, wishes)), evaluator));
    // A plugin's kernel may win one of the inserted calls too.
    return adapted.replace(
        call ->
            call.operator() == Operators.CAST || call.operator() == Operators.TRANSPOSE
                ? settle(call, selectAdapted(device, Request.of(call, wishes)), evaluator)
                : call.results());
  }

  /** Only the calls of a back end's own kernels stay open to later rewrites. */
  private static List<Value> settle(Call call, Selection<?> selection, Evaluator evaluator) {
    return selection.kernel().fuses() && selection.adaptation().isExact()
        ? call.results()
        : selection.adaptation().apply(call, selection, evaluator);
  }

  /** The kernel for a request in a graph that {@link #adapt} gave, which it takes as it is. */
  @SuppressWarnings("unchecked") // A graph is adapted and planned for one type of device.
  public <F> Selection<F> selectAdapted(DeviceType<F> device, Request request) {
    if (request.head().operator() instanceof Chosen chosen) {
      return (Selection<F>) chosen.selection();
    }
    Selection<F> selection = select(device, request);
    if (!selection.adaptation().isExact()) {
      String reason = label(selection.kernel()) + " would have to be adapted itself";
      throw noKernel(
          device, request, Stream.concat(selection.losers().stream(), Stream.of(reason)).toList());
    }
    return selection;
  }

  @SuppressWarnings("unchecked") // A spec's device type fixes its factory's type.
  private <F> Optional<Selection<F>> find(
      DeviceType<F> device, Request request, List<String> losers) {
    Operator operator = request.head().operator();
    Optional<String> pinned = pinnedEngine(operator, request.wishes());
    List<Candidate<F>> candidates = new ArrayList<>();
    for (KernelSpec<?> spec : specs) {
      if (spec.device().equals(device) && spec.isFor(operator)) {
        pinned
            .filter(engine -> !engine.equals(spec.engine()))
            .map(engine -> "is not the pinned engine, " + engine)
            .or(() -> spec.objection(request))
            .ifPresentOrElse(
                reason -> losers.add(label(spec) + " " + reason),
                () ->
                    candidates.add(
                        new Candidate<>(
                            (KernelSpec<F>) spec,
                            Adaptation.cheapest(spec, request),
                            request.wishes().score(spec))));
      }
    }
    if (candidates.isEmpty()) {
      return Optional.empty();
    }
    candidates.sort(Candidate::bestFirst);
    Candidate<F> winner = candidates.remove(0);
    candidates.forEach(
        other -> losers.add(label(other.kernel()) + " " + other.whyItLostTo(winner)));
    return Optional.of(new Selection<>(winner.kernel(), winner.adaptation(), losers));
  }

  /** The engine, and what the kernel accepts only if that is needed to tell it from another. */
  private String label(KernelSpec<?> kernel) {
    long namesakes =
        specs.stream()
            .filter(
                other ->
                    other.engine().equals(kernel.engine())
                        && other.device().equals(kernel.device())
                        && other.operator().equals(kernel.operator()))
            .count();
    return namesakes > 1 ? kernel.label() : kernel.engine();
  }

  private KernelException noKernel(DeviceType<?> device, Request request, List<String> losers) {
    List<String> all = new ArrayList<>(losers);
    specs.stream()
        .filter(spec -> !spec.device().equals(device) && spec.isFor(request.head().operator()))
        .forEach(spec -> all.add("%s is for %s".formatted(label(spec), spec.device().name())));
    return new KernelException(
        ErrorCode.NO_KERNEL,
        "no %s kernel takes %s: %s"
            .formatted(
                device.name(),
                request,
                all.isEmpty() ? "none is registered for it" : String.join("; ", all)));
  }
}
