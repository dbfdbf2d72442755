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

/// How many of `count` ascending thresholds `value` is above. NaN is above none.
MATH_FUNCTION u32 bin_of(GLOBAL const float* thresholds, u32 count, float value) {
  u32 first = 0;
  for (; count > 1; count -= count / 2)
    first += (0 - (u32)(value > thresholds[first + count / 2 - 1])) & (count / 2);
  return first + (count > 0 && value > thresholds[first] ? 1 : 0);
}

MATH_END

#endif
