// From the pairs' logits to the classes' probabilities. Here the pair of `lower` and `upper` has the place
// upper (upper - 1) / 2 + lower, so that the pairs form the lower triangle of a matrix, row after row.
#ifndef SCLPP_MATH_SVM_H
#define SCLPP_MATH_SVM_H

#include "math/portable.h"

// The memory that holds a row's pairs and classes.
#ifndef SVM_SPACE
#define SVM_SPACE
#endif

MATH_BEGIN

enum { SVM_CERTAIN_SCORE = 1 << 24 };

typedef struct {
  float scale, shift;
} SvmFeature;

/// A value that is missing or infinite counts as the mean.
MATH_FUNCTION float svm_standard(float value, SvmFeature feature) {
  const float standard = multiply_add(value, feature.scale, feature.shift);
  return fabsf(standard) <= 3.4028234e38F ? standard : 0.0F;
}

/// 1 / (1 + exp(-logit)), clipped to [1e-7, 1 - 1e-7]. It has no call or branch, so loops over it vectorise.
MATH_FUNCTION float svm_sigmoid(float logit) {
  const float power = clamp_between(logit, -16.118096F, 16.118096F) * -1.44269504F;
  // Adding 1.5 * 2^23 leaves the nearest integer in the low bits.
  const float rounded = power + 12582912.0F;
  const float rest = power - (rounded - 12582912.0F);
  float series = multiply_add(rest, 1.5403530e-4F, 1.3333558e-3F);
  series = multiply_add(rest, series, 9.6181291e-3F);
  series = multiply_add(rest, series, 5.5504109e-2F);
  series = multiply_add(rest, series, 0.24022651F);
  series = multiply_add(rest, series, 0.69314718F);
  series = multiply_add(rest, series, 1.0F);
  return quick_reciprocal(1.0F + float_of(bits_of(series) + (bits_of(rounded) << 23)));
}

MATH_FUNCTION u32 svm_pairs_below(u32 upper) {
  return upper * (upper - 1) / 2;
}

/// Wu, Lin and Weng's second method: the p that adds up to 1 and minimises p'Qp. It is proportional to the
/// solution of (Q + 11') p = 1, which an LDL' factorisation finds without iterating. `pairs` holds each lower
/// class's chance and is overwritten, as `pivots` is. Elements are `stride` apart, and may be vectors.
/// `starts` is the diagonal of 11': 1, or a huge number to leave out a class that loses to all the rest.
GENERIC(Real)
MATH_FUNCTION void svm_couple(SVM_SPACE Real* pairs, GLOBAL const float* starts, SVM_SPACE Real* pivots,
                              SVM_SPACE Real* shares, u32 classes, u32 stride) {
  const Real zero = {0};
  UNROLL_KNOWN
  for (u32 upper = 0; upper < classes; ++upper) {
    SVM_SPACE Real* line = pairs + svm_pairs_below(upper) * stride;
    Real diagonal = zero + starts[upper];
    UNROLL_KNOWN
    for (u32 lower = 0; lower < upper; ++lower) {
      const Real loses = line[lower * stride];
      const Real wins = 1.0F - loses;
      diagonal = multiply_add(loses, loses, diagonal);
      pivots[lower * stride] = multiply_add(wins, wins, pivots[lower * stride]);
      line[lower * stride] = multiply_add(-wins, loses, zero + 1.0F);
    }
    pivots[upper * stride] = diagonal;
  }
  UNROLL_KNOWN
  for (u32 upper = 0; upper < classes; ++upper) {
    SVM_SPACE Real* line = pairs + svm_pairs_below(upper) * stride;
    UNROLL_KNOWN
    for (u32 lower = 1; lower < upper; ++lower) {
      SVM_SPACE const Real* above = pairs + svm_pairs_below(lower) * stride;
      Real rest = line[lower * stride];
      UNROLL_KNOWN
      for (u32 at = 0; at < lower; ++at) rest = multiply_add(-line[at * stride], above[at * stride], rest);
      line[lower * stride] = rest;
    }
    Real pivot = pivots[upper * stride];
    Real share = zero + 1.0F;
    UNROLL_KNOWN
    for (u32 lower = 0; lower < upper; ++lower) {
      const Real unscaled = line[lower * stride];
      const Real factor = unscaled * pivots[lower * stride];
      pivot = multiply_add(-unscaled, factor, pivot);
      share = multiply_add(-unscaled, shares[lower * stride], share);
      line[lower * stride] = factor;
    }
    pivots[upper * stride] = quick_reciprocal(pivot);
    shares[upper * stride] = share * pivots[upper * stride];
  }
  Real sum = zero;
  UNROLL_KNOWN
  for (u32 done = 0; done < classes; ++done) {
    const u32 upper = classes - 1 - done;
    SVM_SPACE const Real* line = pairs + svm_pairs_below(upper) * stride;
    const Real share = shares[upper * stride];
    sum += share;
    UNROLL_KNOWN
    for (u32 lower = 0; lower < upper; ++lower)
      shares[lower * stride] = multiply_add(-line[lower * stride], share, shares[lower * stride]);
  }
  const Real scale = quick_reciprocal(sum);
  UNROLL_KNOWN
  for (u32 own = 0; own < classes; ++own) shares[own * stride] *= scale;
}

/// In place of the coupling: each class has its share in `starts`, and gains `vote` for each pair it wins.
MATH_FUNCTION void svm_vote(SVM_SPACE const float* pairs, GLOBAL const float* starts, float vote,
                            SVM_SPACE float* shares, u32 classes, u32 stride) {
  UNROLL_KNOWN
  for (u32 upper = 0; upper < classes; ++upper) {
    float own = starts[upper];
    UNROLL_KNOWN
    for (u32 lower = 0; lower < upper; ++lower) {
      const float lost = pairs[(svm_pairs_below(upper) + lower) * stride] > 0.5F ? vote : 0.0F;
      shares[lower * stride] += lost;
      own += vote - lost;
    }
    shares[upper * stride] = own;
  }
}

MATH_FUNCTION u32 svm_score(float share) {
  return (u32)(i32)(clamp_between(share, 0.0F, 1.0F) * (float)SVM_CERTAIN_SCORE);
}

typedef struct {
  u32 features, classes;
  /// The weights come in blocks of this many pairs, feature after feature within a block.
  u32 block, blocks;
  /// 0, unless the pairs vote.
  float vote;
} SvmLayout;

MATH_END

#endif
