package dev.rowmajor.kernels.cuda;

import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;

/**
 * A block takes a line, and in each of k passes finds the best value that follows the last found.
 */
final class TopKKernel {
  private static final String SOURCE =
      """
      // Whether the value at i comes before that at j. No value has a negative position.
      __device__ bool before(T a, int i, T b, int j) {
        if (i < 0 || j < 0) return j < 0;
        return a != a ? b == b || i < j : a > b || (a == b && i < j);
      }

      extern "C" __global__ void top_k(
          const T* x, T* values, long long* indices, int lines, int stored, int length, int k) {
        __shared__ int best[THREADS];
        for (unsigned line = blockIdx.x; line < lines; line += gridDim.x) {
          const T* own = x + (long long) (line % stored) * length;
          int last = -1;
          for (int rank = 0; rank < k; rank++) {
            T bound = own[last < 0 ? 0 : last];
            T value = bound;
            int found = -1;
            for (unsigned i = threadIdx.x; i < length; i += blockDim.x) {
              T next = own[i];
              if ((last < 0 || before(bound, last, next, i)) && before(next, i, value, found)) {
                value = next;
                found = i;
              }
            }
            best[threadIdx.x] = found;
            __syncthreads();
            for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
              int other = threadIdx.x < half ? best[threadIdx.x + half] : -1;
              if (other >= 0 && before(own[other], other, value, found)) {
                value = own[other];
                best[threadIdx.x] = found = other;
              }
              __syncthreads();
            }
            last = best[0];
            if (threadIdx.x == 0) {
              values[line * k + rank] = value;
              indices[line * k + rank] = last;
            }
            __syncthreads();
          }
        }
      }
      """;

  private TopKKernel() {}

  static String source(ElementType element) {
    return "typedef %s T;\nconst int THREADS = %s;\n%s"
        .formatted(Storage.of(element).cudaType(), Schedule.DEFAULT_BLOCK_THREADS, SOURCE);
  }

  static CudaKernel load(Request request, CudaSetup setup) {
    CudaFunction function = setup.compile(source(request.result().element()), "top_k");
    Shape x = request.operands().get(0).shape();
    int perRow = x.dropLast(1).size();
    int threads = Schedule.sharingThreads(x.dim(-1));
    return context -> {
      int lines = context.rows() * perRow;
      context.launch(
          function,
          Math.min(lines, Schedule.DEFAULT_MAX_BLOCKS),
          threads,
          context.input(0),
          context.output(0),
          context.output(1),
          lines,
          context.rowStride(0) == 0 ? perRow : lines,
          x.dim(-1),
          request.result().shape().dim(-1));
    };
  }
}
