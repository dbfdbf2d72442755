#ifndef SCLPP_MATH_SCORES_H
#define SCLPP_MATH_SCORES_H

#include "math/portable.h"

MATH_BEGIN

/// Ties go to the lower class.
MATH_FUNCTION u32 best_class(GLOBAL const u32* scores, u32 classes) {
  u32 best = 0;
  for (u32 own = 1; own < classes; ++own) best = scores[own] > scores[best] ? own : best;
  return best;
}

/// Each score's share of its row. Float division is not exact on every device.
MATH_FUNCTION void write_shares(GLOBAL const u32* scores, u32 classes, GLOBAL float* shares) {
  u64 sum = 0;
  for (u32 own = 0; own < classes; ++own) sum += scores[own];
  for (u32 own = 0; own < classes; ++own) shares[own] = (float)scores[own] / (float)sum;
}

/// A step of a binary search that does not branch. The bin is `first` or one of the `bins - 1` after it; the
/// next step has `bins - bins / 2` left.
MATH_FUNCTION u32 narrow_bin(GLOBAL const float* thresholds, u32 first, u32 bins, float value) {
  return first + ((0 - (u32)(value > thresholds[first + bins / 2 - 1])) & (bins / 2));
}

/// How many of `count` ascending thresholds `value` is above. NaN is above none.
MATH_FUNCTION u32 bin_of(GLOBAL const float* thresholds, u32 count, float value) {
  u32 first = 0;
  for (u32 bins = count + 1; bins > 1; bins -= bins / 2) first = narrow_bin(thresholds, first, bins, value);
  return first;
}

MATH_END

#endif
