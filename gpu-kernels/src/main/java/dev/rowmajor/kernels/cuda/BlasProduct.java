package dev.rowmajor.kernels.cuda;

import static dev.rowmajor.kernels.runtime.Gemm.BIAS;
import static dev.rowmajor.kernels.runtime.Gemm.LEFT;
import static dev.rowmajor.kernels.runtime.Gemm.RIGHT;

import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.op.ProductForm;
import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.runtime.Gemm;
import dev.rowmajor.kernels.tensor.ElementType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * {@code dense} and {@code matmul} through cuBLASLt. The bias is its epilogue, and so is a ReLU
 * where the algorithm keeps NaN. Its GELU is the tanh approximation, and is never used.
 */
final class BlasProduct implements Launcher {
  private final Job job;
  private final Gpu gpu;
  private final Gemm gemm;
  private final boolean hasRelu;
  private final LeaseCache<Card, BlasHandle>.Lease handle;
  private final Map<Job, GeneratedKernel> generated = new HashMap<>();

  /** The batch size that {@link #matmul} was chosen for, or found not to exist for. */
  private int plannedRows;

  private @Nullable LtMatmul matmul;

  BlasProduct(Job job, Gpu gpu) {
    this.job = job;
    this.gpu = gpu;
    this.gemm = Gemm.of(job.request());
    this.hasRelu = !job.request().epilogue().isEmpty();
    this.handle = gpu.blasHandle();
  }

  static boolean canFuse(Request request) {
    Gemm gemm = Gemm.of(request);
    return request.epilogue().isEmpty()
        || (request.epilogue().size() == 1
            && request.result().operator() == Operators.RELU
            && request.result().type().element() == ElementType.FLOAT32
            && gemm.stacked()
            && gemm.hasBias());
  }

  /** The products of a batch; with several matrices a row, those of one of the matrices. */
  static LtMatmul.Problem problem(Job job, int batchRows, boolean relu) {
    Request request = job.request();
    Gemm gemm = Gemm.of(request);
    ProductForm form = gemm.form();
    int rows = gemm.stacked() ? gemm.rows() * batchRows : gemm.rows();
    int withoutRelu = gemm.hasBias() ? CublasLt.EPILOGUE_BIAS : CublasLt.EPILOGUE_DEFAULT;
    List<Storage> arrays = job.arrays();
    return new LtMatmul.Problem(
        job.tf32() && arrays.get(LEFT) == Storage.FLOAT32,
        matrix(
            gemm,
            arrays.get(LEFT),
            rows,
            gemm.depth(),
            form.transposeLeft(),
            request.rowStride(LEFT)),
        matrix(
            gemm,
            arrays.get(RIGHT),
            gemm.depth(),
            gemm.columns(),
            form.transposeRight(),
            request.rowStride(RIGHT)),
        matrix(
            gemm,
            job.result(),
            rows,
            gemm.columns(),
            false,
            request.result().type().shape().size()),
        gemm.stacked() ? 1 : batchRows,
        relu ? CublasLt.EPILOGUE_RELU_BIAS : withoutRelu);
  }

  private static LtMatmul.Matrix matrix(
      Gemm gemm, Storage storage, int rows, int columns, boolean transposed, int batchStride) {
    // Buffers start fully aligned, but the matrices after a buffer's first need not.
    long apartBytes = gemm.stacked() ? 0 : (long) storage.bytes() * rows * columns;
    int alignment = (int) Long.lowestOneBit(apartBytes | DeviceMemory.ALIGNMENT_BYTES);
    return transposed
        ? new LtMatmul.Matrix(
            storage, /* rows= */ columns, /* columns= */ rows, true, batchStride, alignment)
        : new LtMatmul.Matrix(storage, rows, columns, false, batchStride, alignment);
  }

  @Override
  public void launch(Lane lane, long[] addresses, int batchRows) {
    long bias = gemm.hasBias() ? addresses[BIAS] : 0;
    long result = addresses[addresses.length - 1];
    if (batchRows != plannedRows) {
      plan(lane, addresses, bias, batchRows);
    }
    if (matmul == null) {
      generated(job).launch(lane, addresses, batchRows);
      return;
    }
    // Where a row has several matrices, all arrays are stored alike.
    long bytes = job.result().bytes();
    for (int matrix = 0; matrix < gemm.matrices(); matrix++) {
      matmul.launch(
          lane,
          addresses[LEFT] + bytes * gemm.leftMatrix(matrix) * gemm.rows() * gemm.depth(),
          addresses[RIGHT] + bytes * gemm.rightMatrix(matrix) * gemm.depth() * gemm.columns(),
          bias,
          result + bytes * matrix * gemm.rows() * gemm.columns());
    }
    if (hasRelu && matmul.problem().epilogue() != CublasLt.EPILOGUE_RELU_BIAS) {
      Job relu =
          new Job(Request.of(job.request().result()), List.of(job.result(), job.result()), false);
      generated(relu).launch(lane, new long[] {result, result}, batchRows);
    }
  }

  private void plan(Lane lane, long[] addresses, long bias, int batchRows) {
    plannedRows = 0;
    choose(problem(job, batchRows, hasRelu), bias);
    long result = addresses[addresses.length - 1];
    if (hasRelu
        && (matmul == null
            || !gpu.reluProbe()
                .keepsNan(matmul, lane, addresses[LEFT], addresses[RIGHT], result))) {
      choose(problem(job, batchRows, /* relu= */ false), bias);
    }
    plannedRows = batchRows;
  }

  private void choose(LtMatmul.Problem problem, long bias) {
    closeMatmul();
    matmul = new LtMatmul(handle.value().library(), problem);
    if (!matmul.chooseAlgorithm(handle.value(), bias)) {
      closeMatmul();
    }
  }

  private GeneratedKernel generated(Job part) {
    return generated.computeIfAbsent(part, missing -> new GeneratedKernel(part, gpu));
  }

  private void closeMatmul() {
    LtMatmul closing = matmul;
    matmul = null;
    if (closing != null) {
      closing.close();
    }
  }

  @Override
  public void close() {
    handle.close();
    generated.values().forEach(GeneratedKernel::close);
    closeMatmul();
  }
}
