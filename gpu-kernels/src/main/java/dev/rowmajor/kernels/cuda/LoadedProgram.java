package dev.rowmajor.kernels.cuda;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.runtime.Plan;
import java.util.ArrayList;
import java.util.List;

/** A plan's kernels and weights on one GPU. It is made, used and closed under that GPU's lock. */
final class LoadedProgram implements Resource {
  /** A kernel, with the addresses of those of its operands that are constants. */
  private record Step(CudaKernel kernel, Plan.Step<?> planned, List<Long> constants) {}

  private final Gpu gpu;
  private final Plan<CudaKernel.Factory> plan;
  private final long budgetBytes;
  private final List<Step> steps = new ArrayList<>();
  private final Cleanup cleanup = new Cleanup();

  /** The most rows that go through at once. It halves whenever there is no room for them. */
  private int passRows = Integer.MAX_VALUE;

  LoadedProgram(Gpu gpu, Plan<CudaKernel.Factory> plan, Narrowing narrowing, long budgetBytes) {
    this.gpu = gpu;
    this.plan = plan;
    this.budgetBytes = budgetBytes;
    for (Plan.Step<CudaKernel.Factory> step : plan.steps()) {
      Job job = narrowing.job(step.request());
      List<Long> constants = new ArrayList<>();
      for (Value operand : step.request().operands()) {
        Storage storage = job.arrays().get(constants.size());
        constants.add(
            operand instanceof Constant constant
                ? cleanup
                    .make(() -> gpu.weights(constant.tensor(), storage, budgetBytes))
                    .value()
                    .address()
                : 0L);
      }
      CudaSetup setup = new CudaSetup(gpu, job, cleanup);
      cleanup.unlessFailing(
          () ->
              blame(
                  step,
                  () ->
                      steps.add(
                          new Step(
                              step.kernel().factory().create(step.request(), setup),
                              step,
                              constants))));
    }
  }

  /** Queues the upload, the kernels and the download of a batch's first rows. */
  Flight start(HostSlots host, int rowCount) {
    Flight flight = new Flight(gpu, plan);
    Cleanup onFailure = new Cleanup();
    onFailure.add(flight::close);
    onFailure.unlessFailing(
        () -> {
          for (int first = 0; first < rowCount; ) {
            first += queueWhatFits(flight, host, first, rowCount - first);
          }
        });
    return flight;
  }

  private int queueWhatFits(Flight flight, HostSlots host, int first, int rowsLeft) {
    while (true) {
      int rows = Math.min(passRows, rowsLeft);
      try {
        queue(flight, host, first, rows);
        return rows;
      } catch (KernelException failure) {
        if (failure.code() != ErrorCode.OUT_OF_DEVICE_MEMORY || rows == 1) {
          throw failure;
        }
        passRows = (rows + 1) / 2;
      }
    }
  }

  private void queue(Flight flight, HostSlots host, int first, int rows) {
    List<Plan.Slot> slots = plan.slots();
    long[] offsets = new long[slots.size() + 1];
    for (int slot = 0; slot < slots.size(); slot++) {
      offsets[slot + 1] = offsets[slot] + DeviceMemory.align(slots.get(slot).bytesPerRow() * rows);
    }
    Lane lane = gpu.memory().lane(offsets[slots.size()], budgetBytes);
    Stream stream = lane.stream();
    flight.queue(
        stream,
        () -> {
          for (int index = 0; index < host.inputs().size(); index++) {
            HostSlots.Column input = host.inputs().get(index);
            long bytes = input.rowType().bytes();
            long address = lane.address() + offsets[plan.inputs().get(index)];
            stream.upload(input.buffer(), first * bytes, address, rows * bytes);
          }
        },
        index -> {
          Step step = steps.get(index);
          CudaContext context =
              new CudaContext(step.planned, lane, addresses(step, lane, offsets), rows);
          blame(step.planned, () -> step.kernel.launch(context));
        },
        () -> {
          for (int index = 0; index < host.outputs().size(); index++) {
            HostSlots.Column output = host.outputs().get(index);
            long bytes = output.rowType().bytes();
            long address = lane.address() + offsets[plan.outputs().get(index)];
            stream.download(address, output.buffer(), first * bytes, rows * bytes);
          }
        });
  }

  private void blame(Plan.Step<?> step, Runnable work) {
    try {
      work.run();
    } catch (RuntimeException | LinkageError | AssertionError failure) {
      throw step.failure(gpu, failure);
    }
  }

  private static long[] addresses(Step step, Lane lane, long[] offsets) {
    long[] addresses = new long[step.planned.slots().size()];
    for (int index = 0; index < addresses.length; index++) {
      int slot = step.planned.slots().get(index);
      addresses[index] =
          slot == Plan.CONSTANT ? step.constants.get(index) : lane.address() + offsets[slot];
    }
    return addresses;
  }

  @Override
  public void close() {
    cleanup.close();
  }
}
