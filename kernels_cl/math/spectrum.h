// What the cube stages do with one pixel's spectrum.
#ifndef SCLPP_MATH_SPECTRUM_H
#define SCLPP_MATH_SPECTRUM_H

#include "math/portable.h"

MATH_BEGIN

enum { NO_CLASS = 255, SPECTRUM_LANES = 8, NAN_BITS = 0x7FC00000 };

MATH_FUNCTION bool is_finite_value(float value) {
  return fabsf(value) <= 0x1.fffffep127f;
}

/// The value itself if it is finite, and NaN otherwise.
MATH_FUNCTION float finite_or_nan(float value) {
  return value + value * 0.0f;
}

/// A value that is not finite stays so.
MATH_FUNCTION float calibrated(float raw, float white, float dark) {
  return white <= dark ? raw * 0.0f : (raw - dark) / (white - dark);
}

MATH_FUNCTION float normalised(float value, float lowest, float highest) {
  return highest > lowest ? (value - lowest) / (highest - lowest) : value * 0.0f;
}

/// Smoothing, cropping and averaging together make each prepared band a weighted sum of neighbouring raw
/// ones. Neighbours with equal weights share them.
typedef struct {
  u16 first_band, count;
  u32 first_weight;
} BandTaps;

typedef struct {
  u32 pixels, raw_bands, bands;
  /// The pixels of each reference, which repeat along the cube; 0 if there is none.
  u32 white_pixels, dark_pixels;
} PrepareShape;

MATH_FUNCTION float square(float value) {
  return value * value;
}

/// The end of a sum over the bands, in which each lane took every eighth.
#define SUM_OF_LANES(sums) \
  ((((sums)[0] + (sums)[4]) + ((sums)[1] + (sums)[5])) + (((sums)[2] + (sums)[6]) + ((sums)[3] + (sums)[7])))

/// The sum over the bands of (a * a_scale - b * b_scale)^2, in an order that is the same on every device.
MATH_FUNCTION float squared_distance(GLOBAL const float* a, float a_scale, GLOBAL const float* b,
                                     float b_scale, u32 bands) {
  float sums[SPECTRUM_LANES] = {0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f};
#if defined(__OPENCL_VERSION__) || defined(__CUDACC__)
  // Wide reads cost an item no more than narrow ones.
  const bool aligned = bands % 4 == 0 && ((size_t)a | (size_t)b) % 16 == 0;
  for (; aligned && bands >= SPECTRUM_LANES; bands -= SPECTRUM_LANES) {
    UNROLL
    for (int lane = 0; lane < SPECTRUM_LANES; lane += 4, a += 4, b += 4) {
      const float4 own = *(GLOBAL const float4*)a;
      const float4 other = *(GLOBAL const float4*)b;
      sums[lane] += square(own.x * a_scale - other.x * b_scale);
      sums[lane + 1] += square(own.y * a_scale - other.y * b_scale);
      sums[lane + 2] += square(own.z * a_scale - other.z * b_scale);
      sums[lane + 3] += square(own.w * a_scale - other.w * b_scale);
    }
  }
#endif
  for (; bands >= SPECTRUM_LANES; bands -= SPECTRUM_LANES, a += SPECTRUM_LANES, b += SPECTRUM_LANES) {
    SIDE_BY_SIDE
    for (int lane = 0; lane < SPECTRUM_LANES; ++lane)
      sums[lane] += square(a[lane] * a_scale - b[lane] * b_scale);
  }
  float sum = SUM_OF_LANES(sums);
  for (u32 band = 0; band < bands; ++band) sum += square(a[band] * a_scale - b[band] * b_scale);
  return sum;
}

/// The factor that makes a spectrum a unit vector.
MATH_FUNCTION float unit_scale(GLOBAL const float* spectrum, u32 bands) {
  return 1.0f / sqrtf(squared_distance(spectrum, 1.0f, spectrum, 0.0f, bands));
}

/// Angles are compared by the squared chord between unit vectors, which is exact near 0, where a cosine is
/// not. `scale` made the pixel such a vector. `least` starts as NaN, and ties go to the first.
MATH_FUNCTION void keep_nearest_angle(float chord_square, float scale, u32 reference, float* least,
                                      u32* nearest) {
  const bool is_nearer = (scale > 0.0f) & is_finite_value(chord_square) & !(chord_square >= *least);
  *least = is_nearer ? chord_square : *least;
  *nearest = is_nearer ? reference : *nearest;
}

MATH_END

#endif
