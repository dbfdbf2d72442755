// Any filter on any device: two launches over a band of rows, with floats in between. blur_binomial.cl and
// blur_tile.cl are the fast paths.
#include "kernel.h"
#include "math/blur_runs.h"

GENERIC(Sample)
KERNEL blur_down(GLOBAL const Sample* RESTRICT source, GLOBAL const u32x4* RESTRICT weights,
                 GLOBAL float* RESTRICT band, BlurFrame frame, u32 band_top, u32 band_rows) {
  if (ITEM_X >= frame.samples) return;
  const u32 row = GROUP_Y * BLUR_RUN;
  const u32 y = frame.first_row + band_top + row;
  GLOBAL float* dealt = band + row * BLUR_RUN * BLUR_PLANE(frame);
  if (sizeof(Sample) == 1 && frame.fixed != 0) {
    blur_run_down(source, weights, frame, true, ITEM_X, y, band_rows - row, dealt);
  } else {
    blur_run_down(source, weights, frame, false, ITEM_X, y, band_rows - row, dealt);
  }
}

GENERIC(Sample)
KERNEL blur_across(GLOBAL const float* RESTRICT band, GLOBAL const u32x4* RESTRICT weights,
                   GLOBAL Sample* RESTRICT result, BlurFrame frame, u32 band_top) {
  if (ITEM_X >= BLUR_PLANE(frame)) return;
  GLOBAL const float* dealt = band + GROUP_Y * BLUR_RUN * BLUR_PLANE(frame);
  GLOBAL Sample* row = result + (band_top + GROUP_Y) * (frame.result_stride / sizeof(Sample));
  if (sizeof(Sample) == 1 && frame.fixed != 0) {
    blur_run_across(dealt, weights, frame, true, ITEM_X, row);
  } else {
    blur_run_across(dealt, weights, frame, false, ITEM_X, row);
  }
}
