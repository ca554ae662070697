package dev.rowmajor.spark.executor;

import dev.rowmajor.kernels.Catalog;
import dev.rowmajor.kernels.DeviceChoice;
import dev.rowmajor.kernels.Dispatcher;
import dev.rowmajor.kernels.registry.KernelSpec;
import dev.rowmajor.kernels.registry.Wishes;
import dev.rowmajor.kernels.runtime.GpuOptions;
import dev.rowmajor.kernels.runtime.Precision;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Every setting. docs/settings.md is generated from these declarations. */
public final class Settings {
  /** What becomes of a row that cannot be scored. */
  public enum BadRows {
    FAIL,
    NULL
  }

  public static final Setting<DeviceChoice> DEVICE =
      new Setting<>(
          "spark.rowmajor.device",
          DeviceChoice.AUTO.name(),
          "one of [auto, gpu, cpu] or a plugin's device type",
          Settings::device,
          "Where batches run. With `auto`, a task uses its [GPUs](gpu.md) where the trip pays and for"
              + " as long as they work, and otherwise the CPU. With `gpu`, a task that cannot use one"
              + " fails with the reason.");

  public static final Setting<Precision> PRECISION =
      Setting.oneOf(
          "spark.rowmajor.precision",
          List.of(Precision.values()),
          "The lowest [precision](gpu.md#precision) in which a GPU may multiply float32 matrices. Below `full`, a float64 call may also be [cast down](kernels.md#adaptation) for a kernel that takes only float32.");

  public static final Setting<Double> GPU_MEMORY_FRACTION =
      Setting.fraction(
          "spark.rowmajor.gpuMemoryFraction",
          GpuOptions.DEFAULT_MEMORY_FRACTION,
          "The share of each GPU's memory up to which an executor allocates. The default lets two"
              + " executors share a card.");

  public static final Setting<BadRows> BAD_ROWS =
      Setting.oneOf(
          "spark.rowmajor.badRows",
          List.of(BadRows.FAIL, BadRows.NULL),
          "What a row that cannot be scored does, such as one of the wrong length. It fails the"
              + " query, or it gives a null and counts in the `bad rows` metric.");

  public static final Setting<Boolean> BATCHING =
      Setting.oneOf(
          "spark.rowmajor.batching",
          List.of(true, false),
          "Whether calls move into `TensorBatch` operators. With `false`, they run a row at a time"
              + " on the CPU.");

  public static final Setting<Boolean> SPREAD =
      Setting.oneOf(
          "spark.rowmajor.spread",
          List.of(true, false),
          "Whether a shuffle may be added, so that a heavy model over few partitions uses the"
              + " whole cluster.");

  public static final Setting<Boolean> TENSOR_SCAN =
      Setting.oneOf(
          "spark.rowmajor.tensorScan",
          List.of(true, false),
          "Whether the Parquet columns that feed calls are [decoded straight from their pages](functions.md#the-tensor-scan).");

  public static final Setting<List<String>> PREFER_ENGINES =
      Setting.list(
          "spark.rowmajor.preferEngines",
          "[\\w-]+",
          "engines separated by commas",
          "Engines that win wherever they [match a call](kernels.md#how-a-kernel-is-chosen) as well as any other. An earlier one beats a later one.");

  public static final Setting<List<String>> PIN_ENGINES =
      Setting.list(
          "spark.rowmajor.pinEngines",
          "(\\w+ *= *)?[\\w-]+",
          "engines or operator=engine pairs separated by commas",
          "Engines that must run an operator, or every operator that they have a kernel for. A call that its pinned engine cannot take fails with the reason. The first entry that applies decides.");

  public static final Setting<Boolean> PROFILE =
      Setting.oneOf(
          "spark.rowmajor.profile",
          List.of(false, true),
          "Whether each kernel is timed, for `kernelTimes` in [the report](functions.md#metrics).");

  /** Before an operator's name, this is the key of the comprehension source that defines it. */
  public static final String OPERATOR_PREFIX = "spark.rowmajor.operator.";

  public static final List<Setting<?>> ALL =
      List.of(
          DEVICE,
          PRECISION,
          GPU_MEMORY_FRACTION,
          BAD_ROWS,
          BATCHING,
          SPREAD,
          TENSOR_SCAN,
          PREFER_ENGINES,
          PIN_ENGINES,
          PROFILE);

  private Settings() {}

  /** Refuses a mistyped setting on the driver, before it can fail a task. */
  public static void check() {
    ALL.forEach(Setting::get);
    Wishes wishes = wishes();
    if (!wishes.equals(Wishes.NONE)) {
      Catalog catalog = Dispatcher.shared().catalog();
      catalog.registry().checkEngines(wishes);
      wishes.pins().stream()
          .map(Wishes.Pin::operator)
          .filter(name -> !name.equals(KernelSpec.ANY))
          .forEach(catalog::operator);
    }
  }

  static Wishes wishes() {
    Wishes wishes = Wishes.NONE;
    List<String> preferred = PREFER_ENGINES.get().stream().distinct().toList();
    for (String engine : preferred) {
      wishes =
          wishes.preferring(
              KernelSpec.ENGINE, engine, preferred.size() - preferred.indexOf(engine));
    }
    for (String pin : PIN_ENGINES.get()) {
      int equals = pin.indexOf('=');
      wishes =
          wishes.pinning(
              equals < 0 ? KernelSpec.ANY : pin.substring(0, equals).strip(),
              pin.substring(equals + 1).strip());
    }
    return wishes;
  }

  private static Optional<DeviceChoice> device(String text) {
    return Stream.of(DeviceChoice.AUTO, DeviceChoice.GPU, DeviceChoice.CPU)
        .filter(choice -> choice.name().equalsIgnoreCase(text))
        .findFirst()
        .or(
            () ->
                Optional.of(text)
                    .filter(Dispatcher.shared().catalog().devices()::containsKey)
                    .map(DeviceChoice::new));
  }
}
