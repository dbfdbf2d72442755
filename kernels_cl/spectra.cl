// The cube stages that take each pixel on its own: preparation, spectral angles and clusters.
#include "kernel.h"
#include "math/spectrum.h"

KERNEL prepare_bands(GLOBAL const float* RESTRICT raw, GLOBAL const float* RESTRICT white,
                     GLOBAL const float* RESTRICT dark, GLOBAL const BandTaps* RESTRICT taps,
                     GLOBAL const float* RESTRICT weights, GLOBAL float* RESTRICT prepared,
                     PrepareShape shape) {
  const u64 cell = (u64)GROUP_X * GROUP_SIZE + ITEM_IN_GROUP;
  const u32 pixel = (u32)(cell / shape.bands);
  if (pixel >= shape.pixels) return;
  const BandTaps own = taps[cell - (u64)pixel * shape.bands];
  const u64 raw_at = (u64)pixel * shape.raw_bands + own.first_band;
  const u64 white_at = (u64)(pixel % larger(shape.white_pixels, 1)) * shape.raw_bands + own.first_band;
  const u64 dark_at = (u64)(pixel % larger(shape.dark_pixels, 1)) * shape.raw_bands + own.first_band;
  float sum = 0.0f;
  for (u32 tap = 0; tap < own.count; ++tap) {
    const float black = shape.dark_pixels > 0 ? dark[dark_at + tap] : 0.0f;
    const float value = shape.white_pixels > 0 ? calibrated(raw[raw_at + tap], white[white_at + tap], black)
                                               : raw[raw_at + tap] - black;
    sum += weights[own.first_weight + tap] * value;
  }
  prepared[cell] = sum;
}

/// `lanes` neighbouring items share a pixel.
KERNEL normalise_spectra(GLOBAL float* values, u32 pixels, u32 bands, u32 lanes SCRATCH_PARAMETER) {
  DECLARE_SCRATCH;
  const u32 lane = ITEM_IN_GROUP % lanes;
  LOCAL float* ends = (LOCAL float*)scratch + 2 * (ITEM_IN_GROUP - lane);
  const u32 pixel = GROUP_X * (GROUP_SIZE / lanes) + ITEM_IN_GROUP / lanes;
  const u32 count = pixel < pixels ? bands : 0;
  GLOBAL float* row = values + (u64)smaller(pixel, pixels - 1) * bands;
  float lowest = INFINITY;
  float highest = -INFINITY;
  for (u32 band = lane; band < count; band += lanes) {
    lowest = at_most(row[band], lowest);
    highest = at_least(row[band], highest);
  }
  ends[2 * lane] = lowest;
  ends[2 * lane + 1] = highest;
  BARRIER();
  for (u32 other = 0; other < lanes; ++other) {
    lowest = at_most(ends[2 * other], lowest);
    highest = at_least(ends[2 * other + 1], highest);
  }
  for (u32 band = lane; band < count; band += lanes) row[band] = normalised(row[band], lowest, highest);
}

/// The references' scales are computed as the pixels' are, so that equal spectra are at exactly 0.
KERNEL unit_scales(GLOBAL const float* RESTRICT references, GLOBAL float* RESTRICT scales, u32 count,
                   u32 bands) {
  if (ITEM_X < count) scales[ITEM_X] = unit_scale(references + ITEM_X * bands, bands);
}

KERNEL spectral_angles(GLOBAL const float* RESTRICT values, GLOBAL const float* RESTRICT references,
                       GLOBAL const float* RESTRICT scales, GLOBAL u8* RESTRICT nearest,
                       GLOBAL float* RESTRICT chords, u32 pixels, u32 bands, u32 count) {
  if (ITEM_X >= pixels) return;
  float chord;
  nearest[ITEM_X] =
      (u8)nearest_by_angle(values + (u64)ITEM_X * bands, references, scales, count, bands, &chord);
  chords[ITEM_X] = chord;
}

KERNEL split_clusters(GLOBAL const float* RESTRICT values, GLOBAL const u8* RESTRICT parents,
                      GLOBAL const float* RESTRICT centres, GLOBAL u8* RESTRICT clusters, u32 pixels,
                      u32 bands, u32 first, u32 end) {
  if (ITEM_X >= pixels) return;
  clusters[ITEM_X] = (u8)follow_splits(values + (u64)ITEM_X * bands, parents, centres, bands, first, end,
                                       first > 0 ? clusters[ITEM_X] : 0);
}

/// An item takes one band of one part; see CLUSTER_PART. GROUP_Y is the side.
KERNEL sum_clusters(GLOBAL const float* RESTRICT values, GLOBAL const u8* RESTRICT clusters,
                    GLOBAL const float* RESTRICT centres, GLOBAL float* RESTRICT sums, u32 pixels, u32 bands,
                    u32 parent, u32 split) {
  const u64 item = (u64)GROUP_X * GROUP_SIZE + ITEM_IN_GROUP;
  const u32 part = (u32)(item / bands);
  const u32 band = (u32)(item % bands);
  if (part > (pixels - 1) / CLUSTER_PART) return;
  const u32 cluster = GROUP_Y == 0 ? parent : split + 1;
  const float centre = centres[(2 * split + GROUP_Y) * bands + band];
  float sum = 0.0f;
  float squares = 0.0f;
  float count = 0.0f;
#pragma unroll 8
  for (u32 pixel = part * CLUSTER_PART; pixel < smaller((part + 1) * CLUSTER_PART, pixels); ++pixel) {
    const bool member = clusters[pixel] == cluster;
    const float difference = (member ? values[(u64)pixel * bands + band] : centre) - centre;
    sum += difference;
    squares += difference * difference;
    count += member ? 1.0f : 0.0f;
  }
  GLOBAL float* own = sums + (u64)(2 * part + GROUP_Y) * cluster_sums_per_side(bands);
  own[band] = sum;
  own[bands + band] = squares;
  if (band == 0) own[2 * bands] = count;
}
