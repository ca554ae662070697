package dev.rowmajor.spark.executor;

import dev.rowmajor.kernels.DeviceChoice;
import dev.rowmajor.kernels.Dispatcher;
import dev.rowmajor.kernels.RunOptions;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.registry.Wishes;
import dev.rowmajor.kernels.runtime.GpuOptions;
import dev.rowmajor.kernels.runtime.GpuOptions.Access;
import dev.rowmajor.kernels.runtime.Precision;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.resource.ResourceInformation;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;

/** Where a query's batches run: its settings, together with the GPUs that Spark gave a task. */
public record Placement(
    DeviceChoice device,
    Precision precision,
    double memoryFraction,
    Wishes wishes,
    boolean profiled)
    implements Serializable {
  private static final String TASK_GPUS = "spark.task.resource.gpu.amount";

  private static final Set<SparkContext> WATCHED =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  public static Placement fromSettings() {
    return new Placement(
        Settings.DEVICE.get(),
        Settings.PRECISION.get(),
        Settings.GPU_MEMORY_FRACTION.get(),
        Settings.wishes(),
        Settings.PROFILE.get());
  }

  /** For a call outside any batch, where a trip to a GPU would cost more than it could save. */
  public static Placement forSingleRows() {
    return new Placement(
        DeviceChoice.CPU,
        Settings.PRECISION.get(),
        GpuOptions.DEFAULT_MEMORY_FRACTION,
        Settings.wishes().withMaxRows(1),
        false);
  }

  /** Whether heavy work will probably run on GPUs, as far as the driver can tell. */
  public boolean expectsGpus(SparkContext context) {
    return device.equals(DeviceChoice.GPU)
        || (device.equals(DeviceChoice.AUTO)
            && (context.isLocal() ? Dispatcher.hasGpu() : context.conf().contains(TASK_GPUS)));
  }

  /** Whether a row is sure to get the same bits again. A GPU's depend on its batch. */
  public boolean isBitStable(SparkContext context) {
    return device.equals(DeviceChoice.CPU)
        || (device.equals(DeviceChoice.AUTO) && !expectsGpus(context));
  }

  /** In local mode the JVM outlives the context, so what GPUs keep for reuse must go with it. */
  public static void releaseGpusOnStop(SparkContext context) {
    if (context.isLocal() && WATCHED.add(context)) {
      context.addSparkListener(new Releaser());
    }
  }

  /** The options for the current task. */
  public RunOptions options() {
    Access access = device.equals(DeviceChoice.CPU) ? new Access.Visible() : access();
    return new RunOptions(
        device, new GpuOptions(access, precision, memoryFraction), wishes, profiled);
  }

  /** The devices that the current task has. */
  public List<Dispatcher.DeviceInfo> devices() {
    return Dispatcher.shared().devices(access());
  }

  private Access access() {
    ResourceInformation assigned = TaskContext.get().resourcesJMap().get("gpu");
    if (assigned != null && assigned.addresses().length > 0) {
      return new Access.Assigned(List.of(assigned.addresses()));
    }
    return device.equals(DeviceChoice.GPU) || runsInDriver()
        ? new Access.Visible()
        : new Access.Denied(
            "Spark assigned this task none, and those on this machine may be someone else's. To ask"
                + " for some, set spark.executor.resource.gpu.amount and "
                + TASK_GPUS);
  }

  /**
   * Ends an executor whose GPUs are all lost to a query that demands one. Only a new process can
   * use them again, and retries would otherwise fail here at once. Spark replaces an executor whose
   * task throws a {@link VirtualMachineError}; in local mode that would be the driver, which must
   * live.
   */
  public static void escalate(KernelException failure) {
    if (failure.code() == ErrorCode.DEVICE_LOST && !runsInDriver()) {
      throw new InternalError("This executor must be replaced: " + failure.getMessage(), failure);
    }
  }

  private static boolean runsInDriver() {
    return SparkEnv.get().executorId().equals(SparkContext$.MODULE$.DRIVER_IDENTIFIER());
  }

  private static final class Releaser extends SparkListener {
    @Override
    public void onApplicationEnd(SparkListenerApplicationEnd end) {
      Dispatcher.releaseIdle();
    }
  }
}
