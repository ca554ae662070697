package dev.rowmajor.kernels.cuda;

import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.runtime.Batch;
import dev.rowmajor.kernels.runtime.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;

/** A batch's trip through a GPU, from the moment it is queued until somebody has waited for it. */
final class Flight implements Resource {
  /** The marks around the upload, the kernels and the download of some of the batch's rows. */
  private record Pass(
      Event started, Event uploaded, List<Event> steps, Event computed, Event downloaded) {}

  private final Gpu gpu;
  private final Plan<?> plan;
  private final Cleanup events = new Cleanup();
  private final List<Pass> passes = new ArrayList<>();

  Flight(Gpu gpu, Plan<?> plan) {
    this.plan = plan;
    this.gpu = gpu;
  }

  Gpu gpu() {
    return gpu;
  }

  /** Queues one pass. If that fails, nothing of it is left running. */
  void queue(Stream stream, Runnable upload, IntConsumer launchStep, Runnable download) {
    Cleanup onFailure = new Cleanup();
    onFailure.add(stream::synchronize);
    onFailure.unlessFailing(
        () -> {
          Event started = mark(stream, () -> {});
          Event uploaded = mark(stream, upload);
          List<Event> steps = new ArrayList<>();
          for (int step = 0; step < plan.steps().size(); step++) {
            launchStep.accept(step);
            if (plan.profiled()) {
              steps.add(mark(stream, () -> {}));
            }
          }
          passes.add(
              new Pass(started, uploaded, steps, mark(stream, () -> {}), mark(stream, download)));
        });
  }

  private Event mark(Stream stream, Runnable stage) {
    stage.run();
    Event event = new Event();
    events.add(event::close);
    event.record(stream);
    return event;
  }

  /** Waits for every pass, and ends the flight whether they succeeded or not. */
  Batch.Report await() {
    try {
      return gpu.context().call(this::land);
    } catch (KernelException failure) {
      // The driver tells of a kernel's fault only now, and not whose it was.
      throw failure.in(
          "one of %s failed on %s"
              .formatted(plan.steps().stream().map(Plan.Step::request).toList(), gpu));
    }
  }

  private Batch.Report land() {
    try (events) {
      long copyNanos = 0;
      long computeNanos = 0;
      long[] stepNanos = new long[plan.steps().size()];
      for (Pass pass : passes) {
        pass.downloaded.await();
        copyNanos += pass.uploaded.nanosSince(pass.started);
        computeNanos += pass.computed.nanosSince(pass.uploaded);
        copyNanos += pass.downloaded.nanosSince(pass.computed);
        for (int step = 0; step < pass.steps.size(); step++) {
          stepNanos[step] +=
              pass.steps.get(step).nanosSince(step == 0 ? pass.uploaded : pass.steps.get(step - 1));
        }
      }
      return new Batch.Report(
          gpu.toString(), /* onGpu= */ true, copyNanos, computeNanos, plan.profile(stepNanos));
    }
  }

  /** Ends a flight whose results nobody wants, once the GPU is done with its host memory. */
  @Override
  public void close() {
    gpu.context().release(this::await);
  }
}
