package dev.rowmajor.kernels.cuda;

import static dev.rowmajor.kernels.cuda.CublasLt.check;

import java.util.Arrays;

/**
 * cuBLASLt's descriptors for one strided batch of row-major products. cuBLAS is column-major, so
 * {@code Y = L * R} is asked for as {@code Y' = R' * L'}: its A is our right side and its B our
 * left, and no data moves.
 */
final class LtMatmul implements Resource {
  /**
   * A matrix as it is stored.
   *
   * @param batchStride the values from one matrix of the batch to the next
   * @param alignmentBytes a power of two that divides the address of every matrix
   */
  record Matrix(
      Storage storage,
      int rows,
      int columns,
      boolean transposed,
      long batchStride,
      int alignmentBytes) {}

  /** What a product looks like, apart from its addresses. The epilogue is cuBLASLt's number. */
  record Problem(
      boolean tf32, Matrix left, Matrix right, Matrix result, int batchCount, int epilogue) {}

  private final CublasLt blas;
  private final Problem problem;
  private final Cleanup cleanup = new Cleanup();
  // Arrays, because the JNA on Spark's class path may be too old to free its own Memory on demand.
  private final long[] algorithm = new long[CublasLt.HEURISTIC_RESULT_BYTES / Long.BYTES];
  private final long[] one = new long[1];
  private final long[] zero = new long[1];
  private long handle;
  private long description;
  private long preference;
  private long leftLayout;
  private long rightLayout;
  private long resultLayout;

  LtMatmul(CublasLt blas, Problem problem) {
    this.blas = blas;
    this.problem = problem;
    one[0] = isDouble() ? Double.doubleToLongBits(1) : Float.floatToIntBits(1);
    cleanup.unlessFailing(
        () -> {
          describe();
          leftLayout = layout(problem.left());
          rightLayout = layout(problem.right());
          resultLayout = layout(problem.result());
          prefer();
        });
  }

  Problem problem() {
    return problem;
  }

  /** Asks cuBLASLt for an algorithm, and tells whether it has one. */
  boolean chooseAlgorithm(BlasHandle owner, long bias) {
    handle = owner.address();
    pointAt(bias);
    int[] found = new int[1];
    int status =
        blas.cublasLtMatmulAlgoGetHeuristic(
            handle,
            description,
            rightLayout,
            leftLayout,
            resultLayout,
            resultLayout,
            preference,
            1,
            algorithm,
            found);
    if (status == CublasLt.STATUS_NOT_SUPPORTED) {
      return false;
    }
    check(status, "cublasLtMatmulAlgoGetHeuristic");
    return found[0] > 0;
  }

  /** What identifies the chosen algorithm. */
  String algorithm() {
    return Arrays.toString(Arrays.copyOf(algorithm, CublasLt.ALGORITHM_BYTES / Long.BYTES));
  }

  void launch(Lane lane, long left, long right, long bias, long result) {
    pointAt(bias);
    check(
        blas.cublasLtMatmul(
            handle,
            description,
            one,
            right,
            rightLayout,
            left,
            leftLayout,
            zero,
            result,
            resultLayout,
            result,
            resultLayout,
            algorithm,
            lane.blasWorkspace(),
            Lane.BLAS_WORKSPACE_BYTES,
            lane.stream().handle()),
        "cublasLtMatmul");
  }

  @Override
  public void close() {
    cleanup.close();
  }

  private boolean isDouble() {
    return problem.result().storage() == Storage.FLOAT64;
  }

  private static int dataType(Storage storage) {
    return switch (storage) {
      case FLOAT32 -> CublasLt.R_32F;
      case FLOAT64 -> CublasLt.R_64F;
      case BFLOAT16 -> CublasLt.R_16BF;
      case FLOAT16 -> CublasLt.R_16F;
      case INT32, INT64 -> throw new IllegalArgumentException("products are of floats");
    };
  }

  private void describe() {
    long[] created = new long[1];
    int single = problem.tf32() ? CublasLt.COMPUTE_32F_FAST_TF32 : CublasLt.COMPUTE_32F;
    int compute = isDouble() ? CublasLt.COMPUTE_64F : single;
    int scale = isDouble() ? CublasLt.R_64F : CublasLt.R_32F;
    check(blas.cublasLtMatmulDescCreate(created, compute, scale), "cublasLtMatmulDescCreate");
    description = created[0];
    cleanup.add(
        () -> check(blas.cublasLtMatmulDescDestroy(description), "cublasLtMatmulDescDestroy"));
    describe(CublasLt.DESC_TRANSA, operation(problem.right()), Integer.BYTES);
    describe(CublasLt.DESC_TRANSB, operation(problem.left()), Integer.BYTES);
    describe(CublasLt.DESC_EPILOGUE, problem.epilogue(), Integer.BYTES);
  }

  private static int operation(Matrix matrix) {
    return matrix.transposed() ? CublasLt.OP_T : CublasLt.OP_N;
  }

  void pointAt(long bias) {
    if (problem.epilogue() != CublasLt.EPILOGUE_DEFAULT) {
      describe(CublasLt.DESC_BIAS_POINTER, bias, Long.BYTES);
    }
  }

  // CUDA hosts are little-endian, so a long's first bytes serve for a narrower attribute.
  private void describe(int attribute, long value, int bytes) {
    check(
        blas.cublasLtMatmulDescSetAttribute(description, attribute, new long[] {value}, bytes),
        "cublasLtMatmulDescSetAttribute");
  }

  private long layout(Matrix matrix) {
    long[] created = new long[1];
    check(
        blas.cublasLtMatrixLayoutCreate(
            created,
            dataType(matrix.storage()),
            /* rows= */ matrix.columns(),
            /* columns= */ matrix.rows(),
            /* leading= */ matrix.columns()),
        "cublasLtMatrixLayoutCreate");
    long layout = created[0];
    cleanup.add(
        () -> check(blas.cublasLtMatrixLayoutDestroy(layout), "cublasLtMatrixLayoutDestroy"));
    if (problem.batchCount() > 1) {
      lay(layout, CublasLt.LAYOUT_BATCH_COUNT, problem.batchCount(), Integer.BYTES);
      lay(layout, CublasLt.LAYOUT_STRIDED_BATCH_OFFSET, matrix.batchStride(), Long.BYTES);
    }
    return layout;
  }

  private void lay(long layout, int attribute, long value, int bytes) {
    check(
        blas.cublasLtMatrixLayoutSetAttribute(layout, attribute, new long[] {value}, bytes),
        "cublasLtMatrixLayoutSetAttribute");
  }

  private void prefer() {
    long[] created = new long[1];
    check(blas.cublasLtMatmulPreferenceCreate(created), "cublasLtMatmulPreferenceCreate");
    preference = created[0];
    cleanup.add(
        () ->
            check(
                blas.cublasLtMatmulPreferenceDestroy(preference),
                "cublasLtMatmulPreferenceDestroy"));
    prefer(CublasLt.PREF_MAX_WORKSPACE_BYTES, Lane.BLAS_WORKSPACE_BYTES, Long.BYTES);
    prefer(CublasLt.PREF_MIN_ALIGNMENT_A_BYTES, problem.right().alignmentBytes(), Integer.BYTES);
    prefer(CublasLt.PREF_MIN_ALIGNMENT_B_BYTES, problem.left().alignmentBytes(), Integer.BYTES);
    prefer(CublasLt.PREF_MIN_ALIGNMENT_C_BYTES, problem.result().alignmentBytes(), Integer.BYTES);
    prefer(CublasLt.PREF_MIN_ALIGNMENT_D_BYTES, problem.result().alignmentBytes(), Integer.BYTES);
  }

  private void prefer(int attribute, long value, int bytes) {
    check(
        blas.cublasLtMatmulPreferenceSetAttribute(preference, attribute, new long[] {value}, bytes),
        "cublasLtMatmulPreferenceSetAttribute");
  }
}
