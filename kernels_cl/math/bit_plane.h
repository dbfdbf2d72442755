// Masks of one bit a pixel. Pixel x is bit x % 32 of word x / 32; the bits past a row's end are 0.
#ifndef SCLPP_MATH_BIT_PLANE_H
#define SCLPP_MATH_BIT_PLANE_H

#include "math/portable.h"

MATH_BEGIN

/// The size of an image of fewer than 2^31 pixels, with packed rows.
typedef struct {  // NOLINT(modernize-use-using)
  u32 width;
  u32 height;
  /// In a row of a mask.
  u32 words;
} Plane;

/// Distances count in these parts of a pixel.
#define DISTANCE_UNIT 64

MATH_FUNCTION u32 count_bits(u32 bits) {
#if defined(__OPENCL_VERSION__)
  return popcount(bits);
#elif defined(__CUDACC__)
  return __popc(bits);
#else
  // The builtin is a library call on plain x86-64.
  bits -= (bits >> 1) & 0x55555555U;
  bits = (bits & 0x33333333U) + ((bits >> 2) & 0x33333333U);
  return (((bits + (bits >> 4)) & 0x0F0F0F0FU) * 0x01010101U) >> 24;
#endif
}

MATH_FUNCTION u32 bits_up_to(u32 bit) {
  return 0xFFFFFFFFU >> (31 - bit);
}

/// A word of the mask, or of its complement if `flip` is all ones. A word outside the row is 0.
MATH_FUNCTION u32 word_at(GLOBAL const u32* mask, Plane plane, u32 flip, u32 word, u32 y) {
  if (word >= plane.words) return 0;
  return (mask[y * plane.words + word] ^ flip) & bits_up_to(smaller(plane.width - 1 - word * 32, 31));
}

/// How many bits are set in raster order, up to and with `bit` of this word. `rows` counts those before each
/// row, and `words` those before each word of its row.
MATH_FUNCTION u32 rank_of(GLOBAL const u32* mask, GLOBAL const u32* rows, GLOBAL const u32* words,
                          Plane plane, u32 word, u32 y, u32 bit) {
  const u32 index = y * plane.words + word;
  return rows[y] + words[index] + count_bits(mask[index] & bits_up_to(bit));
}

/// floor(DISTANCE_UNIT * sqrt(square)), for a square below 2^16.
MATH_FUNCTION u16 distance_of_square(i32 square) {
  const i32 scaled = square * DISTANCE_UNIT * DISTANCE_UNIT;
  const i32 estimate = (i32)(sqrtf((float)scaled) + 0.5F);  // NOLINT(bugprone-incorrect-roundings)
  return (u16)(estimate - (estimate * estimate > scaled ? 1 : 0));
}

MATH_END

#endif
