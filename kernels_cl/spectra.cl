// Calibrates, smooths and normalises spectra. Neighbouring items share a pixel, so that their reads are
// contiguous.
#include "kernel.h"
#include "math/spectrum.h"

/// `lanes` items share a pixel. It has `pitch` words of local memory: for its calibrated bands, its prepared
/// ones, and two for each lane.
KERNEL prepare_spectra(GLOBAL const float* RESTRICT raw, GLOBAL const float* RESTRICT white,
                       GLOBAL const float* RESTRICT dark, GLOBAL const BandTaps* RESTRICT taps,
                       GLOBAL const float* RESTRICT weights, GLOBAL float* RESTRICT prepared,
                       PrepareShape shape, u32 normalise, u32 lanes, u32 pitch SCRATCH_PARAMETER) {
  DECLARE_SCRATCH;
  const u32 lane = ITEM_IN_GROUP % lanes;
  const u32 wanted = GROUP_X * (GROUP_SIZE / lanes) + ITEM_IN_GROUP / lanes;
  const u32 pixel = smaller(wanted, shape.pixels - 1);
  LOCAL float* row = (LOCAL float*)scratch + ITEM_IN_GROUP / lanes * pitch;
  LOCAL float* ends = row + shape.raw_bands;
  GLOBAL const float* own_raw = raw + (u64)pixel * shape.raw_bands;
  // A missing reference is read from the cube, and not used.
  GLOBAL const float* own_white =
      shape.white_pixels > 0 ? white + (u64)(pixel % shape.white_pixels) * shape.raw_bands : own_raw;
  GLOBAL const float* own_dark =
      shape.dark_pixels > 0 ? dark + (u64)(pixel % shape.dark_pixels) * shape.raw_bands : own_raw;
  for (u32 first = lane; first < shape.raw_bands; first += 4 * lanes) {
    float values[4], whites[4], darks[4];
    UNROLL
    for (u32 step = 0; step < 4; ++step) {
      const u32 band = smaller(first + step * lanes, shape.raw_bands - 1);
      values[step] = own_raw[band];
      whites[step] = own_white[band];
      darks[step] = shape.dark_pixels > 0 ? own_dark[band] : 0.0f;
    }
    UNROLL
    for (u32 step = 0; step < 4; ++step) {
      if (first + step * lanes >= shape.raw_bands) continue;
      row[first + step * lanes] = shape.white_pixels > 0 ? calibrated(values[step], whites[step], darks[step])
                                                         : values[step] - darks[step];
    }
  }
  BARRIER();

  GLOBAL float* target = prepared + (u64)pixel * shape.bands;
  LOCAL float* held = ends + 2 * lanes;
  const u32 count = wanted == pixel ? shape.bands : 0;
  float lowest = INFINITY;
  float highest = -INFINITY;
  for (u32 band = lane; band < count; band += lanes) {
    const BandTaps own = taps[band];
    GLOBAL const float* own_weights = weights + own.first_weight;
    float sum = 0.0f;
#pragma unroll 2
    for (u32 tap = 0; tap < own.count; ++tap) sum += own_weights[tap] * row[own.first_band + tap];
    lowest = at_most(sum, lowest);
    highest = at_least(sum, highest);
    if (normalise != 0) {
      held[band] = sum;
    } else {
      target[band] = sum;
    }
  }
  ends[lane] = lowest;
  ends[lanes + lane] = highest;
  BARRIER();
  if (normalise == 0) return;
  for (u32 other = 0; other < lanes; ++other) {
    lowest = at_most(ends[other], lowest);
    highest = at_least(ends[lanes + other], highest);
  }
  for (u32 band = lane; band < count; band += lanes) target[band] = normalised(held[band], lowest, highest);
}
