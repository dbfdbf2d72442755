// How the blur kernels share out an image, for them and for the host that launches them.
#ifndef SCLPP_MATH_BLUR_SHAPES_H
#define SCLPP_MATH_BLUR_SHAPES_H

#include "math/portable.h"

MATH_BEGIN

enum {
  /// Neighbouring samples that one item writes.
  BLUR_CHUNK = 16,
  BINOMIAL_ROWS = 4,
  /// An item reads whole words around its chunk, up to this far past the chunk's start.
  BINOMIAL_REACH = BLUR_CHUNK + 8,

  TILE_GROUP = 128,
  TILE_ROWS = 16,
  /// With the border that the second pass needs.
  TILE_SAMPLES = 4 * TILE_GROUP,
  /// Eight rows then start in different banks.
  TILE_PITCH = TILE_SAMPLES + 4,
  TILE_LARGEST_RADIUS = 15,
  /// Wider samples run out of registers sooner.
  TILE_LARGEST_WIDE_RADIUS = 9
};

/// Zero past the filter's radius.
typedef struct {
  float down[TILE_LARGEST_RADIUS + 1];
  float across[TILE_LARGEST_RADIUS + 1];
} TileWeights;

/// The samples on either side of a tile's results, in whole vectors.
#define TILE_BORDER(radius, channels) (((radius) * (channels) + 3) / 4 * 4)

MATH_END

#endif
