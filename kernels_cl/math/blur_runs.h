// A filter of any radius, BLUR_RUN neighbouring results at a time. Each further tap moves two windows apart
// by one sample, so it loads two samples for the whole run.
//
// Between the passes a row is floats, dealt by pixel into BLUR_RUN planes. Neighbouring runs then read
// neighbouring addresses in the second pass, as neighbouring columns do in the first.
#ifndef SCLPP_MATH_BLUR_RUNS_H
#define SCLPP_MATH_BLUR_RUNS_H

#include "math/blur.h"

MATH_BEGIN

enum { BLUR_RUN = 8 };

/// The floats in one plane of a row, which is also the number of its runs.
#define BLUR_PLANE(frame) (((frame).samples / (frame).channels + BLUR_RUN - 1) / BLUR_RUN * (frame).channels)

/// A column of the source, or one channel of a dealt row.
typedef struct {
  u64 step;
  u32 plane;
  u32 count;
} BlurLine;

MATH_FUNCTION u32 dealt_index(u32 pixel, u32 plane, u32 channels) {
  return pixel % BLUR_RUN * plane + pixel / BLUR_RUN * channels;
}

/// Loads the run of samples from `first` on: from `row` if `across`, where `first` starts a run, else from
/// `column`.
GENERIC(Sample)
MATH_FUNCTION void load_run(bool across, GLOBAL const Sample* column, GLOBAL const float* row, BlurLine line,
                            i32 first, float* samples) {
  if (first >= 0 && (u32)first + BLUR_RUN <= line.count) {
    GLOBAL const float* dealt = row + (across ? (u32)first / BLUR_RUN * (u32)line.step : 0);
    GLOBAL const Sample* top = column + (across ? 0 : (u32)first * line.step);
    UNROLL for (u32 index = 0; index < BLUR_RUN; ++index) samples[index] =
        across ? dealt[index * line.plane] : (float)top[index * line.step];
    return;
  }
  UNROLL for (i32 index = 0; index < BLUR_RUN; ++index) {
    const u32 place = clamped_index(first + index, line.count);
    samples[index] =
        across ? row[dealt_index(place, line.plane, (u32)line.step)] : (float)column[place * line.step];
  }
}

/// Fills the run's `sums`. The count of loads bounds a GPU here, so the weights come four at a time: the
/// centre's fills the first vector, and the others follow by distance, padded to a whole turn.
GENERIC(Sample)
MATH_FUNCTION void filter_run(bool across, GLOBAL const Sample* column, GLOBAL const float* row,
                              BlurLine line, i32 first, GLOBAL const u32x4* weights, i32 radius, bool fixed,
                              float empty, float* sums) {
  float before[BLUR_RUN];
  float after[BLUR_RUN];
  float set_aside[BLUR_RUN];
  load_run(across, column, row, line, first, before);
  UNROLL for (i32 index = 0; index < BLUR_RUN; ++index) {
    after[index] = before[index];
    sums[index] = add_tap(empty, before[index], float_of(lane_of(weights[0], 0)), fixed);
    set_aside[index] = 0.0f;
  }
  // The windows are rings, and unrolling a whole turn keeps them in registers.
  for (i32 done = 0; done < radius; done += BLUR_RUN) {
    float next_before[BLUR_RUN];
    float next_after[BLUR_RUN];
    load_run(across, column, row, line, first - BLUR_RUN - done, next_before);
    load_run(across, column, row, line, first + BLUR_RUN + done, next_after);
    const u32x4 nearer = weights[1 + done / 4];
    const u32x4 further = weights[2 + done / 4];
    const u32 weight[BLUR_RUN] = {lane_of(nearer, 0),  lane_of(nearer, 1),  lane_of(nearer, 2),
                                  lane_of(nearer, 3),  lane_of(further, 0), lane_of(further, 1),
                                  lane_of(further, 2), lane_of(further, 3)};
    UNROLL for (i32 turn = 1; turn <= BLUR_RUN; ++turn) {
      before[BLUR_RUN - turn] = next_before[BLUR_RUN - turn];
      after[turn - 1] = next_after[turn - 1];
      if (done + turn > radius) continue;
      UNROLL for (i32 index = 0; index < BLUR_RUN; ++index) {
        const float pair = before[(index + BLUR_RUN - turn) % BLUR_RUN] + after[(index + turn) % BLUR_RUN];
        sums[index] = add_tap(sums[index], pair, float_of(weight[turn - 1]), fixed);
      }
    }
    if (fixed || (done + BLUR_RUN) % BLUR_TAPS_PER_SUM != 0) continue;
    UNROLL for (i32 index = 0; index < BLUR_RUN; ++index) {
      set_aside[index] += sums[index];
      sums[index] = 0.0f;
    }
  }
  UNROLL for (i32 index = 0; index < BLUR_RUN; ++index) sums[index] += set_aside[index];
}

/// The first pass at sample `x` of the source's rows from `y` on, into at most `rows` dealt rows.
GENERIC(Sample)
MATH_FUNCTION void blur_run_down(GLOBAL const Sample* source, GLOBAL const u32x4* weights, BlurFrame frame,
                                 bool fixed, u32 x, u32 y, u32 rows, GLOBAL float* dealt) {
  const BlurLine line = {frame.source_stride / sizeof(Sample), 0, frame.source_rows};
  float sums[BLUR_RUN];
  filter_run(false, source + x, dealt, line, (i32)y, weights, (i32)frame.radius_down, fixed,
             empty_sum(fixed, frame.extra_bits), sums);
  const u32 plane = BLUR_PLANE(frame);
  const u32 place = dealt_index(x / frame.channels, plane, frame.channels) + x % frame.channels;
  UNROLL for (u32 index = 0; index < BLUR_RUN; ++index) {
    if (index < rows)
      dealt[index * BLUR_RUN * plane + place] = between_passes(sums[index], fixed, frame.extra_bits);
  }
}

/// The second pass, for one of a dealt row's runs.
GENERIC(Sample)
MATH_FUNCTION void blur_run_across(GLOBAL const float* dealt, GLOBAL const u32x4* weights, BlurFrame frame,
                                   bool fixed, u32 run, GLOBAL Sample* result_row) {
  const BlurLine line = {frame.channels, BLUR_PLANE(frame), frame.samples / frame.channels};
  const u32 channel = run % frame.channels;
  const u32 first = run / frame.channels * BLUR_RUN;
  float sums[BLUR_RUN];
  filter_run(true, result_row, dealt + channel, line, (i32)first, weights, (i32)frame.radius_across, fixed,
             empty_sum(fixed, BLUR_FRACTION_BITS + frame.extra_bits), sums);
  UNROLL for (u32 index = 0; index < BLUR_RUN; ++index) {
    if (first + index >= line.count) continue;
    const u32 bits = blurred_bits(sums[index], sizeof(Sample), fixed, frame.extra_bits);
    result_row[(first + index) * frame.channels + channel] =
        sizeof(Sample) == 4 ? (Sample)float_of(bits) : (Sample)bits;
  }
}

MATH_END

#endif
