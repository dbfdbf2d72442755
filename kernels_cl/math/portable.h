// The words that let one text compile as OpenCL C 1.2, CUDA and C++. Every header in math/ keeps to them.
#ifndef SCLPP_MATH_PORTABLE_H
#define SCLPP_MATH_PORTABLE_H

#if defined(__OPENCL_VERSION__)

#pragma OPENCL FP_CONTRACT OFF

#define MATH_BEGIN
#define MATH_END
#define MATH_FUNCTION static inline __attribute__((always_inline))
#define GLOBAL __global
// OpenCL C has no templates: the program defines the type's name instead.
#define GENERIC(Type)
#define GENERIC2(First, Second)
#define WITH_FLAG(FLAG)
#define GENERIC_IN_NUMBERS(FIRST, SECOND)
#define WITH_NUMBER(NUMBER)
// Before a short loop whose steps are independent: a GPU unrolls it, and a CPU makes it one vector.
#define SIDE_BY_SIDE _Pragma("unroll")
#define UNROLL _Pragma("unroll")
// Unrolls a loop on a GPU if its count is a constant there.
#define UNROLL_KNOWN _Pragma("unroll")

typedef uchar u8;
typedef char i8;
typedef ushort u16;
typedef short i16;
typedef uint u32;
typedef int i32;
typedef ulong u64;
typedef long i64;
typedef float f32;
typedef uint4 u32x4;

#define lane_of(vector, index) ((vector).s##index)
#define bits_of(value) as_uint(value)
#define float_of(bits) as_float(bits)
#define leading_zeros(bits) clz((u32)(bits))
#define high_product(a, b) mul_hi((u64)(a), (u64)(b))
#define add_to_counter atomic_add
#define floorf floor
#define fabsf fabs
#define sqrtf sqrt
#define at_least(value, low) fmax(value, low)
#define at_most(value, high) fmin(value, high)
// These two round differently from device to device.
#define multiply_add(a, b, c) fma(a, b, c)
#define quick_reciprocal(value) (1.0F / (value))

#else

#include <cmath>
#include <cstdint>

#define MATH_BEGIN namespace sclpp::math {
#define MATH_END }
#define GLOBAL
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names being declared
#define GENERIC(Type) template <class Type>
#define GENERIC2(First, Second) template <class First, class Second>
#define WITH_FLAG(FLAG) template <bool FLAG>
#define GENERIC_IN_NUMBERS(FIRST, SECOND) template <u32 FIRST, u32 SECOND>
#define WITH_NUMBER(NUMBER) template <int NUMBER>
// NOLINTEND(bugprone-macro-parentheses)

MATH_BEGIN

using u8 = std::uint8_t;
using i8 = std::int8_t;
using u16 = std::uint16_t;
using i16 = std::int16_t;
using u32 = std::uint32_t;
using i32 = std::int32_t;
using u64 = std::uint64_t;
using i64 = std::int64_t;
using f32 = float;

#if defined(__CUDACC__)

#define MATH_FUNCTION __device__ __forceinline__
#define SIDE_BY_SIDE _Pragma("unroll")
#define UNROLL _Pragma("unroll")
#define UNROLL_KNOWN _Pragma("unroll")

struct alignas(16) u32x4 {
  u32 s0, s1, s2, s3;
};
MATH_FUNCTION u32x4 operator+(u32x4 a, u32x4 b) {
  return {a.s0 + b.s0, a.s1 + b.s1, a.s2 + b.s2, a.s3 + b.s3};
}

#define lane_of(vector, index) ((vector).s##index)
#define bits_of(value) __float_as_uint(value)
#define float_of(bits) __uint_as_float(bits)
#define leading_zeros(bits) ((u32)__clz(bits))
#define high_product(a, b) ((u64)__umul64hi(a, b))
#define add_to_counter atomicAdd
#define at_least(value, low) fmaxf(value, low)
#define at_most(value, high) fminf(value, high)
#define multiply_add(a, b, c) fmaf(a, b, c)
#define quick_reciprocal(value) __fdividef(1.0F, value)

#else

#define MATH_FUNCTION [[gnu::always_inline]] inline
#define UNROLL _Pragma("GCC unroll 8")
#define UNROLL_KNOWN
#define multiply_add(a, b, c) ((a) * (b) + (c))
#define quick_reciprocal(value) (1.0F / (value))
#define SIDE_BY_SIDE _Pragma("omp simd")

using u32x4 = u32 __attribute__((vector_size(16)));

#define lane_of(vector, index) ((vector)[index])
MATH_FUNCTION u32 bits_of(float value) {
  return __builtin_bit_cast(u32, value);
}
MATH_FUNCTION float float_of(u32 bits) {
  return __builtin_bit_cast(float, bits);
}
MATH_FUNCTION u32 leading_zeros(u32 bits) {
  return __builtin_clz(bits);
}
MATH_FUNCTION u64 high_product(u64 a, u64 b) {
  return static_cast<u64>(static_cast<__uint128_t>(a) * b >> 64);
}
MATH_FUNCTION u32 add_to_counter(u32* counter, u32 amount) {
  return __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
}
// Unlike fmax and fmin, these forms become one vector instruction.
MATH_FUNCTION float at_least(float value, float low) {
  return value > low ? value : low;
}
MATH_FUNCTION float at_most(float value, float high) {
  return value < high ? value : high;
}

#endif

MATH_END

#endif

MATH_BEGIN

/// NaN becomes `low`.
MATH_FUNCTION float clamp_between(float value, float low, float high) {
  return at_most(at_least(value, low), high);
}

MATH_FUNCTION u32 smaller(u32 a, u32 b) {
  return a < b ? a : b;
}

MATH_FUNCTION u32 larger(u32 a, u32 b) {
  return a > b ? a : b;
}

/// Ordered as the floats are.
MATH_FUNCTION u32 ordered_bits(float value) {
  return bits_of(value) ^ (bits_of(value) >> 31 != 0 ? 0xFFFFFFFFU : 0x80000000U);
}

MATH_FUNCTION float from_ordered_bits(u32 bits) {
  return float_of(bits ^ (bits >> 31 != 0 ? 0x80000000U : 0xFFFFFFFFU));
}

/// The index of the lowest set bit. There must be one.
MATH_FUNCTION u32 lowest_bit(u32 bits) {
  return 31 - leading_zeros(bits & (0 - bits));
}

MATH_END

#endif
