package dev.rowmajor.kernels;

import dev.rowmajor.kernels.cpu.CpuKernels;
import dev.rowmajor.kernels.cuda.CudaKernels;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.InRange;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.registry.DeviceType;
import dev.rowmajor.kernels.registry.KernelRegistry;
import dev.rowmajor.kernels.registry.KernelSpec;
import dev.rowmajor.kernels.runtime.DeviceProvider;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** All that is built in or comes from plugins, checked for duplicates and for loose ends. */
public final class Catalog {
  private static final String BUILT_IN = "Rowmajor";

  private final Map<String, String> sources = new HashMap<>();
  private final Map<String, Operator> operators = new TreeMap<>();
  private final Map<String, DeviceProvider> devices = new TreeMap<>();
  private final List<KernelSpec<?>> kernels = new ArrayList<>();
  private final KernelRegistry registry;

  Catalog(List<KernelSpec<?>> builtInKernels, List<? extends Plugin> plugins) {
    Stream.of(
            DeviceChoice.AUTO.name(),
            DeviceChoice.GPU.name(),
            CpuKernels.CPU.name(),
            CudaKernels.CUDA.name())
        .forEach(name -> claim("device type " + name, BUILT_IN));
    add(BUILT_IN, Operators.all(), builtInKernels, List.of());
    add(BUILT_IN, Operators.ofModels(), List.of(), List.of());
    add(BUILT_IN, List.of(InRange.INSTANCE), List.of(), List.of());
    for (Plugin plugin : plugins) {
      String source = sourceOf(plugin.getClass());
      try {
        add(source, plugin.operators(), plugin.kernels(), plugin.devices());
      } catch (RuntimeException | LinkageError failure) {
        String problem = failure instanceof KernelException known ? known.detail() : "" + failure;
        throw new KernelException(ErrorCode.INVALID_PLUGIN, source + ": " + problem, failure);
      }
    }
    kernels.forEach(this::checkReferences);
    registry = new KernelRegistry(kernels);
  }

  public KernelRegistry registry() {
    return registry;
  }

  public Optional<Operator> findOperator(String name) {
    return Optional.ofNullable(operators.get(name));
  }

  /** Whether this very operator is registered, and not only one of its name. */
  public boolean has(Operator operator) {
    return operator.equals(operators.get(operator.name()));
  }

  public Operator operator(String name) {
    return findOperator(name)
        .orElseThrow(
            () ->
                new KernelException(
                    ErrorCode.INVALID_ARGUMENT,
                    ("there is no operator '%s'; the operators are %s. Pass a plugin's jar to the"
                            + " driver and to the executors")
                        .formatted(
                            name,
                            operators.keySet().stream()
                                .filter(own -> !own.contains("."))
                                .toList())));
  }

  /** The plugins' types of device, by name. */
  public Map<String, DeviceProvider> devices() {
    return Collections.unmodifiableMap(devices);
  }

  /** The plugin class and jar that a kernel came from. */
  public String source(KernelSpec<?> kernel) {
    return Objects.requireNonNull(sources.get("kernel " + kernel));
  }

  /** The plugin class and jar that an operator came from. */
  public String source(Operator operator) {
    return Objects.requireNonNull(sources.get("operator " + operator.name()));
  }

  private void add(
      String source,
      List<? extends Operator> newOperators,
      List<? extends KernelSpec<?>> newKernels,
      List<? extends DeviceProvider> newDevices) {
    for (Operator operator : newOperators) {
      claim("operator " + operator.name(), source);
      operators.put(operator.name(), operator);
    }
    for (KernelSpec<?> kernel : newKernels) {
      claim("kernel " + kernel, source);
      kernels.add(kernel);
    }
    for (DeviceProvider device : newDevices) {
      claim("device type " + device.type().name(), source);
      devices.put(device.type().name(), device);
    }
  }

  private void claim(String name, String source) {
    String earlier = sources.putIfAbsent(name, source);
    if (earlier != null) {
      throw new KernelException(
          ErrorCode.INVALID_PLUGIN, "the %s is already registered by %s".formatted(name, earlier));
    }
  }

  private void checkReferences(KernelSpec<?> kernel) {
    Set<String> ports = new TreeSet<>(kernel.ports().keySet());
    ports.remove(KernelSpec.ANY);
    Operator operator = operators.get(kernel.operator());
    if (operator != null) {
      Stream.concat(operator.schema().inputs().stream(), operator.schema().outputs().stream())
          .forEach(parameter -> ports.remove(parameter.name()));
    }
    String missing = "";
    if (operator == null && !kernel.operator().equals(KernelSpec.ANY)) {
      missing = "operator " + kernel.operator();
    } else if (!isKnown(kernel.device())) {
      missing =
          "device type %s with factories of %s"
              .formatted(kernel.device().name(), kernel.device().factoryType());
    } else if (!ports.isEmpty()) {
      missing = "input or output " + String.join(" or ", ports);
    }
    if (!missing.isEmpty()) {
      throw new KernelException(
          ErrorCode.INVALID_PLUGIN,
          "%s: there is no %s for the kernel %s".formatted(source(kernel), missing, kernel));
    }
  }

  private boolean isKnown(DeviceType<?> type) {
    return Stream.concat(
            Stream.of(CpuKernels.CPU, CudaKernels.CUDA),
            devices.values().stream().map(DeviceProvider::type))
        .anyMatch(type::equals);
  }

  private static String sourceOf(Class<?> plugin) {
    CodeSource code = plugin.getProtectionDomain().getCodeSource();
    return plugin.getName() + (code == null ? "" : " in " + code.getLocation());
  }
}
