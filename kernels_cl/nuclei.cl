// The stages of nucleus segmentation. An item takes a pixel unless it says otherwise. The CPU runs the first
// few as they stand, and the others a row at a time (backends/openmp/).
#include "items.h"
#include "math/ascent.h"
#include "math/patches.h"
#include "math/stain.h"

MATH_BEGIN

ITEM_KERNEL convert_to_hsv(GLOBAL const u8* RESTRICT rgb, GLOBAL u8* RESTRICT hsv, u64 stride,
                           Plane plane ITEM_PARAMETERS) {
  TAKE_ITEM;
  GLOBAL const u8* in = rgb + y * stride + (u64)x * 3;
  GLOBAL u8* out = hsv + (u64)(y * plane.width + x) * 3;
  const Hexcone colour = hexcone_of(in[0], in[1], in[2]);
  out[0] = (u8)(colour.hue_by_chroma / larger(colour.chroma, 1));
  out[1] = (u8)(255U * colour.chroma / larger(colour.value, 1));
  out[2] = (u8)colour.value;
}

/// An item takes a pixel of the sheet. A patch's edge repeats to the end of its slot, as a blur would have
/// it.
ITEM_KERNEL gather_patches(GLOBAL const u8* RESTRICT rgb, GLOBAL const Patch* RESTRICT patches,
                           GLOBAL u8* RESTRICT gathered, u64 stride, Sheet sheet ITEM_PARAMETERS) {
  TAKE_ITEM;
  const Patch patch = patches[y / sheet.slot_height];
  const u32 column = smaller(larger(x, sheet.border) - sheet.border, patch.width - 1);
  const u32 row = smaller(larger(y % sheet.slot_height, sheet.border) - sheet.border, patch.height - 1);
  GLOBAL const u8* in = rgb + (patch.top + row) * stride + (u64)(patch.left + column) * 3;
  GLOBAL u8* out = gathered + (u64)(y * sheet.width + x) * 3;
  out[0] = in[0];
  out[1] = in[1];
  out[2] = in[2];
}

/// `rows` rows of items take a patch of the sheet, and an item at most one density and one colour.
ITEM_KERNEL count_patches(GLOBAL PatchCounts* counts, GLOBAL const u8* RESTRICT rgb,
                          GLOBAL const u8* RESTRICT density, GLOBAL const Patch* RESTRICT patches, u64 stride,
                          Sheet sheet, u32 rows ITEM_PARAMETERS) {
  TAKE_ITEM;
  const Patch patch = patches[y / rows];
  GLOBAL u32* bins = counts[y / rows].bins;
  const u32 top = y / rows * sheet.slot_height + sheet.border;
  const u32 row = y % rows;
  if (2 * x < patch.width && 2 * row < patch.height)
    ADD(bins[density[(top + 2 * row) * sheet.width + sheet.border + 2 * x]], 1);
  if (3 * x >= patch.width || 3 * row >= patch.height) return;
  GLOBAL const u8* colour = rgb + (top + 3 * row) * stride + (u64)(sheet.border + 3 * x) * 3;
  ADD(bins[256 + colour[0]], 1);
  ADD(bins[512 + colour[1]], 1);
  ADD(bins[768 + colour[2]], 1);
}

/// An item takes a word of the centres' mask.
ITEM_KERNEL start_sums(GLOBAL const u32* RESTRICT centres, GLOBAL const u32* RESTRICT rows,
                       GLOBAL const u32* RESTRICT words, GLOBAL NucleusSums* RESTRICT nuclei,
                       Plane plane ITEM_PARAMETERS) {
  TAKE_ITEM;
  u32 number = rows[y] + words[y * plane.words + x];
  for (u32 bits = centres[y * plane.words + x]; bits != 0; bits &= bits - 1) {
    const NucleusSums empty = {x * 32 + lowest_bit(bits), y, {0, 0, 0, 0, 0, 0, 0, 0, 0, 0}};
    nuclei[number++] = empty;
  }
}

/// An item takes a nucleus.
ITEM_KERNEL mark_kept(GLOBAL const NucleusSums* RESTRICT nuclei, GLOBAL u32* RESTRICT kept,
                      SpeckRule rule ITEM_PARAMETERS) {
  TAKE_ITEM;
  kept[x] = is_speck(nuclei[x].sums, rule) ? 0 : 1;
}

/// An item takes a nucleus. `renamed` gets the new label of each old one, and of 0.
ITEM_KERNEL gather_kept(GLOBAL const NucleusSums* RESTRICT nuclei, GLOBAL const u32* RESTRICT kept_before,
                        GLOBAL NucleusSums* RESTRICT kept, GLOBAL u32* RESTRICT renamed ITEM_PARAMETERS) {
  TAKE_ITEM;
  const bool stays = kept_before[x + 1] != kept_before[x];
  if (stays) kept[kept_before[x]] = nuclei[x];
  renamed[x + 1] = stays ? kept_before[x + 1] : 0;
  if (x == 0) renamed[0] = 0;
}

ITEM_KERNEL rename_labels(GLOBAL u32* RESTRICT labels, GLOBAL const u32* RESTRICT renamed ITEM_PARAMETERS) {
  TAKE_ITEM;
  labels[x] = renamed[labels[x]];
}

MATH_FUNCTION void add_sums(GLOBAL PixelSums* total, const PixelSums* part) {
  atomic_add(&total->area, part->area);
  atomic_add(&total->x, part->x);
  atomic_add(&total->y, part->y);
  atomic_add(&total->xx, part->xx);
  atomic_add(&total->xy, part->xy);
  atomic_add(&total->yy, part->yy);
  atomic_add(&total->density, part->density);
  atomic_add(&total->threshold, part->threshold);
  atomic_add(&total->straight_edges, part->straight_edges);
  atomic_add(&total->diagonal_edges, part->diagonal_edges);
}

#ifdef KERNEL

ITEM_KERNEL stain_density(GLOBAL const u8* RESTRICT rgb, GLOBAL u8* RESTRICT density, u64 stride, Plane plane,
                          HsvGate gate ITEM_PARAMETERS) {
  TAKE_ITEM;
  GLOBAL const u8* in = rgb + y * stride + (u64)x * 3;
  density[y * plane.width + x] = haematoxylin(in[0], in[1], in[2], gate);
}

/// An item takes a cell.
ITEM_KERNEL average_cells(GLOBAL const u8* RESTRICT density, GLOBAL u8* RESTRICT cells, Plane plane,
                          StainLevels levels ITEM_PARAMETERS) {
  TAKE_ITEM;
  u32 sum = 0;
  UNROLL
  for (u32 index = 0; index < CELL * CELL; ++index) {
    sum += density[smaller(y * CELL + index / CELL, plane.height - 1) * plane.width +
                   smaller(x * CELL + index % CELL, plane.width - 1)];
  }
  cells[ITEM_X] = cell_density(sum, levels);
}

/// An item takes a cell, and `grid` is their plane.
ITEM_KERNEL cell_thresholds(GLOBAL const u8* RESTRICT cells, GLOBAL const u8* RESTRICT means,
                            GLOBAL u8* RESTRICT thresholds, Plane grid, StainLevels levels,
                            u32 radius ITEM_PARAMETERS) {
  TAKE_ITEM;
  u32 darkest = 0;
  for (u32 row = y - smaller(y, radius); row <= smaller(y + radius, grid.height - 1); ++row) {
    for (u32 column = x - smaller(x, radius); column <= smaller(x + radius, grid.width - 1); ++column)
      darkest = larger(darkest, cells[row * grid.width + column]);
  }
  thresholds[ITEM_X] = local_threshold(means[ITEM_X], (i32)darkest, levels);
}

MATH_FUNCTION u8 threshold_at(GLOBAL const u8* thresholds, Plane plane, u32 x, u32 y) {
  return thresholds[y / CELL * ((plane.width + CELL - 1) / CELL) + x / CELL];
}

/// An item takes a byte of the mask, whose words are little-endian.
ITEM_KERNEL apply_thresholds(GLOBAL const u8* RESTRICT density, GLOBAL const u8* RESTRICT thresholds,
                             GLOBAL u8* RESTRICT mask, Plane plane ITEM_PARAMETERS) {
  TAKE_ITEM;
  u32 bits = 0;
  UNROLL
  for (u32 bit = 0; bit < 8; ++bit) {
    const u32 column = smaller(x * 8 + bit, plane.width - 1);
    const bool is_dense = density[y * plane.width + column] > threshold_at(thresholds, plane, column, y);
    bits |= (is_dense && column == x * 8 + bit ? 1U : 0U) << bit;
  }
  mask[ITEM_X] = (u8)bits;
}

/// `centres` starts clear.
ITEM_KERNEL find_steps(GLOBAL const u16* RESTRICT relief, GLOBAL u16* RESTRICT steps, GLOBAL u32* centres,
                       Plane plane, u32 radius, u32 level ITEM_PARAMETERS) {
  TAKE_ITEM;
  u16 step = 0;
  if (relief[ITEM_X] > level) {
    u16 heights[9];
    UNROLL
    for (u32 index = 0; index < 9; ++index) {
      const u32 column = x + index % 3 - 1;
      const u32 row = y + index / 3 - 1;
      heights[index] = column < plane.width && row < plane.height ? relief[row * plane.width + column] : 0;
    }
    step = steepest_step(heights, (u16)level);
    if (step == STAY) step = step_from_peak(relief, plane, x, y, radius, level);
    if (step == STAY) atomic_or(centres + y * plane.words + x / 32, 1U << x % 32);
  }
  steps[ITEM_X] = step;
}

ITEM_KERNEL follow_steps(GLOBAL const u16* RESTRICT steps, GLOBAL const u32* RESTRICT centres,
                         GLOBAL const u32* RESTRICT rows, GLOBAL const u32* RESTRICT words,
                         GLOBAL u32* RESTRICT labels, Plane plane, u32 reach ITEM_PARAMETERS) {
  TAKE_ITEM;
  u32 column = x;
  u32 row = y;
  u32 length = 0;
  u16 step = steps[ITEM_X];
  while (step != 0 && step != STAY) {
    column += step_x(step);
    row += step_y(step);
    length += step_length(step_x(step), step_y(step));
    step = length <= reach ? steps[row * plane.width + column] : 0;
  }
  labels[ITEM_X] = step == 0 ? 0 : rank_of(centres, rows, words, plane, column / 32, row, column % 32);
}

/// An item walks down `rows` pixels, and adds to a nucleus when it leaves it.
ITEM_KERNEL sum_pixels(GLOBAL const u32* RESTRICT labels, GLOBAL const u8* RESTRICT density,
                       GLOBAL const u8* RESTRICT thresholds, GLOBAL NucleusSums* nuclei, Plane plane,
                       u32 rows ITEM_PARAMETERS) {
  TAKE_ITEM;
  const PixelSums nothing = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
  PixelSums sums = nothing;
  const u32 end = smaller((y + 1) * rows, plane.height);
  u32 label = labels[y * rows * plane.width + x];
  for (u32 row = y * rows; row < end; ++row) {
    const u32 next = row + 1 < end ? labels[(row + 1) * plane.width + x] : 0;
    if (label != 0) {
      add_pixel(&sums, labels, plane, x, row, density[row * plane.width + x],
                threshold_at(thresholds, plane, x, row));
      if (next != label) {
        add_sums(&nuclei[label - 1].sums, &sums);
        sums = nothing;
      }
    }
    label = next;
  }
}

/// An item takes a byte of the mask.
ITEM_KERNEL mark_label_starts(GLOBAL const u32* RESTRICT labels, GLOBAL u8* RESTRICT starts,
                              Plane plane ITEM_PARAMETERS) {
  TAKE_ITEM;
  GLOBAL const u32* row = labels + y * plane.width;
  u32 before = x > 0 && x * 8 < plane.width ? row[x * 8 - 1] : 0;
  u32 bits = 0;
  UNROLL
  for (u32 bit = 0; bit < 8; ++bit) {
    const u32 label = x * 8 + bit < plane.width ? row[x * 8 + bit] : 0;
    bits |= (label != 0 && label != before ? 1U : 0U) << bit;
    before = label;
  }
  starts[ITEM_X] = (u8)bits;
}

/// An item takes a word of `starts`.
ITEM_KERNEL list_label_runs(GLOBAL const u32* RESTRICT labels, GLOBAL const u32* RESTRICT starts,
                            GLOBAL const u32* RESTRICT rows, GLOBAL const u32* RESTRICT words,
                            GLOBAL LabelRun* RESTRICT runs, Plane plane ITEM_PARAMETERS) {
  TAKE_ITEM;
  GLOBAL const u32* row = labels + y * plane.width;
  u32 number = rows[y] + words[ITEM_X];
  for (u32 bits = starts[ITEM_X]; bits != 0; bits &= bits - 1) {
    const u32 begin = x * 32 + lowest_bit(bits);
    LabelRun run = {row[begin], y * plane.width + begin, 1};
    while (begin + run.length < plane.width && row[begin + run.length] == run.label) ++run.length;
    runs[number++] = run;
  }
}

#endif

MATH_END
