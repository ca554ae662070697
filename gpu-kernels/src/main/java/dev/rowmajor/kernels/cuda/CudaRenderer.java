package dev.rowmajor.kernels.cuda;

import dev.rowmajor.kernels.loop.Axis;
import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Listing;
import dev.rowmajor.kernels.loop.LoopNest;
import dev.rowmajor.kernels.loop.Mapping;
import dev.rowmajor.kernels.loop.Rendered;
import dev.rowmajor.kernels.loop.ScalarPrinter;
import dev.rowmajor.kernels.tensor.ElementType;
import java.util.List;

/** Prints a job's loop nest as a CUDA kernel, laid out as its {@link Schedule} says. */
final class CudaRenderer {
  static final String ENTRY = "rowmajor_kernel";

  final Schedule schedule;
  private final Listing listing = new Listing(1);
  private final LoopNest nest;
  private final List<Storage> arrays;
  private final CudaDialect dialect;
  private final boolean hasGivenBlock;

  CudaRenderer(Job job) {
    this.nest = job.request().loopNest();
    this.schedule = Schedule.of(nest, job.request().mapping());
    this.arrays = job.arrays();
    this.dialect = new CudaDialect(arrays);
    this.hasGivenBlock = job.request().mapping().block() != Mapping.AUTO;
  }

  /** The kernel's parameters are the arrays, the points to compute, and the sizes. */
  Rendered render() {
    if (!schedule.cooperative()) {
      String span = "blockDim.x * " + schedule.valuesPerThread();
      listing.block(
          "for (unsigned first = blockIdx.x * %1$s + threadIdx.x; first < points; first += gridDim.x * %1$s)"
              .formatted(span),
          this::valuesPerThread);
    } else {
      listing.block(
          "for (unsigned point = blockIdx.x; point < points; point += gridDim.x)",
          this::blockPerPoint);
    }
    StringBuilder source = new StringBuilder();
    arrays.stream().map(Storage::conversions).distinct().forEach(source::append);
    // Unless it is told of a large block, the compiler may give a thread too many registers for it.
    String bounds = hasGivenBlock ? "__launch_bounds__(" + schedule.blockThreads() + ") " : "";
    source.append("extern \"C\" __global__ void " + bounds + ENTRY + "(\n");
    for (int index = 0; index < arrays.size(); index++) {
      source.append(index == arrays.size() - 1 ? "    " : "    const ");
      source.append(arrays.get(index).cudaType() + "* a" + index + ",\n");
    }
    source.append("    unsigned points" + listing.forEachSize(", unsigned s#") + ") {\n");
    return new Rendered(source + listing.text() + "}\n", listing.sizes());
  }

  private void valuesPerThread() {
    String type = dialect.type(nest.body().type().wider(ElementType.INT32));
    listing.line(type + " results[" + schedule.valuesPerThread() + "];");
    // All loads come before any store, and past the end a thread repeats the last point, so that
    // nothing keeps the loads from being in flight together. The result may be an operand too.
    unrolled(
        () -> {
          listing.line("point = point < points ? point : points - 1;");
          locate("point", nest.axes());
          listing.line(
              "results[n] = " + new ScalarPrinter(listing, dialect).stored(nest.body()) + ";");
        });
    unrolled(() -> listing.line("if (point < points) " + dialect.store("point", "results[n]")));
  }

  private void unrolled(Runnable body) {
    listing.line("#pragma unroll");
    listing.block(
        "for (unsigned n = 0; n < " + schedule.valuesPerThread() + "; n++)",
        () -> {
          listing.line("unsigned point = first + n * blockDim.x;");
          body.run();
        });
  }

  private void blockPerPoint() {
    locate("point", nest.outer());
    ScalarPrinter scalars = new ScalarPrinter(listing, dialect);
    for (Expr.Reduce reduce : nest.reductions()) {
      scalars.hoist(reduce.body(), reduce.axes());
      String total = scalars.accumulator(reduce);
      overThreads(
          reduce.axes(),
          () -> scalars.accumulate(reduce, total, scalars.nested().value(reduce.body())));
      combineThreads(reduce, total, scalars);
      scalars.bind(reduce, total);
    }
    nest.inner()
        .ifPresentOrElse(
            inner -> {
              scalars.hoist(nest.body(), List.of(inner));
              overThreads(List.of(inner), () -> store(scalars));
            },
            () -> listing.block("if (threadIdx.x == 0)", () -> store(scalars)));
  }

  /** Leaves the block's total, with the same bits, in every thread. */
  private void combineThreads(Expr.Reduce reduce, String total, ScalarPrinter scalars) {
    String type = dialect.type(reduce.type());
    listing.block(
        "for (int distance = 16; distance > 0; distance /= 2)",
        () ->
            scalars.accumulate(
                reduce,
                total,
                listing.declare(type, "__shfl_xor_sync(0xffffffffu, " + total + ", distance)")));
    listing.block(
        "if (blockDim.x > 32)",
        () -> {
          listing.line("__shared__ " + type + " warps[32];");
          listing.line("if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = " + total + ";");
          listing.line("__syncthreads();");
          listing.line(total + " = warps[0];");
          listing.block(
              "for (unsigned warp = 1; warp < blockDim.x / 32; warp++)",
              () -> scalars.accumulate(reduce, total, "warps[warp]"));
          listing.line("__syncthreads();");
        });
  }

  /** Splits {@code point} into a position on each axis. */
  private void locate(String point, List<Axis> axes) {
    String rest = point;
    for (int index = axes.size() - 1; index > 0; index--) {
      String extent = listing.size(axes.get(index).extent());
      listing.line(
          "unsigned " + listing.index(axes.get(index)) + " = " + rest + " % " + extent + ";");
      rest = listing.declare("unsigned", rest + " / " + extent);
    }
    listing.line("unsigned " + listing.index(axes.get(0)) + " = " + rest + ";");
  }

  private void overThreads(List<Axis> axes, Runnable body) {
    listing.block(
        "for (unsigned term = threadIdx.x; term < %s; term += blockDim.x)"
            .formatted(listing.size((int) Axis.volume(axes))),
        () -> {
          locate("term", axes);
          body.run();
        });
  }

  private void store(ScalarPrinter outer) {
    ScalarPrinter scalars = outer.nested();
    String value = scalars.stored(nest.body());
    listing.line(dialect.store(scalars.address(nest.output(arrays.size() - 1)), value));
  }
}
