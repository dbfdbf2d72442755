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

/// A random order of [0, count) that needs no memory: any place in it can be computed alone.
typedef struct {
  u32 factor[4], term[4];
  u32 mask, shift, count, turn;
} Permutation;

MATH_FUNCTION Permutation random_permutation(u64 key, u32 count) {
  const u32 bits = 32 - leading_zeros((count - 1) | 1);
  Permutation order;
  UNROLL
  for (int round = 0; round < 4; ++round) {
    const u64 draw = random_bits(key, round);
    order.factor[round] = (u32)draw | 1;
    order.term[round] = (u32)(draw >> 32);
  }
  order.mask = 0xFFFFFFFFU >> (32 - bits);
  order.shift = (bits + 1) / 2;
  order.count = count;
  order.turn = random_below(key, 4, count);
  return order;
}

/// Each round is one-to-one on a power of two; results past `count` go round again. The final turn makes
/// every value exactly as likely in every place.
MATH_FUNCTION u32 permuted(const Permutation* order, u32 place) {
  do {
    UNROLL
    for (int round = 0; round < 4; ++round) {
      place = (place * order->factor[round] + order->term[round]) & order->mask;
      place ^= place >> order->shift;
    }
  } while (place >= order->count);
  place += order->turn;
  return place >= order->count ? place - order->count : place;
}

MATH_END

#endif
