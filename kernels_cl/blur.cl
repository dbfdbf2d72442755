// Any filter on any device: two launches over a band of rows, one sample an item, with floats in between.
// blur_binomial.cl and blur_tile.cl are the fast paths.
#include "kernel.h"
#include "math/blur.h"

GENERIC(Sample)
KERNEL blur_down(GLOBAL const Sample* RESTRICT source, GLOBAL const float* RESTRICT weights,
                 GLOBAL float* RESTRICT band, BlurFrame frame, u32 band_top) {
  if (ITEM_X >= frame.samples) return;
  band[GROUP_Y * frame.samples + ITEM_X] =
      blur_down_at(source, weights, frame, ITEM_X, frame.first_row + band_top + GROUP_Y);
}

GENERIC(Sample)
KERNEL blur_across(GLOBAL const float* RESTRICT band, GLOBAL const float* RESTRICT weights,
                   GLOBAL Sample* RESTRICT result, BlurFrame frame, u32 band_top) {
  if (ITEM_X >= frame.samples) return;
  blur_across_at(band + GROUP_Y * frame.samples, weights, frame, ITEM_X,
                 result + (band_top + GROUP_Y) * (frame.result_stride / sizeof(Sample)));
}
