// The nearest reference to each spectrum by angle. A group holds a tile of spectra while it finds their
// lengths and then their distances, so the cube is read once. Only spectra too long for a row of `columns`
// items are read again, a stretch at a time (STRETCHES). Local memory has a float4 for each partial sum, and
// then a float for each pixel.
#include "spectrum_tile.h"

MATH_FUNCTION u32 stretches_of(TilePlace place) {
  return (place.bands - 1) / (4 * place.columns) + 1;
}

/// Waits for the partial sums, of `width` floats each. Where a pixel has many, all the items first add them
/// up into a few. Returns how many are left.
MATH_FUNCTION u32 gather_partial_sums(LOCAL float* partial, TilePlace place, u32 width) {
  enum { FEW = 6 };
  BARRIER();
  const u32 cells = place.columns > 32 ? MOMENT_LOADS * place.rows * FEW * width : 0;
  for (u32 cell = ITEM_IN_GROUP; cell < cells; cell += GROUP_SIZE) {
    LOCAL float* own = partial + partial_sum_place(place, cell / (FEW * width), 0) * width;
    float sum = 0.0f;
#pragma unroll 8
    for (u32 at = cell % (FEW * width); at < place.columns * width; at += FEW * width) sum += own[at];
    own[cell % (FEW * width)] = sum;
  }
  BARRIER();
  return cells > 0 ? (u32)FEW : place.columns;
}

/// The factors that make `count` spectra unit vectors. `held` is left with their last stretch.
MATH_FUNCTION void find_scales(GLOBAL const float* corner, u32 count, TilePlace place, u32 stretches,
                               float held[MOMENT_LOADS][4], LOCAL float* partial, LOCAL float* scales) {
  float sums[MOMENT_LOADS];
  UNROLL
  for (u32 step = 0; step < MOMENT_LOADS; ++step) sums[step] = 0.0f;
  for (u32 stretch = 0; stretch < stretches; ++stretch) {
    load_spectra(corner, count, place.bands, place, stretch * 4 * place.columns, held);
    UNROLL
    for (u32 cell = 0; cell < 4 * MOMENT_LOADS; ++cell)
      sums[cell / 4] = multiply_add(held[cell / 4][cell % 4], held[cell / 4][cell % 4], sums[cell / 4]);
  }
  UNROLL
  for (u32 step = 0; step < MOMENT_LOADS; ++step)
    partial[partial_sum_place(place, pixel_in_tile(place, step), place.column)] = sums[step];
  const u32 left = gather_partial_sums(partial, place, 1);
  for (u32 pixel = ITEM_IN_GROUP; pixel < MOMENT_LOADS * place.rows; pixel += GROUP_SIZE) {
    float sum = 0.0f;
#pragma unroll 8
    for (u32 column = 0; column < left; ++column) sum += partial[partial_sum_place(place, pixel, column)];
    scales[pixel] = 1.0f / sqrtf(sum);
  }
  BARRIER();
}

MATH_FUNCTION LOCAL float* scales_in(LOCAL u32* scratch, TilePlace place) {
  return (LOCAL float*)scratch + 4 * partial_sum_place(place, MOMENT_LOADS * place.rows, 0);
}

/// Makes the references unit vectors just as the pixels are made so, which puts equal spectra at exactly 0.
/// They go in lots of four, band after band, and `count` is rounded up with copies of the last.
KERNEL unit_references(GLOBAL const float* RESTRICT references, GLOBAL float* RESTRICT units, u32 count,
                       u32 bands, u32 columns SCRATCH_PARAMETER) {
  DECLARE_SCRATCH;
  const TilePlace place = place_in_tile(bands, columns);
  const u32 tile = MOMENT_LOADS * place.rows;
  const u32 begin = GROUP_X * tile;
  const u32 own_count = smaller(tile, count - begin);
  LOCAL float* scales = scales_in(scratch, place);
  float held[MOMENT_LOADS][4];
  find_scales(references + begin * bands, own_count, place, stretches_of(place), held, (LOCAL float*)scratch,
              scales);
  for (u32 cell = ITEM_IN_GROUP; cell < (own_count + 3) / 4 * 4 * bands; cell += GROUP_SIZE) {
    const u32 own = smaller(cell / 4 / bands * 4 + cell % 4, own_count - 1);
    units[begin * bands + cell] = references[(begin + own) * bands + cell / 4 % bands] * scales[own];
  }
}

/// Adds the squared distances from a lot of unit references to an item's partial sums, for one stretch.
MATH_FUNCTION void add_distances(float held[MOMENT_LOADS][4], GLOBAL const float4* lot, TilePlace place,
                                 u32 first_band, LOCAL const float* scales, LOCAL float4* partial) {
  const float4 zeros = {0.0f, 0.0f, 0.0f, 0.0f};
  float4 units[4];
  UNROLL
  for (u32 at = 0; at < 4; ++at) {
    const u32 band = band_in_tile(place, first_band, at);
    units[at] = zeros;
    if (band < place.bands) units[at] = lot[band];
  }
  UNROLL
  for (u32 step = 0; step < MOMENT_LOADS; ++step) {
    const float scale = scales[pixel_in_tile(place, step)];
    LOCAL float4* own = partial + partial_sum_place(place, pixel_in_tile(place, step), place.column);
    float4 sums = zeros;
    if (first_band > 0) sums = *own;
    UNROLL
    for (u32 at = 0; at < 4; ++at) {
      const float value = held[step][at] * scale;
      sums.x = multiply_add(value - units[at].x, value - units[at].x, sums.x);
      sums.y = multiply_add(value - units[at].y, value - units[at].y, sums.y);
      sums.z = multiply_add(value - units[at].z, value - units[at].z, sums.z);
      sums.w = multiply_add(value - units[at].w, value - units[at].w, sums.w);
    }
    *own = sums;
  }
}

/// Between the lots, `chords` holds the least square so far.
WITH_FLAG(STRETCHES)
KERNEL spectral_angles(GLOBAL const float* RESTRICT values, GLOBAL const float4* RESTRICT units,
                       GLOBAL u8* RESTRICT nearest, GLOBAL float* RESTRICT chords, u32 pixels, u32 bands,
                       u32 columns, u32 references SCRATCH_PARAMETER) {
  DECLARE_SCRATCH;
  const TilePlace place = place_in_tile(bands, columns);
  const u32 begin = GROUP_X * MOMENT_LOADS * place.rows;
  const u32 count = smaller(MOMENT_LOADS * place.rows, pixels - begin);
  GLOBAL const float* corner = values + (u64)begin * bands;
  LOCAL float4* partial = (LOCAL float4*)scratch;
  LOCAL float* scales = scales_in(scratch, place);
  float held[MOMENT_LOADS][4];
  const u32 stretches = STRETCHES ? stretches_of(place) : 1;
  find_scales(corner, count, place, stretches, held, (LOCAL float*)scratch, scales);

  for (u32 first = 0; first < references; first += 4) {
    for (u32 stretch = 0; stretch < stretches; ++stretch) {
      const u32 first_band = stretch * 4 * columns;
      if (STRETCHES) load_spectra(corner, count, bands, place, first_band, held);
      add_distances(held, units + first / 4 * bands, place, first_band, scales, partial);
    }
    const u32 left = gather_partial_sums((LOCAL float*)scratch, place, 4);
    for (u32 pixel = ITEM_IN_GROUP; pixel < count; pixel += GROUP_SIZE) {
      float sums[4] = {0.0f, 0.0f, 0.0f, 0.0f};
#pragma unroll 4
      for (u32 column = 0; column < left; ++column) {
        const float4 four = partial[partial_sum_place(place, pixel, column)];
        sums[0] += four.x;
        sums[1] += four.y;
        sums[2] += four.z;
        sums[3] += four.w;
      }
      u32 best = first > 0 ? nearest[begin + pixel] : (u32)NO_CLASS;
      float least = first > 0 ? chords[begin + pixel] : float_of(NAN_BITS);
      UNROLL
      for (u32 slot = 0; slot < 4; ++slot)
        keep_nearest_angle(sums[slot], scales[pixel], first + slot, &least, &best);
      nearest[begin + pixel] = (u8)best;
      chords[begin + pixel] = first + 4 < references ? least : sqrtf(least);
    }
    BARRIER();
  }
}
