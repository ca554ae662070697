package dev.rowmajor.kernels.cuda;

import dev.rowmajor.kernels.tensor.ElementType;

/** How values lie in device memory. The 16-bit forms hold float32 values for tensor cores. */
enum Storage {
  FLOAT32(Float.BYTES, "float", ""),
  FLOAT64(Double.BYTES, "double", ""),
  INT32(Integer.BYTES, "int", ""),
  INT64(Long.BYTES, "long long", ""),
  BFLOAT16(
      Short.BYTES,
      "unsigned short",
      """
      __device__ float widen(unsigned short h) { return __uint_as_float((unsigned) h << 16); }
      __device__ unsigned short narrow(float x) {
        unsigned bits = __float_as_uint(x);
        return x != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
      }
      """),
  FLOAT16(
      Short.BYTES,
      "unsigned short",
      """
      __device__ float widen(unsigned short h) {
        unsigned bits = (h & 0x7fffu) << 13;
        float size = (h & 0x7c00) == 0x7c00
            ? __uint_as_float(bits | 0x7f800000u)
            : __uint_as_float(bits) * __uint_as_float((127u + 112) << 23);
        return h & 0x8000 ? -size : size;
      }
      __device__ unsigned short narrow(float x) {
        float size = fabsf(x);
        unsigned bits = __float_as_uint(size);
        unsigned normal = (bits - (112u << 23) + 0xfff + (bits >> 13 & 1)) >> 13;
        // The last place of 0.5f is worth what that of a subnormal float16 is.
        unsigned subnormal = __float_as_uint(size + 0.5f) - __float_as_uint(0.5f);
        unsigned finite = size < 1.0f / 16384 ? subnormal : size < 65520.0f ? normal : 0x7c00;
        return x != x ? 0x7fff : (__float_as_uint(x) >> 16 & 0x8000) | finite;
      }
      """);

  private final int bytes;
  private final String cudaType;
  private final String conversions;

  Storage(int bytes, String cudaType, String conversions) {
    this.bytes = bytes;
    this.cudaType = cudaType;
    this.conversions = conversions;
  }

  static Storage of(ElementType element) {
    return switch (element) {
      case FLOAT32 -> FLOAT32;
      case FLOAT64 -> FLOAT64;
      case INT64 -> INT64;
      case BOOL, INT32 -> INT32;
    };
  }

  int bytes() {
    return bytes;
  }

  boolean isNarrow() {
    return bytes == Short.BYTES;
  }

  String cudaType() {
    return cudaType;
  }

  /** CUDA C for {@code widen} and {@code narrow}, which rounds to even. NVRTC has no headers. */
  String conversions() {
    return conversions;
  }
}
