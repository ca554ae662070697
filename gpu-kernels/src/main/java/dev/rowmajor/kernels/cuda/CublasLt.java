package dev.rowmajor.kernels.cuda;

import com.sun.jna.Library;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;

/** The part of cublasLt.h in use. Handles, device pointers and {@code size_t} are 64 bits wide. */
interface CublasLt extends Library {
  int STATUS_SUCCESS = 0;
  int STATUS_ALLOC_FAILED = 3;
  int STATUS_NOT_SUPPORTED = 15;

  int R_32F = 0;
  int R_64F = 1;
  int R_16F = 2;
  int R_16BF = 14;
  int COMPUTE_32F = 68;
  int COMPUTE_32F_FAST_TF32 = 77;
  int COMPUTE_64F = 70;
  int OP_N = 0;
  int OP_T = 1;
  int EPILOGUE_DEFAULT = 1;
  int EPILOGUE_BIAS = 4;
  int EPILOGUE_RELU_BIAS = 6;

  int DESC_TRANSA = 3;
  int DESC_TRANSB = 4;
  int DESC_EPILOGUE = 7;
  int DESC_BIAS_POINTER = 8;
  int LAYOUT_BATCH_COUNT = 5;
  int LAYOUT_STRIDED_BATCH_OFFSET = 6;
  int PREF_MAX_WORKSPACE_BYTES = 1;
  int PREF_MIN_ALIGNMENT_A_BYTES = 5;
  int PREF_MIN_ALIGNMENT_B_BYTES = 6;
  int PREF_MIN_ALIGNMENT_C_BYTES = 7;
  int PREF_MIN_ALIGNMENT_D_BYTES = 8;

  /** The size of {@code cublasLtMatmulHeuristicResult_t}, which starts with the algorithm. */
  int HEURISTIC_RESULT_BYTES = 96;

  int ALGORITHM_BYTES = 64;

  static void check(int status, String call) {
    if (status != STATUS_SUCCESS) {
      throw new KernelException(
          status == STATUS_ALLOC_FAILED ? ErrorCode.OUT_OF_DEVICE_MEMORY : ErrorCode.DEVICE_FAILURE,
          call + " returned cuBLAS status " + status);
    }
  }

  int cublasLtCreate(long[] handle);

  int cublasLtDestroy(long handle);

  int cublasLtMatmulDescCreate(long[] description, int computeType, int scaleType);

  int cublasLtMatmulDescSetAttribute(long description, int attribute, long[] value, long bytes);

  int cublasLtMatmulDescDestroy(long description);

  int cublasLtMatrixLayoutCreate(long[] layout, int type, long rows, long columns, long leading);

  int cublasLtMatrixLayoutSetAttribute(long layout, int attribute, long[] value, long bytes);

  int cublasLtMatrixLayoutDestroy(long layout);

  int cublasLtMatmulPreferenceCreate(long[] preference);

  int cublasLtMatmulPreferenceSetAttribute(
      long preference, int attribute, long[] value, long bytes);

  int cublasLtMatmulPreferenceDestroy(long preference);

  int cublasLtMatmulAlgoGetHeuristic(
      long handle,
      long description,
      long layoutA,
      long layoutB,
      long layoutC,
      long layoutD,
      long preference,
      int wantedCount,
      long[] results,
      int[] foundCount);

  int cublasLtMatmul(
      long handle,
      long description,
      long[] alpha,
      long a,
      long layoutA,
      long b,
      long layoutB,
      long[] beta,
      long c,
      long layoutC,
      long d,
      long layoutD,
      long[] algorithm,
      long workspace,
      long workspaceBytes,
      long stream);
}
