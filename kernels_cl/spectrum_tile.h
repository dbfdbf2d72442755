// A tile of spectra in a group's registers. The group is a whole number of rows of items. A row takes
// MOMENT_LOADS pixels, and each of its items four bands of those.
#ifndef SCLPP_SPECTRUM_TILE_H
#define SCLPP_SPECTRUM_TILE_H

#include "kernel.h"
#include "math/moments.h"

typedef struct {
  u32 bands, rows, columns;
  u32 row, column;
} TilePlace;

MATH_FUNCTION TilePlace place_in_tile(u32 bands, u32 columns) {
  const TilePlace place = {bands, GROUP_SIZE / columns, columns, ITEM_IN_GROUP / columns,
                           ITEM_IN_GROUP % columns};
  return place;
}

MATH_FUNCTION u32 pixel_in_tile(TilePlace place, u32 step) {
  return step * place.rows + place.row;
}

/// One of an item's four bands, counted on from `first_band`. Either way, neighbours read neighbouring words.
MATH_FUNCTION u32 band_in_tile(TilePlace place, u32 first_band, u32 at) {
  return first_band + (place.bands % 4 == 0 ? 4 * place.column + at : place.column + at * place.columns);
}

/// Where an item leaves its part of a sum over a pixel's bands. Neighbouring pixels are in different banks.
MATH_FUNCTION u32 partial_sum_place(TilePlace place, u32 pixel, u32 column) {
  return pixel * (place.columns | 1) + column;
}

/// Starts all of an item's loads, from `count` spectra that are `pitch` apart. The last stands in for those
/// past the end. Bands past the end are 0.
MATH_FUNCTION void load_spectra(GLOBAL const float* corner, u32 count, u32 pitch, TilePlace place,
                                u32 first_band, float held[MOMENT_LOADS][4]) {
  if (place.bands % 4 == 0 && first_band + 4 * place.columns <= place.bands && (size_t)corner % 16 == 0) {
    UNROLL
    for (u32 step = 0; step < MOMENT_LOADS; ++step) {
      const u32 start = smaller(pixel_in_tile(place, step), count - 1) * pitch;
      const float4 four = *(GLOBAL const float4*)(corner + (start + first_band + 4 * place.column));
      held[step][0] = four.x;
      held[step][1] = four.y;
      held[step][2] = four.z;
      held[step][3] = four.w;
    }
    return;
  }
  UNROLL
  for (u32 step = 0; step < MOMENT_LOADS; ++step) {
    const u32 start = smaller(pixel_in_tile(place, step), count - 1) * pitch;
    UNROLL
    for (u32 at = 0; at < 4; ++at) {
      const u32 band = band_in_tile(place, first_band, at);
      const float value = corner[start + smaller(band, place.bands - 1)];
      held[step][at] = band < place.bands ? value : 0.0f;
    }
  }
}

#endif
