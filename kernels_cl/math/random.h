// Counter-based random numbers: a draw depends on its key and its index alone, never on who asks or when.
#ifndef SCLPP_MATH_RANDOM_H
#define SCLPP_MATH_RANDOM_H

#include "math/portable.h"

MATH_BEGIN

/// Draw `index` of the SplitMix64 stream that starts at `key`. A draw can serve as the key of a new stream.
MATH_FUNCTION u64 random_bits(u64 key, u64 index) {
  u64 bits = key + (index + 1) * 0x9E3779B97F4A7C15UL;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9UL;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBUL;
  return bits ^ (bits >> 31);
}

/// Uniform in [0, bound), with a bias below 2^-32.
MATH_FUNCTION u32 random_below(u64 key, u64 index, u32 bound) {
  const u64 bits = random_bits(key, index);
  return (u32)(((bits >> 32) * bound + (((bits & 0xFFFFFFFFUL) * bound) >> 32)) >> 32);
}

MATH_END

#endif
