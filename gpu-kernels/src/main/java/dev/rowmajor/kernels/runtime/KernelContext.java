package dev.rowmajor.kernels.runtime;

import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.Optional;

/**
 * What a kernel gets for one run. In each tensor's memory the rows lie end to end, and a constant
 * has its values only once. Outputs and scratch memory start with arbitrary values.
 *
 * @param <M> how the device refers to memory
 */
public abstract class KernelContext<M> {
  private final Request request;
  private final int inputCount;
  private final int outputCount;
  private final Optional<TensorType> scratchType;

  protected KernelContext(Plan.Step<?> step) {
    request = step.request();
    inputCount = request.operands().size();
    outputCount = request.result().results().size();
    scratchType = step.kernel().scratch().apply(request);
  }

  /** The rows to compute: at least one, and often only a part of a batch. */
  public abstract int rows();

  /** The memory in one of the step's {@link Plan.Step#slots}, for this many values. */
  protected abstract M memory(int slot, int valueCount, boolean writable);

  public final Request request() {
    return request;
  }

  public final Attributes attributes() {
    return request.head().attributes();
  }

  public final int inputCount() {
    return inputCount;
  }

  /** The type of one row's input. */
  public final TensorType inputType(int index) {
    return request.operands().get(index).type();
  }

  /** The type of one row's output. */
  public final TensorType outputType(int index) {
    return request.result().results().get(index).type();
  }

  /** The values from one row of an input to the next, which is 0 for a constant. */
  public final int rowStride(int input) {
    return request.rowStride(input);
  }

  /** An input, which must not be written. */
  public final M input(int index) {
    int count = (rows() - 1) * rowStride(index) + inputType(index).shape().size();
    return memory(index, count, /* writable= */ false);
  }

  public final M output(int index) {
    return memory(inputCount + index, rows() * outputType(index).shape().size(), true);
  }

  /** The working memory that the kernel's spec asked for. */
  public final M scratch() {
    TensorType type =
        scratchType.orElseThrow(() -> new IllegalStateException("the spec asks for no scratch"));
    return memory(inputCount + outputCount, rows() * type.shape().size(), true);
  }
}
