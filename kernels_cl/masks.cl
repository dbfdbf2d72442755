// Masks: to and from bytes, the numbering of their bits, and their distance transform.
#include "items.h"
#include "math/bit_plane.h"

MATH_BEGIN

/// An item takes a word.
ITEM_KERNEL pack_mask(GLOBAL const u8* RESTRICT pixels, GLOBAL u32* RESTRICT mask, Plane plane,
                      u32 threshold ITEM_PARAMETERS) {
  TAKE_ITEM;
  u32 word = 0;
  for (u32 bit = 0; bit < smaller(32, plane.width - x * 32); ++bit)
    word |= (pixels[y * plane.width + x * 32 + bit] > threshold ? 1U : 0U) << bit;
  mask[y * plane.words + x] = word;
}

ITEM_KERNEL unpack_mask(GLOBAL const u32* RESTRICT mask, GLOBAL u8* RESTRICT pixels,
                        Plane plane ITEM_PARAMETERS) {
  TAKE_ITEM;
  pixels[y * plane.width + x] = (mask[y * plane.words + x / 32] >> x % 32 & 1) != 0 ? 255 : 0;
}

/// An item takes a row.
ITEM_KERNEL count_along_rows(GLOBAL const u32* RESTRICT mask, GLOBAL u32* RESTRICT rows,
                             GLOBAL u32* RESTRICT words, Plane plane ITEM_PARAMETERS) {
  TAKE_ITEM;
  u32 count = 0;
  UNROLL
  for (u32 index = x * plane.words; index < (x + 1) * plane.words; ++index) {
    words[index] = count;
    count += count_bits(mask[index]);
  }
  rows[x] = count;
}

#ifdef KERNEL

/// One group replaces each of `count` values with the sum of those before it, and appends the total.
KERNEL running_totals(GLOBAL u32* values, u32 count SCRATCH_PARAMETER) {
  DECLARE_SCRATCH;
  const u32 share = (count + GROUP_SIZE - 1) / GROUP_SIZE;
  const u32 begin = smaller(ITEM_IN_GROUP * share, count);
  const u32 end = smaller(begin + share, count);
  u32 own = 0;
  for (u32 index = begin; index < end; ++index) own += values[index];
  u32 total = own;
  for (u32 step = 1; step < GROUP_SIZE; step *= 2) {
    scratch[ITEM_IN_GROUP] = total;
    BARRIER();
    total += ITEM_IN_GROUP >= step ? scratch[ITEM_IN_GROUP - step] : 0;
    BARRIER();
  }
  total -= own;
  for (u32 index = begin; index < end; ++index) {
    const u32 value = values[index];
    values[index] = total;
    total += value;
  }
  if (ITEM_IN_GROUP == GROUP_SIZE - 1) values[count] = total;
}

/// The distance along its row from each pixel to a clear one, at most `reach`. An item takes four pixels, and
/// the rows of `gaps` are whole words long.
ITEM_KERNEL row_gaps(GLOBAL const u32* RESTRICT mask, GLOBAL u32* RESTRICT gaps, Plane plane,
                     u32 reach ITEM_PARAMETERS) {
  TAKE_ITEM;
  const u32 word = x / 8;
  const u32 clear = word_at(mask, plane, 0xFFFFFFFFU, word, y);
  u32 four = 0;
  if ((clear >> x % 8 * 4 & 15) != 15) {
    // How far the nearest clear pixels of other words lie from this word's first and last.
    u32 before = reach;
    u32 after = reach;
    for (u32 step = 0; step * 32 < reach; ++step) {
      const u32 left = word_at(mask, plane, 0xFFFFFFFFU, word - step - 1, y);
      const u32 right = word_at(mask, plane, 0xFFFFFFFFU, word + step + 1, y);
      if (left != 0) before = smaller(before, step * 32 + 1 + leading_zeros(left));
      if (right != 0) after = smaller(after, step * 32 + 1 + lowest_bit(right));
    }
    UNROLL
    for (u32 lane = 0; lane < 4; ++lane) {
      const u32 bit = x % 8 * 4 + lane;
      const u32 left = clear << (31 - bit) != 0 ? leading_zeros(clear << (31 - bit)) : before + bit;
      const u32 right = clear >> bit != 0 ? lowest_bit(clear >> bit) : after + 31 - bit;
      four |= smaller(smaller(left, right), reach) << 8 * lane;
    }
  }
  gaps[y * plane.words * 8 + x] = four;
}

/// An item takes four pixels, and looks up and down until no row can be nearer.
ITEM_KERNEL column_distances(GLOBAL const u32* RESTRICT gaps, GLOBAL u16* RESTRICT distances,
                             Plane plane ITEM_PARAMETERS) {
  TAKE_ITEM;
  const u32 pitch = plane.words * 8;
  u32 best[4] = {0xFFFF, 0xFFFF, 0xFFFF, 0xFFFF};
  for (u32 step = 0; step * step < larger(larger(best[0], best[1]), larger(best[2], best[3])); ++step) {
    const u32 above = gaps[(y - smaller(step, y)) * pitch + x];
    const u32 below = gaps[smaller(y + step, plane.height - 1) * pitch + x];
    UNROLL
    for (u32 lane = 0; lane < 4; ++lane) {
      const u32 gap = smaller(above >> 8 * lane & 255, below >> 8 * lane & 255);
      best[lane] = smaller(best[lane], gap * gap + step * step);
    }
  }
  UNROLL
  for (u32 lane = 0; lane < 4; ++lane) {
    if (x * 4 + lane < plane.width)
      distances[y * plane.width + x * 4 + lane] = distance_of_square((i32)best[lane]);
  }
}

#endif

MATH_END
