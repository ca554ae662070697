package dev.rowmajor.kernels.registry;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** Declares a {@link KernelSpec}. Left as it is, the kernel takes every call of its operator. */
public final class KernelBuilder<F> {
  /** Above that of every built-in kernel. */
  public static final int DEFAULT_PRIORITY = 100;

  private final String operator;
  private final DeviceType<F> device;
  private final String engine;
  private final Map<String, Port> ports = new HashMap<>();
  private final Map<String, Object> attributes = new HashMap<>();
  private final List<Function<Request, Optional<String>>> objections = new ArrayList<>();
  private Function<Request, Optional<TensorType>> scratch = request -> Optional.empty();
  private int priority = DEFAULT_PRIORITY;
  private int maxRows = Integer.MAX_VALUE;
  private boolean fuses;

  KernelBuilder(String operator, DeviceType<F> device, String engine) {
    if (!engine.matches("[a-z0-9_-]+")) {
      throw new KernelException(
          ErrorCode.INVALID_PLUGIN,
          "an engine's name has only lower-case letters, digits, '-' and '_', unlike '%s'"
              .formatted(engine));
    }
    this.operator = operator;
    this.device = device;
    this.engine = engine;
  }

  /** Of kernels that match a request equally well, the one with the highest priority runs. */
  public KernelBuilder<F> priority(int value) {
    priority = value;
    return this;
  }

  /** Restricts the input or output of this name, or with {@link KernelSpec#ANY} all the others. */
  public KernelBuilder<F> port(String name, Port accepted) {
    ports.put(name, accepted);
    return this;
  }

  /** Specialises it to one value of an operator's attribute, or declares one of its own. */
  public KernelBuilder<F> attribute(String name, Object value) {
    attributes.put(name, value);
    return this;
  }

  /** Specialises it to programs whose batches have no more rows than this. */
  public KernelBuilder<F> maxRows(int rows) {
    maxRows = rows;
    return this;
  }

  /**
   * Lets it decline with a reason. It is asked only about requests that pass all else declared so
   * far, and sees them before any adaptation.
   */
  public KernelBuilder<F> declines(Function<Request, Optional<String>> objection) {
    objections.add(objection);
    return this;
  }

  /** Declines unless a condition holds, whose description reads well after "needs". */
  public KernelBuilder<F> requires(String description, Predicate<Request> test) {
    return declines(
        request -> test.test(request) ? Optional.empty() : Optional.of("needs " + description));
  }

  /** Asks for working memory: one tensor of this type for each row. */
  public KernelBuilder<F> scratch(Function<Request, TensorType> perRow) {
    scratch = perRow.andThen(Optional::of);
    return this;
  }

  /** For a back end's own kernels, which compute the calls fused around a request's head too. */
  public KernelBuilder<F> fusing() {
    fuses = true;
    return this;
  }

  public KernelSpec<F> build(F factory) {
    return new KernelSpec<>(
        operator,
        device,
        engine,
        priority,
        ports,
        attributes,
        maxRows,
        objections,
        scratch,
        fuses,
        factory);
  }
}
