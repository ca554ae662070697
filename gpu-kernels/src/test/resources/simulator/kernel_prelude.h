// The CUDA C dialect, for the host's compiler. Like NVRTC it offers no standard header, so a kernel
// that uses INFINITY or int64_t fails here too.
#pragma once

#include "kernel_checks.h"

#define __global__ __attribute__((visibility("default")))
#define __device__
#define __host__
#define __constant__ const
#define __shared__ static
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define NULL 0

// The host's compiler would take this as leave to keep memory in registers across a barrier.
#define __restrict__

using size_t = unsigned long;

static constexpr const sim::Dim3& threadIdx = sim::context.threadIndex;
static constexpr const sim::Dim3& blockIdx = sim::context.blockIndex;
static constexpr const sim::Dim3& blockDim = sim::context.blockSize;
static constexpr const sim::Dim3& gridDim = sim::context.gridSize;
static constexpr int warpSize = sim::kWarpSize;

struct alignas(8) float2 {
  float x, y;
};
struct alignas(16) float4 {
  float x, y, z, w;
};
struct alignas(16) double2 {
  double x, y;
};

inline float2 make_float2(float x, float y) { return {x, y}; }
inline float4 make_float4(float x, float y, float z, float w) { return {x, y, z, w}; }
inline double2 make_double2(double x, double y) { return {x, y}; }

template <typename T>
inline T __ldg(const T* address) {
  return *address;
}

// Barriers and shuffles. Each barrier in the source has its own number, so that threads waiting at
// different ones can be told apart.

#define __syncthreads() sim::context.barrier(__COUNTER__)

inline void __syncwarp(unsigned mask = ~0u) { sim::context.shuffle(mask, 0, sim::context.lane); }

template <typename T>
inline T __shfl_sync(unsigned mask, T value, int source, int width = warpSize) {
  int lane = (sim::context.lane & ~(width - 1)) | (source & (width - 1));
  return sim::fromWord<T>(sim::context.shuffle(mask, sim::toWord(value), lane));
}

template <typename T>
inline T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {
  unsigned position = sim::context.lane & (width - 1);
  return __shfl_sync(mask, value, position + delta < width ? position + delta : position, width);
}

template <typename T>
inline T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {
  unsigned position = sim::context.lane & (width - 1);
  return __shfl_sync(mask, value, position >= delta ? position - delta : position, width);
}

// A lane may read from an earlier group of `width` lanes, but not from a later one.
template <typename T>
inline T __shfl_xor_sync(unsigned mask, T value, int laneMask, int width = warpSize) {
  int lane = sim::context.lane;
  int source = lane ^ laneMask;
  return __shfl_sync(mask, value, source <= (lane | (width - 1)) ? source : lane);
}

// Reinterpretation.

#define SIM_BIT_CAST(name, From, To) \
  inline To name(From value) { return sim::fromWord<To>(sim::toWord(value)); }

SIM_BIT_CAST(__int_as_float, int, float)
SIM_BIT_CAST(__uint_as_float, unsigned, float)
SIM_BIT_CAST(__float_as_int, float, int)
SIM_BIT_CAST(__float_as_uint, float, unsigned)
SIM_BIT_CAST(__longlong_as_double, long long, double)
SIM_BIT_CAST(__double_as_longlong, double, long long)

// Mathematics, from the host's C library.

#define SIM_UNARY(name)                     \
  extern "C" double name(double) noexcept;  \
  extern "C" float name##f(float) noexcept; \
  inline float name(float x) { return name##f(x); }

// NVRTC finds a call that mixes float and double ambiguous.
#define SIM_BINARY(name)                           \
  extern "C" double name(double, double) noexcept; \
  extern "C" float name##f(float, float) noexcept; \
  double name(float, double) = delete;             \
  double name(double, float) = delete;             \
  inline float name(float x, float y) { return name##f(x, y); }

SIM_UNARY(acos)
SIM_UNARY(acosh)
SIM_UNARY(asin)
SIM_UNARY(asinh)
SIM_UNARY(atan)
SIM_UNARY(atanh)
SIM_UNARY(cbrt)
SIM_UNARY(ceil)
SIM_UNARY(cos)
SIM_UNARY(cosh)
SIM_UNARY(erf)
SIM_UNARY(erfc)
SIM_UNARY(exp)
SIM_UNARY(exp2)
SIM_UNARY(expm1)
SIM_UNARY(fabs)
SIM_UNARY(floor)
SIM_UNARY(log)
SIM_UNARY(log10)
SIM_UNARY(log1p)
SIM_UNARY(log2)
SIM_UNARY(nearbyint)
SIM_UNARY(rint)
SIM_UNARY(round)
SIM_UNARY(sin)
SIM_UNARY(sinh)
SIM_UNARY(sqrt)
SIM_UNARY(tan)
SIM_UNARY(tanh)
SIM_UNARY(trunc)
SIM_BINARY(atan2)
SIM_BINARY(copysign)
SIM_BINARY(fmax)
SIM_BINARY(fmin)
SIM_BINARY(fmod)
SIM_BINARY(hypot)
SIM_BINARY(pow)

extern "C" double fma(double, double, double) noexcept;
extern "C" float fmaf(float, float, float) noexcept;
inline float fma(float x, float y, float z) { return fmaf(x, y, z); }

inline float __fmul_rn(float x, float y) { return x * y; }
inline double __dmul_rn(double x, double y) { return x * y; }

inline float pow(float x, int y) { return powf(x, y); }
inline double pow(double x, int y) { return pow(x, double(y)); }

inline double rsqrt(double x) { return 1 / sqrt(x); }
inline float rsqrtf(float x) { return rsqrt(double(x)); }
inline float rsqrt(float x) { return rsqrtf(x); }

#define SIM_FLOATING(T)                                       \
  inline bool isnan(T x) { return __builtin_isnan(x); }       \
  inline bool isinf(T x) { return __builtin_isinf(x); }       \
  inline bool isfinite(T x) { return __builtin_isfinite(x); } \
  inline bool signbit(T x) { return __builtin_signbit(x); }   \
  inline T abs(T x) { return fabs(x); }                       \
  inline T min(T x, T y) { return fmin(x, y); }               \
  inline T max(T x, T y) { return fmax(x, y); }

SIM_FLOATING(float)
SIM_FLOATING(double)

#define SIM_INTEGRAL(T)                            \
  inline T min(T x, T y) { return x < y ? x : y; } \
  inline T max(T x, T y) { return x > y ? x : y; }

SIM_INTEGRAL(int)
SIM_INTEGRAL(unsigned)
SIM_INTEGRAL(long)
SIM_INTEGRAL(unsigned long)
SIM_INTEGRAL(long long)
SIM_INTEGRAL(unsigned long long)

inline int abs(int x) { return x < 0 ? -x : x; }
inline long long llabs(long long x) { return x < 0 ? -x : x; }
inline long long abs(long long x) { return llabs(x); }
