// The passes that find glands and the surface on a tissue map. An item takes a pixel, or a word of a mask if
// the kernel's name begins with mark_.
#include "items.h"
#include "math/glands.h"

MATH_BEGIN

#define FOR_EACH_BIT \
  for (u32 bit = 0, at = y * plane.width + x * 32; bit < smaller(32, plane.width - x * 32); ++bit, ++at)

MATH_FUNCTION u32 bit_at(GLOBAL const u32* mask, Plane plane, u32 x, u32 y) {
  return mask[y * plane.words + x / 32] >> x % 32 & 1;
}

MATH_FUNCTION i32 between(i32 value, i32 low, i32 high) {
  return value < low ? low : value > high ? high : value;
}

/// How far a pixel lies beyond the inner edge of its chamber's wall.
MATH_FUNCTION i32 depth_of(u32 key, GLOBAL const Chamber* chambers) {
  return distance_of_square((i32)(key >> LABEL_BITS)) - chambers[label_of_key(key)].inset;
}

/// From RGB and a count of nuclear pixels. The gains are in 256ths.
ITEM_KERNEL describe_map(GLOBAL const u32* RESTRICT map, GLOBAL u32* RESTRICT described,
                         GLOBAL u8* RESTRICT covers, i32 pale, i32 stain_gain,
                         u32 cover_gain ITEM_PARAMETERS) {
  TAKE_ITEM;
  const u32 red = map[x] & 255;
  const u32 green = map[x] >> 8 & 255;
  const u32 blue = map[x] >> 16 & 255;
  const i32 white = log_light(255);
  // As in haematoxylin(), but in 1024ths of its steps.
  const i32 density = (3 * white - 4 * log_light((u8)red) + log_light((u8)blue)) * DENSITY_PER_HALVING;
  const i32 level = ((density - 1024 * pale) * stain_gain + (PALE_LEVEL << 18) + (1 << 17)) >> 18;
  const u32 darkness = (u32)((white - log_light((u8)green)) * DENSITY_PER_HALVING + 128) >> 8;
  const u32 cover = smaller((map[x] >> 24) * cover_gain >> 8, 255);
  const u32 tint = larger(larger(red, blue), green) - green;
  described[x] = (u32)between(level, 0, 255) << 8 * HAEMATOXYLIN | smaller(darkness, 255) << 8 * DARKNESS |
                 cover << 8 * COVER | tint << 8 * TINT;
  covers[x] = (u8)cover;
}

/// A pixel is free unless nuclei cover 30% of it and 8% of its surroundings, so a lone nucleus is no wall.
ITEM_KERNEL mark_free(GLOBAL const u8* RESTRICT covers, GLOBAL const u8* RESTRICT surroundings,
                      GLOBAL const u8* RESTRICT smooth, GLOBAL u32* RESTRICT free_space,
                      GLOBAL u32* RESTRICT blank, GLOBAL u32* RESTRICT faint, Plane plane ITEM_PARAMETERS) {
  TAKE_ITEM;
  u32 clear = 0;
  u32 unstained = 0;
  u32 bright = 0;
  FOR_EACH_BIT {
    clear |= ((u32)(covers[at] <= 76) | (u32)(surroundings[at] <= 20)) << bit;
    unstained |= (u32)(smooth[4 * at + TINT] < LEAST_TINT) << bit;
    bright |= (u32)(smooth[4 * at + DARKNESS] < FAINT_DARKNESS) << bit;
  }
  free_space[y * plane.words + x] = clear;
  blank[y * plane.words + x] = clear & unstained;
  faint[y * plane.words + x] = clear & (unstained | bright);
}

/// The result's bit is bit 2 a + b of `truth`.
ITEM_KERNEL mark_by_logic(GLOBAL const u32* first, GLOBAL const u32* second, GLOBAL u32* RESTRICT mask,
                          Plane plane, u32 truth ITEM_PARAMETERS) {
  TAKE_ITEM;
  const u32 a = first[y * plane.words + x];
  const u32 b = second[y * plane.words + x];
  const u32 word = ((truth & 1) != 0 ? ~a & ~b : 0) | ((truth & 2) != 0 ? ~a & b : 0) |
                   ((truth & 4) != 0 ? a & ~b : 0) | ((truth & 8) != 0 ? a & b : 0);
  mask[y * plane.words + x] = word & bits_up_to(smaller(plane.width - 1 - x * 32, 31));
}

ITEM_KERNEL mark_chosen(GLOBAL const u32* RESTRICT labels, GLOBAL const u32* RESTRICT chosen,
                        GLOBAL u32* RESTRICT mask, Plane plane ITEM_PARAMETERS) {
  TAKE_ITEM;
  u32 word = 0;
  FOR_EACH_BIT word |= chosen[labels[at]] << bit;
  mask[y * plane.words + x] = word;
}

/// An item takes a word of `wide`, whose components `labels` numbers. `deep` lies within it.
ITEM_KERNEL sum_spaces(GLOBAL SpaceSums* sums, GLOBAL const u32* RESTRICT labels,
                       GLOBAL const u32* RESTRICT wide, GLOBAL const u32* RESTRICT deep,
                       Plane plane ITEM_PARAMETERS) {
  TAKE_ITEM;
  const u32 sides = (x == 0 ? 1U : 0U) | (x == plane.words - 1 ? 1U << (plane.width - 1) % 32 : 0U);
  const u32 border = y == 0 || y == plane.height - 1 ? 0xFFFFFFFFU : sides;
  for (u32 rest = wide[y * plane.words + x]; rest != 0;) {
    const u32 run = rest & ~(rest + (rest & (0 - rest)));
    const u32 deep_run = run & deep[y * plane.words + x];
    GLOBAL SpaceSums* space = sums + labels[y * plane.width + x * 32 + lowest_bit(run)];
    if (deep_run != 0) ADD(space->deep, count_bits(deep_run));
    if ((deep_run & border) != 0) ADD(space->on_border, count_bits(deep_run & border));
    rest ^= run;
  }
}

/// Faint ridges give a plateau a peak every 32 pixels, so that no climb is long.
ITEM_KERNEL add_ridges(GLOBAL u16* relief, Plane plane ITEM_PARAMETERS) {
  TAKE_ITEM;
  relief[y * plane.width + x] += (u16)((u32)(x % 32 == 0) + (u32)(y % 32 == 0));
}

/// An item takes a word of `centres`.
ITEM_KERNEL list_peaks(GLOBAL const u32* RESTRICT centres, GLOBAL const u32* RESTRICT basins,
                       GLOBAL const u16* RESTRICT relief, GLOBAL u32* RESTRICT peaks,
                       Plane plane ITEM_PARAMETERS) {
  TAKE_ITEM;
  for (u32 rest = centres[y * plane.words + x]; rest != 0; rest &= rest - 1) {
    const u32 at = y * plane.width + x * 32 + lowest_bit(rest);
    peaks[basins[at]] = relief[at];
  }
}

/// Counts the open necks between neighbouring pixels, and lists as many as there is room for, in any order.
ITEM_KERNEL list_saddles(GLOBAL const u32* RESTRICT basins, GLOBAL const u16* RESTRICT relief,
                         GLOBAL const u32* RESTRICT peaks, GLOBAL Saddle* RESTRICT saddles, GLOBAL u32* count,
                         u32 room, Plane plane, u32 wide ITEM_PARAMETERS) {
  TAKE_ITEM;
  const u32 at = y * plane.width + x;
  if (basins[at] == 0) return;
  for (u32 down = 0; down < 2; ++down) {
    const u32 next = at + (down != 0 ? plane.width : 1);
    if (down != 0 ? y + 1 == plane.height : x + 1 == plane.width) continue;
    if (basins[next] == basins[at] || basins[next] == 0) continue;
    const Saddle saddle = {smaller(relief[at], relief[next]), smaller(basins[at], basins[next]),
                           larger(basins[at], basins[next])};
    // The pair before this one along the same boundary may stand for it.
    const u32 back = down != 0 ? 1 : plane.width;
    if ((down != 0 ? x : y) > 0 && basins[at - back] == basins[at] && basins[next - back] == basins[next] &&
        smaller(relief[at - back], relief[next - back]) >= saddle.height) {
      continue;
    }
    if (!is_open_neck(saddle.height, smaller(peaks[saddle.first], peaks[saddle.second]), wide)) continue;
    const u32 place = add_to_counter(count, 1);
    if (place < room) saddles[place] = saddle;
  }
}

ITEM_KERNEL seed_cores(GLOBAL const u32* RESTRICT basins, GLOBAL const u16* RESTRICT relief,
                       GLOBAL const u32* RESTRICT chamber_of, GLOBAL const Chamber* RESTRICT chambers,
                       GLOBAL u32* RESTRICT keys ITEM_PARAMETERS) {
  TAKE_ITEM;
  const u32 label = chamber_of[basins[x]];
  keys[x] = label != 0 && relief[x] > chambers[label].inset ? label : NO_SEED;
}

/// Labels a mask's pixels by their square of 2^`shift` pixels, in raster order.
ITEM_KERNEL seed_squares(GLOBAL const u32* RESTRICT mask, GLOBAL u32* RESTRICT keys, Plane plane,
                         u32 shift ITEM_PARAMETERS) {
  TAKE_ITEM;
  const u32 label = (y >> shift) * (((plane.width - 1) >> shift) + 1) + (x >> shift) + 1;
  keys[y * plane.width + x] = bit_at(mask, plane, x, y) != 0 ? label : NO_SEED;
}

#ifdef KERNEL

ITEM_KERNEL mark_beyond(GLOBAL const u16* RESTRICT distances, GLOBAL u32* RESTRICT mask, Plane plane,
                        u32 level ITEM_PARAMETERS) {
  TAKE_ITEM;
  u32 word = 0;
  FOR_EACH_BIT word |= (u32)(distances[at] > level) << bit;
  mask[y * plane.words + x] = word;
}

/// Along rows and then down columns, this finds each pixel's nearest seed within `reach`.
ITEM_KERNEL spread_keys(GLOBAL const u32* RESTRICT keys, GLOBAL u32* RESTRICT spread, Plane plane, u32 reach,
                        u32 down ITEM_PARAMETERS) {
  TAKE_ITEM;
  const u32 place = down != 0 ? y : x;
  const u32 last = (down != 0 ? plane.height : plane.width) - 1;
  const u32 pitch = down != 0 ? plane.width : 1;
  u32 best = keys[ITEM_X];
  for (u32 step = 1; step <= reach && key_step((i32)step) < best; ++step) {
    const u32 nearer = smaller(keys[ITEM_X - smaller(step, place) * pitch],
                               keys[ITEM_X + smaller(step, last - place) * pitch]);
    best = smaller(best, nearer + key_step((i32)step));
  }
  spread[ITEM_X] = key_within(best, reach);
}

#endif

ITEM_KERNEL sum_chambers(GLOBAL ChamberSums* sums, GLOBAL const u32* RESTRICT keys,
                         GLOBAL const Chamber* RESTRICT chambers, GLOBAL const u8* RESTRICT smooth,
                         GLOBAL const u32* RESTRICT free_space, GLOBAL const u32* RESTRICT blank,
                         GLOBAL const u32* RESTRICT glass, Plane plane, WallSizes sizes ITEM_PARAMETERS) {
  TAKE_ITEM;
  const u32 at = y * plane.width + x;
  const u32 key = keys[at];
  if (key == NO_SEED) return;
  const bool in_core = key >> LABEL_BITS == 0;
  const i32 depth = in_core ? 0 : depth_of(key, chambers);
  if (depth > sizes.ring_to || (depth > 0 && depth <= sizes.ring_from)) return;
  GLOBAL ChamberSums* chamber = sums + label_of_key(key);
  GLOBAL ZoneSums* zone = in_core ? &chamber->core : depth <= 0 ? &chamber->rim : &chamber->ring;
  const u32 stain = smooth[4 * at + HAEMATOXYLIN];
  const u32 darkness = smooth[4 * at + DARKNESS];
  ADD(zone->count, 1);
  ADD(zone->haematoxylin, stain);
  ADD(zone->darkness, darkness);
  if (bit_at(blank, plane, x, y) != 0) ADD(zone->blank, 1);
  if (depth > 0) {
    ADD(chamber->haematoxylin_squares, stain * stain);
    ADD(chamber->darkness_squares, darkness * darkness);
    ADD(chamber->nuclear, 1 - bit_at(free_space, plane, x, y));
    if (bit_at(glass, plane, x, y) != 0) ADD(chamber->on_glass, 1);
  } else if (x == 0 || y == 0 || x == plane.width - 1 || y == plane.height - 1) {
    ADD(chamber->on_border, 1);
  }
}

ITEM_KERNEL sum_profiles(GLOBAL Profile* sums, GLOBAL const u32* RESTRICT keys,
                         GLOBAL const Chamber* RESTRICT chambers, GLOBAL const u8* RESTRICT covers,
                         Plane plane, WallSizes sizes ITEM_PARAMETERS) {
  TAKE_ITEM;
  const u32 key = keys[y * plane.width + x];
  if (key == NO_SEED || key >> LABEL_BITS == 0) return;
  const i32 depth = depth_of(key, chambers);
  const u32 step = depth > 0 ? (u32)(depth + sizes.step - 1) / (u32)sizes.step : 0;
  if (step >= PROFILE_STEPS) return;
  ADD(sums[label_of_key(key)].count[step], 1);
  ADD(sums[label_of_key(key)].cover[step], covers[y * plane.width + x]);
}

/// 255 in each chamber that has a wall, and in that wall, which reaches farther where it is darker.
ITEM_KERNEL paint_walls(GLOBAL const u32* RESTRICT keys, GLOBAL const Chamber* RESTRICT chambers,
                        GLOBAL const u8* RESTRICT smooth, GLOBAL u8* RESTRICT painted,
                        WallSizes sizes ITEM_PARAMETERS) {
  TAKE_ITEM;
  const Chamber chamber = chambers[label_of_key(keys[x])];
  bool inside = chamber.thickness > 0;
  if (inside && keys[x] >> LABEL_BITS != 0) {
    const i32 stain = between(smooth[4 * x + HAEMATOXYLIN] - chamber.inner, 0, chamber.contrast);
    const i32 beyond = depth_of(keys[x], chambers) - chamber.thickness;
    inside = 2 * beyond * chamber.contrast <= sizes.slack * (2 * stain - chamber.contrast);
  }
  painted[x] = inside ? 255 : 0;
}

/// The painted pixels, less a line wherever two glands would touch, and those of them that are lumen.
ITEM_KERNEL mark_glands(GLOBAL const u8* RESTRICT painted, GLOBAL const u32* RESTRICT keys,
                        GLOBAL const Chamber* RESTRICT chambers, GLOBAL const u8* RESTRICT described,
                        GLOBAL u32* RESTRICT glands, GLOBAL u32* RESTRICT lumina,
                        Plane plane ITEM_PARAMETERS) {
  TAKE_ITEM;
  u32 gland = 0;
  u32 lumen = 0;
  FOR_EACH_BIT {
    const u32 label = label_of_key(keys[at]);
    if (painted[at] < 128 || label == 0) continue;
    bool yields = false;
    for (u32 near = 0; near < 9; ++near) {
      const u32 column = x * 32 + bit + near % 3 - 1;
      const u32 row = y + near / 3 - 1;
      if (column >= plane.width || row >= plane.height) continue;
      const u32 other = row * plane.width + column;
      yields |= label_of_key(keys[other]) - 1 < label - 1 && painted[other] >= 128;
    }
    if (yields) continue;
    gland |= 1U << bit;
    lumen |= (u32)(described[4 * at + DARKNESS] < chambers[label].lumen) << bit;
  }
  glands[y * plane.words + x] = gland;
  lumina[y * plane.words + x] = lumen;
}

MATH_END
