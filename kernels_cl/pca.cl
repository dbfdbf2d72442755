// The passes over a cube that PCA needs: sums of products (see math/moments.h), projection, and a projection
// that also multiplies its direction by the covariance.
#include "spectrum_tile.h"

KERNEL pilot_means(GLOBAL const float* RESTRICT values, GLOBAL float* RESTRICT shifts, MomentsShape shape) {
  if (ITEM_X < shape.bands)
    shifts[ITEM_X] =
        pilot_mean(values + (u64)shape.first_pixel * shape.bands + ITEM_X, shape.pixels, shape.pitch);
}

MATH_FUNCTION float4 minus(float4 four, float4 other) {
  four.x -= other.x;
  four.y -= other.y;
  four.z -= other.z;
  four.w -= other.w;
  return four;
}

/// Four values of a spectrum from band `column`; zeros past its end.
MATH_FUNCTION float4 load_quad(GLOBAL const float* row, u32 column, u32 bands, bool aligned) {
  float4 four = {0.0f, 0.0f, 0.0f, 0.0f};
  if (aligned) {
    if (column < bands) four = *(GLOBAL const float4*)(row + column);
    return four;
  }
  if (column < bands) four.x = row[column];
  if (column + 1 < bands) four.y = row[column + 1];
  if (column + 2 < bands) four.z = row[column + 2];
  if (column + 3 < bands) four.w = row[column + 3];
  return four;
}

/// Fills the tile with the shifted rows of `count` pixels, and marks the invalid ones. An
/// item starts all its loads before it uses any, so it waits for memory once.
MATH_FUNCTION void load_tile(GLOBAL const float* rows, u32 count, MomentsShape shape, bool aligned,
                             LOCAL const float4* shifts, LOCAL float4* tile, LOCAL u32* invalid) {
  const u32 quads = 2 * shape.blocks;
  for (u32 lot = ITEM_IN_GROUP; lot < count * quads; lot += MOMENT_LOADS * GROUP_SIZE) {
    float4 loaded[MOMENT_LOADS];
    UNROLL
    for (u32 step = 0; step < MOMENT_LOADS; ++step) {
      const u32 cell = smaller(lot + step * GROUP_SIZE, count * quads - 1);
      const u32 pixel = cell * shape.inverse_quads >> 22;
      loaded[step] = load_quad(rows + pixel * shape.pitch, 4 * (cell - pixel * quads), shape.bands, aligned);
    }
    u32 found = 0;
    UNROLL
    for (u32 step = 0; step < MOMENT_LOADS; ++step) {
      const u32 cell = smaller(lot + step * GROUP_SIZE, count * quads - 1);
      const u32 pixel = cell * shape.inverse_quads >> 22;
      const float4 four = minus(loaded[step], shifts[cell - pixel * quads]);
      if (lot + step * GROUP_SIZE < count * quads) tile[cell] = four;
      found |= is_finite_value((four.x + four.y) + (four.z + four.w)) ? 0 : 1U << step;
    }
    for (; found != 0; found &= found - 1) {
      const u32 pixel = smaller(lot + lowest_bit(found) * GROUP_SIZE, count * quads - 1) / quads;
      atomic_or(invalid, 1);
      atomic_or(invalid + 1 + pixel / 32, 1U << pixel % 32);
    }
  }
}

/// Pairs are numbered (0, 0), (0, 1), (1, 1), (0, 2), ... A part of `sums` holds 64 products, each for every
/// pair.
KERNEL sum_products(GLOBAL const float* RESTRICT values, GLOBAL const float* RESTRICT shifts,
                    GLOBAL float* RESTRICT sums, MomentsShape shape SCRATCH_PARAMETER) {
  DECLARE_SCRATCH;
  // The marks for even tiles and for odd ones.
  LOCAL u32* invalid = scratch;
  const u32 quads = 2 * shape.blocks;
  LOCAL float4* shift_row = (LOCAL float4*)(scratch + 2 * MOMENT_MARKS);
  LOCAL float4* tile = shift_row + quads;
  for (u32 column = ITEM_IN_GROUP; column < 4 * quads; column += GROUP_SIZE) {
    ((LOCAL float*)shift_row)[column] = column < shape.bands    ? shifts[column]
                                        : column == shape.bands ? -1.0f
                                                                : 0.0f;
  }
  const u32 phases = GROUP_SIZE / shape.group_pairs;
  const u32 phase = ITEM_IN_GROUP / shape.group_pairs;
  const u32 pair = GROUP_Y * shape.group_pairs + ITEM_IN_GROUP % shape.group_pairs;
  const bool has_pair = phase < phases && pair < shape.pairs;
  u32 first = pair;
  u32 second = 0;
  while (first > second) first -= ++second;

  float products[64];
  UNROLL
  for (int cell = 0; cell < 64; ++cell) products[cell] = 0.0f;
  for (u32 word = ITEM_IN_GROUP; word < MOMENT_MARKS; word += GROUP_SIZE) invalid[word] = 0;
  const u32 end = smaller((GROUP_X + 1) * shape.group_pixels, shape.pixels);
  for (u32 begin = GROUP_X * shape.group_pixels, parity = 0; begin < end;
       begin += shape.tile, parity ^= MOMENT_MARKS) {
    const u32 count = smaller(shape.tile, end - begin);
    GLOBAL const float* rows = values + (u64)shape.first_pixel * shape.bands + (u64)begin * shape.pitch;
    BARRIER();
    for (u32 word = ITEM_IN_GROUP; word < MOMENT_MARKS; word += GROUP_SIZE)
      invalid[(parity ^ MOMENT_MARKS) + word] = 0;
    if (shape.bands % 4 == 0 && (size_t)values % 16 == 0) {
      load_tile(rows, count, shape, true, shift_row, tile, invalid + parity);
    } else {
      load_tile(rows, count, shape, false, shift_row, tile, invalid + parity);
    }
    BARRIER();
    const bool any_invalid = invalid[parity] != 0;
    for (u32 pixel = phase; pixel < count && has_pair; pixel += phases) {
      if (any_invalid && (invalid[parity + 1 + pixel / 32] >> pixel % 32 & 1) != 0) continue;
      LOCAL const float4* row = tile + pixel * quads;
      const float4 a0 = row[first], a1 = row[shape.blocks + first], b0 = row[second],
                   b1 = row[shape.blocks + second];
      const float a[8] = {a0.x, a0.y, a0.z, a0.w, a1.x, a1.y, a1.z, a1.w};
      const float b[8] = {b0.x, b0.y, b0.z, b0.w, b1.x, b1.y, b1.z, b1.w};
      UNROLL
      for (int cell = 0; cell < 64; ++cell)
        products[cell] = multiply_add(a[cell / 8], b[cell % 8], products[cell]);
    }
  }
  if (has_pair) {
    GLOBAL float* own = sums + (u64)(GROUP_X * phases + phase) * 64 * shape.pairs + pair;
    UNROLL
    for (int cell = 0; cell < 64; ++cell) own[cell * shape.pairs] = products[cell];
  }
}

MATH_FUNCTION void add_keeping_lost(float term, float* sum, float* lost) {
  const float next = *sum + term;
  const float taken = next - *sum;
  *lost += (*sum - (next - taken)) + (term - taken);
  *sum = next;
}

/// Adds up `count` parts, and writes two: the rounded sum, and what rounding lost. A group takes `width`
/// places, and shares out the parts among its rows of items. An item has two words of local memory.
KERNEL sum_parts(GLOBAL const float* RESTRICT parts, GLOBAL float* RESTRICT sums, u32 first_sum, u32 count,
                 u32 length, u32 width SCRATCH_PARAMETER) {
  DECLARE_SCRATCH;
  LOCAL float* shared = (LOCAL float*)scratch;
  const u32 rows = GROUP_SIZE / width;
  const u32 place = GROUP_X * width + ITEM_IN_GROUP % width;
  float sum = 0.0f;
  float lost = 0.0f;
  for (u32 first = ITEM_IN_GROUP / width; first < count && place < length; first += 16 * rows) {
    float terms[16];
    UNROLL
    for (u32 at = 0; at < 16; ++at)
      terms[at] = parts[(u64)smaller(first + at * rows, count - 1) * length + place];
    UNROLL
    for (u32 at = 0; at < 16; ++at)
      add_keeping_lost(first + at * rows < count ? terms[at] : 0.0f, &sum, &lost);
  }
  shared[ITEM_IN_GROUP] = sum;
  shared[GROUP_SIZE + ITEM_IN_GROUP] = lost;
  BARRIER();
  if (ITEM_IN_GROUP >= width || place >= length) return;
#pragma unroll 8
  for (u32 other = ITEM_IN_GROUP + width; other < GROUP_SIZE; other += width) {
    add_keeping_lost(shared[other], &sum, &lost);
    lost += shared[GROUP_SIZE + other];
  }
  sums[first_sum + place] = sum;
  sums[first_sum + length + place] = lost;
}

/// `lanes` neighbouring items share a pixel, for WIDTH components from GROUP_Y * WIDTH on. `basis` holds the
/// mean, then the components, then an offset for each.
WITH_NUMBER(WIDTH)
KERNEL project(GLOBAL const float* RESTRICT values, GLOBAL const float* RESTRICT basis,
               GLOBAL float* RESTRICT projected, u32 first_pixel, u32 pixels, u32 bands, u32 components,
               u32 lanes SCRATCH_PARAMETER) {
  DECLARE_SCRATCH;
  LOCAL float* partial = (LOCAL float*)scratch;
  const u32 lane = ITEM_IN_GROUP % lanes;
  const u32 pixel = GROUP_X * (GROUP_SIZE / lanes) + ITEM_IN_GROUP / lanes;
  GLOBAL const float* row = values + (u64)smaller(pixel, pixels - 1) * bands;
  GLOBAL const float* vectors[WIDTH];
  float sums[WIDTH];
  UNROLL
  for (u32 slot = 0; slot < WIDTH; ++slot) {
    vectors[slot] = basis + (1 + smaller(GROUP_Y * WIDTH + slot, components - 1)) * bands;
    sums[slot] = 0.0f;
  }
  const u32 in_quads = bands % 4 == 0 && (size_t)values % 16 == 0 ? bands : 0;
#pragma unroll 4
  for (u32 band = 4 * lane; band < in_quads; band += 4 * lanes) {
    const float4 four = minus(*(GLOBAL const float4*)(row + band), *(GLOBAL const float4*)(basis + band));
    UNROLL
    for (u32 slot = 0; slot < WIDTH; ++slot) {
      const float4 weights = *(GLOBAL const float4*)(vectors[slot] + band);
      sums[slot] += (four.x * weights.x + four.y * weights.y) + (four.z * weights.z + four.w * weights.w);
    }
  }
#pragma unroll 8
  for (u32 band = in_quads + lane; band < bands; band += lanes) {
    const float value = row[band] - basis[band];
    UNROLL
    for (u32 slot = 0; slot < WIDTH; ++slot)
      sums[slot] = multiply_add(value, vectors[slot][band], sums[slot]);
  }
  UNROLL
  for (u32 slot = 0; slot < WIDTH; ++slot) partial[slot * GROUP_SIZE + ITEM_IN_GROUP] = sums[slot];
  BARRIER();
  for (u32 slot = lane; slot < WIDTH && GROUP_Y * WIDTH + slot < components && pixel < pixels;
       slot += lanes) {
    const u32 component = GROUP_Y * WIDTH + slot;
    float sum = basis[(1 + components) * bands + component];
    for (u32 other = 0; other < lanes; ++other)
      sum += partial[slot * GROUP_SIZE + ITEM_IN_GROUP - lane + other];
    projected[(u64)(first_pixel + pixel) * components + component] = finite_or_nan(sum);
  }
}

/// A row of the tile has all the bands. The pixels are `pitch` values apart. Each group writes one part of
/// `sums`.
KERNEL project_and_sum(GLOBAL const float* RESTRICT values, GLOBAL const float* RESTRICT basis,
                       GLOBAL float* RESTRICT projected, GLOBAL float* RESTRICT sums, u32 pixels, u32 bands,
                       u32 pitch, u32 group_pixels SCRATCH_PARAMETER) {
  DECLARE_SCRATCH;
  const TilePlace place = place_in_tile(bands, (bands + 3) / 4);
  const u32 tile = MOMENT_LOADS * place.rows;
  LOCAL float* dots = (LOCAL float*)scratch;
  LOCAL float* partial = dots + tile;
  float shifts[4], weights[4], totals[SUMS_PER_BAND][4];
  UNROLL
  for (u32 at = 0; at < 4; ++at) {
    const u32 band = band_in_tile(place, 0, at);
    shifts[at] = band < bands ? basis[band] : 0.0f;
    weights[at] = band < bands ? basis[bands + band] : 0.0f;
    totals[PULL_SUMS][at] = totals[SHIFTED_SUMS][at] = totals[SQUARE_SUMS][at] = 0.0f;
  }
  float valid = 0.0f;

  const u32 end = smaller((GROUP_X + 1) * group_pixels, pixels);
  for (u32 begin = GROUP_X * group_pixels; begin < end; begin += tile) {
    const u32 count = smaller(tile, end - begin);
    float held[MOMENT_LOADS][4];
    load_spectra(values + (u64)begin * pitch, count, pitch, place, 0, held);
    UNROLL
    for (u32 step = 0; step < MOMENT_LOADS; ++step) {
      float dot = 0.0f;
      UNROLL
      for (u32 at = 0; at < 4; ++at) {
        held[step][at] -= shifts[at];
        dot = multiply_add(held[step][at], weights[at], dot);
      }
      partial[partial_sum_place(place, pixel_in_tile(place, step), place.column)] = dot;
    }
    BARRIER();
    for (u32 pixel = ITEM_IN_GROUP; pixel < count; pixel += GROUP_SIZE) {
      float dot = 0.0f;
#pragma unroll 8
      for (u32 other = 0; other < place.columns; ++other)
        dot += partial[partial_sum_place(place, pixel, other)];
      dots[pixel] = dot;
      projected[begin + pixel] = finite_or_nan(dot + basis[2 * bands]);
    }
    BARRIER();
    UNROLL
    for (u32 step = 0; step < MOMENT_LOADS; ++step) {
      const float dot = dots[smaller(pixel_in_tile(place, step), count - 1)];
      if (pixel_in_tile(place, step) >= count || !is_finite_value(dot)) continue;
      valid += 1.0f;
      UNROLL
      for (u32 at = 0; at < 4; ++at) {
        totals[PULL_SUMS][at] = multiply_add(dot, held[step][at], totals[PULL_SUMS][at]);
        totals[SHIFTED_SUMS][at] += held[step][at];
        totals[SQUARE_SUMS][at] = multiply_add(held[step][at], held[step][at], totals[SQUARE_SUMS][at]);
      }
    }
  }

  const u32 length = SUMS_PER_BAND * bands + 1;
  UNROLL
  for (u32 cell = 0; cell < 4 * SUMS_PER_BAND; ++cell) {
    const u32 band = band_in_tile(place, 0, cell % 4);
    if (band < bands) partial[place.row * length + cell / 4 * bands + band] = totals[cell / 4][cell % 4];
  }
  if (place.column == 0) partial[place.row * length + length - 1] = valid;
  BARRIER();
  for (u32 cell = ITEM_IN_GROUP; cell < length; cell += GROUP_SIZE) {
    float sum = 0.0f;
    for (u32 other = 0; other < place.rows; ++other) sum += partial[other * length + cell];
    sums[(u64)GROUP_X * length + cell] = sum;
  }
}
