// A separable, symmetric filter: first down the columns, then across the rows. A sum takes the centre first,
// then each pair of samples at one distance, outwards.
//
// Float sums round after every multiplication and addition, which IEEE 754 makes the same everywhere.
//
// Fixed sums, for 8-bit images, round each tap's product to a whole number of 2^-(5 + extra_bits) grey
// levels. That is one instruction both on a CPU (a rounding 16-bit multiplication, ties upwards) and on a GPU
// (a fused multiply-add onto 2^23, ties to even). The two agree because a tie cannot occur: it would take an
// odd 15-bit weight times 2^14, and two samples with 5 fraction bits add up to less.
#ifndef SCLPP_MATH_BLUR_H
#define SCLPP_MATH_BLUR_H

#include "math/portable.h"

MATH_BEGIN

enum {
  BLUR_FRACTION_BITS = 5,
  /// A float sum is set aside after so many taps, so that rounding errors do not pile up in a wide filter.
  BLUR_TAPS_PER_SUM = 32
};

typedef struct {
  /// In bytes.
  u64 source_stride;
  u64 result_stride;
  /// In one row: its pixels times `channels`.
  u32 samples;
  u32 channels;
  u32 source_rows;
  /// The result is `rows` rows, of which the first lies at this row of the source.
  u32 first_row;
  u32 rows;
  u32 radius_down;
  u32 radius_across;
  u32 fixed;
  u32 extra_bits;
  u32 unused;
} BlurFrame;

MATH_FUNCTION float add_tap(float sum, float samples, float weight, bool fixed) {
#if defined(__OPENCL_VERSION__)
  return fixed ? fma(samples, weight, sum) : sum + samples * weight;
#else
  return fixed ? fmaf(samples, weight, sum) : sum + samples * weight;
#endif
}

/// A fixed sum starts with half of what is shifted out of it afterwards.
MATH_FUNCTION float empty_sum(bool fixed, u32 dropped_bits) {
  return fixed ? 8388608.0f + (float)((1U << dropped_bits) >> 1) : 0.0f;
}

MATH_FUNCTION float between_passes(float sum, bool fixed, u32 extra_bits) {
  return fixed ? float_of(bits_of(sum) & (~0U << extra_bits)) - 8388608.0f : sum;
}

/// The result's low `sample_bytes` bytes are the sample.
MATH_FUNCTION u32 blurred_bits(float sum, u32 sample_bytes, bool fixed, u32 extra_bits) {
  if (fixed) return bits_of(sum) >> (BLUR_FRACTION_BITS + extra_bits);
  if (sample_bytes == 4) return bits_of(sum);
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): the sum is never negative, and halves go upwards
  return smaller((u32)(i32)(sum + 0.5f), sample_bytes == 1 ? 255U : 65535U);
}

MATH_FUNCTION u32 clamped_index(i32 index, u32 count) {
  return smaller((u32)(index < 0 ? 0 : index), count - 1);
}

/// The sample of the same channel in the nearest pixel of the row.
MATH_FUNCTION u32 clamped_sample(i32 index, u32 samples, u32 channels) {
  if (index < 0) return channels - 1 - (u32)(-1 - index) % channels;
  return (u32)index < samples ? (u32)index : samples - channels + (u32)index % channels;
}

MATH_FUNCTION u64 source_row_offset(BlurFrame frame, i32 row) {
  return clamped_index((i32)frame.first_row + row, frame.source_rows) * frame.source_stride;
}

/// What fixed sums give for the 3x3 binomial filter, in which no tap is rounded.
MATH_FUNCTION u8 binomial_at(GLOBAL const u8* source, BlurFrame frame, u32 x, u32 y) {
  const u32 left = x < frame.channels ? x : x - frame.channels;
  const u32 right = x + frame.channels < frame.samples ? x + frame.channels : x;
  u32 sum = 8;
  UNROLL for (i32 step = -1; step <= 1; ++step) {
    GLOBAL const u8* row = source + source_row_offset(frame, (i32)y + step);
    sum += (row[left] + 2U * row[x] + row[right]) * (step == 0 ? 2 : 1);
  }
  return (u8)(sum >> 4);
}

MATH_END

#endif
