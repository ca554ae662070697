package dev.rowmajor.kernels.registry;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.op.DefinedOperator;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * One way to run an operator on a kind of device, and what it accepts.
 *
 * @param operator an operator's name, or {@link #ANY} for each one that has a definition
 * @param ports what it accepts for the inputs and outputs of these names, or with {@link #ANY} for
 *     all others
 * @param attributes what it is specialised to. A call's attribute of the same name must match.
 * @param objections each gives a reason to decline a request, if it has one
 * @param scratch the working memory that it needs for each row
 * @param fuses whether it computes a whole {@link Request}, and not only its head
 */
public record KernelSpec<F>(
    String operator,
    DeviceType<F> device,
    String engine,
    int priority,
    Map<String, Port> ports,
    Map<String, Object> attributes,
    int maxRows,
    List<Function<Request, Optional<String>>> objections,
    Function<Request, Optional<TensorType>> scratch,
    boolean fuses,
    F factory) {
  public static final String ANY = "*";

  /** The attribute under which every kernel declares its engine. */
  public static final String ENGINE = "engine";

  public KernelSpec {
    ports = Collections.unmodifiableMap(new TreeMap<>(ports));
    attributes = Collections.unmodifiableMap(new TreeMap<>(attributes));
    objections = List.copyOf(objections);
  }

  /** Starts to declare a kernel. */
  public static <F> KernelBuilder<F> of(String operator, DeviceType<F> device, String engine) {
    return new KernelBuilder<>(operator, device, engine);
  }

  public boolean isFor(Operator candidate) {
    return operator.equals(ANY)
        ? candidate instanceof DefinedOperator
        : operator.equals(candidate.name());
  }

  /** What it declares, such as {@code x: float32, row-major; batch size at most 1}. */
  public String accepts() {
    List<String> parts = new ArrayList<>();
    ports.forEach((name, port) -> parts.add(name + ": " + port));
    attributes.forEach((name, value) -> parts.add(name + " = " + value));
    if (maxRows < Integer.MAX_VALUE) {
      parts.add("batch size at most " + maxRows);
    }
    return parts.isEmpty() ? ANY : String.join("; ", parts);
  }

  /** Why no adaptation could make this kernel take a request, if none could. */
  public Optional<String> objection(Request request) {
    return Stream.<Supplier<Optional<String>>>of(
            () -> attributeObjection(request),
            () -> sizeObjection(request),
            () -> Adaptation.objection(this, request),
            () -> ownObjection(request))
        .map(Supplier::get)
        .filter(Optional::isPresent)
        .findFirst()
        .flatMap(reason -> reason);
  }

  private Optional<String> attributeObjection(Request request) {
    for (Map.Entry<String, Object> given : request.head().attributes().values().entrySet()) {
      if (attributes.containsKey(given.getKey()) && !declares(given.getKey(), given.getValue())) {
        return Optional.of(
            "needs %s = %s".formatted(given.getKey(), attributes.get(given.getKey())));
      }
    }
    return request.wishes().mandatory().entrySet().stream()
        .filter(wish -> !declares(wish.getKey(), wish.getValue()))
        .map(wish -> "lacks the mandatory %s = %s".formatted(wish.getKey(), wish.getValue()))
        .findFirst();
  }

  private Optional<String> sizeObjection(Request request) {
    if (request.wishes().maxRows() > maxRows) {
      return Optional.of("needs a batch size of at most " + maxRows);
    }
    for (Terminal terminal : Terminal.of(this, request.head())) {
      Shape shape = terminal.value().type().shape();
      for (Port.Length length : terminal.port().lengths()) {
        if (!length.holds(shape)) {
          return Optional.of("needs %s with %s, not %s".formatted(terminal.name(), length, shape));
        }
      }
    }
    return Optional.empty();
  }

  private Optional<String> ownObjection(Request request) {
    try {
      return objections.stream()
          .map(objection -> objection.apply(request))
          .filter(Optional::isPresent)
          .findFirst()
          .flatMap(reason -> reason);
    } catch (KernelException known) {
      throw known;
    } catch (RuntimeException | LinkageError | AssertionError failure) {
      throw new KernelException(
          ErrorCode.KERNEL_FAILED,
          "the kernel %s failed when it was offered %s: %s".formatted(this, request, failure),
          failure);
    }
  }

  boolean declares(String attribute, Object value) {
    Object own = attributes.getOrDefault(attribute, attribute.equals(ENGINE) ? engine : null);
    return value.equals(own)
        || (own instanceof Number left
            && value instanceof Number right
            && left.doubleValue() == right.doubleValue());
  }

  int specificity() {
    return ports.values().stream().mapToInt(Port::specificity).sum()
        + attributes.size()
        + (operator.equals(ANY) ? 0 : 1)
        + (maxRows < Integer.MAX_VALUE ? 1 : 0);
  }

  /** A name that no other kernel may have. */
  @Override
  public String toString() {
    return operator + "/" + device.name() + "/" + label();
  }

  /** The engine, with what tells this kernel from the engine's others. */
  String label() {
    return engine + (accepts().equals(ANY) ? "" : " (" + accepts() + ")");
  }
}
