package dev.rowmajor.examples.plugin;

import static dev.rowmajor.kernels.tensor.ElementType.FLOAT64;

import dev.rowmajor.kernels.cpu.CpuContext;
import dev.rowmajor.kernels.cpu.CpuKernels;
import dev.rowmajor.kernels.cuda.CudaFunction;
import dev.rowmajor.kernels.cuda.CudaKernel;
import dev.rowmajor.kernels.cuda.CudaKernels;
import dev.rowmajor.kernels.cuda.CudaSetup;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.op.Arguments;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Schema;
import dev.rowmajor.kernels.registry.KernelSpec;
import dev.rowmajor.kernels.registry.Port;
import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.tensor.Shape;
import java.nio.DoubleBuffer;
import java.util.List;

/**
 * The exponentially weighted moving average of a series: {@code y[0] = x[0]}, and then {@code y[t]
 * = y[t-1] + alpha * (x[t] - y[t-1])}. Index notation has no recurrences, so it needs kernels.
 */
final class Ewma {
  private static final Schema SCHEMA =
      Schema.named("ewma")
          .type("T: float")
          .inputs("x: T")
          .outputs("y: T")
          .attribute("alpha: float")
          .build();

  static final Operator OPERATOR = Operator.of(SCHEMA, Ewma::shapes);

  /** Both kernels take only float64. The registry casts float32 series on the way in and out. */
  static final KernelSpec<?> ON_CPU =
      KernelSpec.of("ewma", CpuKernels.CPU, "signal")
          .port(KernelSpec.ANY, Port.of(FLOAT64))
          .build(request -> Ewma::runOnCpu);

  static final KernelSpec<?> ON_CUDA =
      KernelSpec.of("ewma", CudaKernels.CUDA, "signal")
          .port(KernelSpec.ANY, Port.of(FLOAT64))
          .build(Ewma::loadOnGpu);

  private static final int BLOCK_THREADS = 128;
  private static final String CUDA_SOURCE =
      """
      extern "C" __global__ void ewma(
          const double* x, int stride, double* y, int rows, int length, double alpha) {
        long long row = blockIdx.x * blockDim.x + threadIdx.x;
        double average = 0;
        for (int t = 0; row < rows && t < length; t++) {
          double value = x[row * stride + t];
          average = t == 0 ? value : average + alpha * (value - average);
          y[row * length + t] = average;
        }
      }
      """;

  private Ewma() {}

  /** Checks what the schema cannot. It first runs on the driver, so mistakes fail in analysis. */
  private static List<Shape> shapes(Arguments arguments) {
    double alpha = arguments.attributes().number("alpha");
    if (!(alpha > 0 && alpha <= 1)) {
      throw SCHEMA.error(
          ErrorCode.INVALID_ARGUMENT, "alpha must be above 0 and at most 1, but is " + alpha);
    }
    if (arguments.shape(0).rank() != 1) {
      throw SCHEMA.error(
          ErrorCode.SHAPE_MISMATCH, "x must be a vector, but is " + arguments.shape(0));
    }
    return List.of(arguments.shape(0));
  }

  private static void runOnCpu(CpuContext context) {
    DoubleBuffer x = context.input(0).doubles();
    DoubleBuffer y = context.output(0).doubles();
    int stride = context.rowStride(0);
    int length = context.inputType(0).shape().size();
    double alpha = context.attributes().number("alpha");
    for (int row = 0; row < context.rows(); row++) {
      double average = 0;
      for (int t = 0; t < length; t++) {
        double value = x.get(row * stride + t);
        average = t == 0 ? value : average + alpha * (value - average);
        y.put(row * length + t, average);
      }
    }
  }

  /** One thread takes each row. */
  private static CudaKernel loadOnGpu(Request request, CudaSetup setup) {
    CudaFunction ewma = setup.compile(CUDA_SOURCE, "ewma");
    return context ->
        context.launch(
            ewma,
            (context.rows() + BLOCK_THREADS - 1) / BLOCK_THREADS,
            BLOCK_THREADS,
            context.input(0),
            context.rowStride(0),
            context.output(0),
            context.rows(),
            context.inputType(0).shape().size(),
            context.attributes().number("alpha"));
  }
}
