// The way uphill from each pixel of a relief to a centre, and the sums over the pixels that share a centre.
// Of two equal pixels, the first in raster order counts as the higher.
#ifndef SCLPP_MATH_ASCENT_H
#define SCLPP_MATH_ASCENT_H

#include "math/bit_plane.h"

MATH_BEGIN

/// A step fits 16 bits. The background has 0, and a centre stays where it is.
#define STEP(dx, dy) ((u16)(((dy) + 128) * 256 + (dx) + 128))
#define STAY STEP(0, 0)

MATH_FUNCTION i32 step_x(u16 step) {
  return (step & 255) - 128;
}

MATH_FUNCTION i32 step_y(u16 step) {
  return (step >> 8) - 128;
}

MATH_FUNCTION u32 step_length(i32 dx, i32 dy) {
  return larger((u32)(dx < 0 ? -dx : dx), (u32)(dy < 0 ? -dy : dy));
}

/// Towards the highest of 3x3 heights.
MATH_FUNCTION u16 steepest_step(const u16* heights, u16 level) {
  u16 best = heights[0];
  u16 step = STEP(-1, -1);
  UNROLL
  for (i32 index = 1; index < 9; ++index) {
    step = heights[index] > best ? STEP(index % 3 - 1, index / 3 - 1) : step;
    best = heights[index] > best ? heights[index] : best;
  }
  return heights[4] > level ? step : 0;
}

MATH_FUNCTION i32 rounded_quotient(i32 dividend, i32 divisor) {
  return (2 * dividend + (dividend < 0 ? -divisor : divisor)) / (2 * divisor);
}

/// From a peak of 3x3 pixels to the highest pixel within `radius`, unless the line there dips by a sixteenth:
/// then the two belong to different nuclei.
MATH_FUNCTION u16 step_from_peak(GLOBAL const u16* relief, Plane plane, u32 x, u32 y, u32 radius, u32 level) {
  GLOBAL const u16* peak = relief + y * plane.width + x;
  const i32 width = (i32)plane.width;
  const i32 left = -(i32)smaller(x, radius);
  const i32 right = (i32)smaller(plane.width - 1 - x, radius);
  const i32 bottom = (i32)smaller(plane.height - 1 - y, radius);
  u32 best = 0;
  for (i32 dy = -(i32)smaller(y, radius); dy <= bottom; ++dy) {
    for (i32 dx = left; dx <= right; ++dx)
      best = larger(best, (u32)peak[dy * width + dx] << 16 | (0xFFFFU - STEP(dx, dy)));
  }
  const u16 step = (u16)~best;
  const i32 length = (i32)step_length(step_x(step), step_y(step));
  const u32 dip = larger(*peak * 15U / 16, level);
  for (i32 part = 1; part < length; ++part) {
    const i32 dx = rounded_quotient(step_x(step) * part, length);
    if (peak[rounded_quotient(step_y(step) * part, length) * width + dx] <= dip) return STAY;
  }
  return step;
}

/// Sums wrap round at 2^32. Those of coordinates are right again once moved to the centre as their origin.
typedef struct {  // NOLINT(modernize-use-using)
  u32 area;
  u32 x, y, xx, xy, yy;
  u32 density;
  /// Of the pixels' own thresholds.
  u32 threshold;
  /// Neighbours that belong elsewhere: right and below, and the two diagonals below.
  u32 straight_edges, diagonal_edges;
} PixelSums;

typedef struct {  // NOLINT(modernize-use-using)
  u32 centre_x, centre_y;
  PixelSums sums;
} NucleusSums;

/// Pixels side by side in a row. `first` counts in raster order.
typedef struct {  // NOLINT(modernize-use-using)
  u32 label, first, length;
} LabelRun;

MATH_FUNCTION void add_pixel(PixelSums* sums, GLOBAL const u32* labels, Plane plane, u32 x, u32 y,
                             u32 density, u32 threshold) {
  GLOBAL const u32* here = labels + y * plane.width + x;
  const bool has_right = x + 1 < plane.width;
  const bool has_below = y + 1 < plane.height;
  sums->area += 1;
  sums->x += x;
  sums->y += y;
  sums->xx += x * x;
  sums->xy += x * y;
  sums->yy += y * y;
  sums->density += density;
  sums->threshold += threshold;
  sums->straight_edges +=
      (u32)(!has_right || here[1] != *here) + (u32)(!has_below || here[plane.width] != *here);
  sums->diagonal_edges += (u32)(!has_below || x == 0 || here[plane.width - 1] != *here) +
                          (u32)(!has_below || !has_right || here[plane.width + 1] != *here);
}

/// A nucleus has this area, and its densities exceed their thresholds by enough in all.
typedef struct {  // NOLINT(modernize-use-using)
  u32 least_area;
  u32 excess;
  /// Added for each pixel, in 256ths.
  u32 excess_a_pixel;
  /// Taken off that, down to half, for each pixel of stoutness, which is the area over the perimeter.
  u32 allowance;
} SpeckRule;

MATH_FUNCTION bool is_speck(PixelSums sums, SpeckRule rule) {
  const u32 perimeter_sixteenths = 13 * sums.straight_edges + 9 * sums.diagonal_edges;
  const u32 allowed = rule.allowance * (256 * sums.area / larger(perimeter_sixteenths, 1)) / 16;
  const u32 each = rule.excess_a_pixel - smaller(allowed, rule.excess_a_pixel / 2);
  return sums.area < rule.least_area || sums.density < sums.threshold + rule.excess + sums.area * each / 256;
}

MATH_END

#endif
