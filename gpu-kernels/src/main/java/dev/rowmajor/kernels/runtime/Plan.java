package dev.rowmajor.kernels.runtime;

import static java.util.stream.Collectors.joining;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.registry.KernelSpec;
import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.registry.Selection;
import dev.rowmajor.kernels.tensor.ElementType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The kernels that compute a graph on one kind of device, and the buffers between them.
 *
 * @param inputs the slot of each of the graph's inputs
 * @param outputs the slot of each of the graph's outputs
 * @param maxRows the largest batch that the kernels were chosen for
 * @param profiled whether each step is to be timed
 */
public record Plan<F>(
    Graph graph,
    List<Step<F>> steps,
    List<Slot> slots,
    List<Integer> inputs,
    List<Integer> outputs,
    int maxRows,
    boolean profiled) {
  /** Stands in a step's slots for an operand that is a constant. */
  public static final int CONSTANT = -1;

  /**
   * One kernel's turn.
   *
   * @param slots the slots of the request's operands, of its outputs, and of any scratch memory
   */
  public record Step<F>(Selection<F> selection, Request request, List<Integer> slots) {
    public KernelSpec<F> kernel() {
      return selection.kernel();
    }

    /** Such as {@code dense+relu: vector-product}. */
    public String name() {
      return request.name() + ": " + kernel().engine();
    }

    /** What the kernel threw, with the operator, its attributes, the shapes and the device. */
    public KernelException failure(Object device, Throwable cause) {
      String place = "%s failed in %s on %s".formatted(request, kernel().engine(), device);
      return cause instanceof KernelException known
          ? known.in(place)
          : new KernelException(ErrorCode.KERNEL_FAILED, place + ": " + cause, cause);
    }
  }

  /**
   * A buffer with room for {@code valuesPerRow} values a row.
   *
   * @param scratch whether it only holds intermediates, and so is shared by several steps
   */
  public record Slot(ElementType element, int valuesPerRow, boolean scratch) {
    /** The rows that it holds at once, in a batch that runs a tile at a time. */
    public int rows(int capacityRows, int tileRows) {
      return scratch ? tileRows : capacityRows;
    }

    public long bytesPerRow() {
      return (long) valuesPerRow * element.bytes();
    }
  }

  public List<String> kernelNames() {
    return steps.stream().map(Step::name).toList();
  }

  /** The time of each kernel by its name, given that of each step. Empty unless profiled. */
  public Map<String, Long> profile(long[] stepNanos) {
    Map<String, Long> times = new LinkedHashMap<>();
    for (int index = 0; profiled && index < steps.size(); index++) {
      times.merge(steps.get(index).name(), stepNanos[index], Long::sum);
    }
    return times;
  }

  /** The bytes that one row takes in all slots, and at least 1. */
  public long bytesPerRow() {
    return Math.max(1, slots.stream().mapToLong(Slot::bytesPerRow).sum());
  }

  /** Each step with its fused calls, its kernel and adaptation, and the kernels that lost. */
  public String explain() {
    List<String> lines = new ArrayList<>();
    int number = 0;
    for (Step<F> step : steps) {
      lines.add("%s. %s".formatted(++number, step.name()));
      for (Call call : step.request().calls()) {
        String results =
            call.results().stream().map(result -> result.type().toString()).collect(joining(", "));
        lines.add("   computes " + call + " -> " + results);
      }
      if (!step.selection().adaptation().isExact()) {
        lines.add("   adapted: " + step.selection().adaptation());
      }
      step.selection().losers().forEach(loser -> lines.add("   lost: " + loser));
    }
    return String.join("\n", lines);
  }
}
