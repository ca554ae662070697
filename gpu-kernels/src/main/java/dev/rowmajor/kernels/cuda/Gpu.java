package dev.rowmajor.kernels.cuda;

import dev.rowmajor.kernels.tensor.Tensor;
import java.util.function.Supplier;

/**
 * One GPU, and what all tasks share on it. They take turns under one lock, which they hold to queue
 * work, and for rare, slower things: loading a program, probing an algorithm, replacing a lane. No
 * task holds it while it waits for its results or for input.
 */
final class Gpu {
  private static final int MAX_MODULES = 256;

  private final Card card;
  private final Context context;
  private final Toolkit toolkit;
  private final PinnedPool pinned;
  private final GpuMemory memory;
  private final LeaseCache<KernelModule.Source, KernelModule> modules =
      new LeaseCache<>(MAX_MODULES);
  private final LeaseCache<Card, BlasHandle> blasHandle = new LeaseCache<>(1);
  private final ReluProbe reluProbe = new ReluProbe(this);
  private volatile long lastTurnNanos = System.nanoTime();

  Gpu(Card card, Toolkit toolkit, PinnedPool pinned) {
    this.card = card;
    this.context = new Context(card);
    this.toolkit = toolkit;
    this.pinned = pinned;
    this.memory = new GpuMemory(card);
  }

  /** Runs {@code work} under the lock, with the context current. */
  synchronized <T> T exclusively(Supplier<T> work) {
    return context.call(work);
  }

  synchronized void release(Resource resource) {
    context.release(resource);
  }

  /** Frees all that no program is using. */
  void releaseIdle() {
    release(memory);
    release(modules::releaseIdle);
    release(blasHandle::releaseIdle);
  }

  Card card() {
    return card;
  }

  Context context() {
    return context;
  }

  Toolkit toolkit() {
    return toolkit;
  }

  boolean inService() {
    return context.fatalError().isEmpty();
  }

  /** When this GPU was last given a batch. */
  long lastTurnNanos() {
    return lastTurnNanos;
  }

  void takeTurn() {
    lastTurnNanos = System.nanoTime();
  }

  PinnedBuffer pinned(long bytes) {
    return pinned.take(bytes, context);
  }

  // The rest is for use under the lock.

  GpuMemory memory() {
    return memory;
  }

  ReluProbe reluProbe() {
    return reluProbe;
  }

  LeaseCache<KernelModule.Source, KernelModule>.Lease module(String source, String entry) {
    return modules.lease(
        new KernelModule.Source(source, entry),
        () -> new KernelModule(toolkit.nvrtc().compile(source, card.architecture()), entry));
  }

  LeaseCache<Card, BlasHandle>.Lease blasHandle() {
    return blasHandle.lease(card, () -> new BlasHandle(toolkit.blas().orElseThrow()));
  }

  /** A tensor's one copy on this GPU. */
  LeaseCache<GpuMemory.Key, DeviceMemory>.Lease weights(
      Tensor tensor, Storage storage, long budgetBytes) {
    return memory.weights(
        new GpuMemory.Key(tensor.digest(), storage),
        () -> WeightUpload.upload(this, tensor, storage, budgetBytes));
  }

  @Override
  public String toString() {
    return card.toString();
  }
}
