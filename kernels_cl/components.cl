// Connected components by union-find over the runs of a mask. Runs are numbered in raster order and the lower
// number wins each union, so the order of the items changes nothing. An item takes a word unless it says
// otherwise.
#include "items.h"
#include "math/bit_plane.h"

MATH_BEGIN

/// A run of pixels. bound_components widens a root's box to its whole component.
typedef struct {
  u32 parent;
  u32 left;
  u32 right;
  u32 top;
  u32 bottom;
} Run;

#define NUMBERED_STARTS \
  GLOBAL const u32 *RESTRICT starts, GLOBAL const u32 *RESTRICT rows, GLOBAL const u32 *RESTRICT words
/// The run that covers this bit, or else the last one before it.
#define RUN_AT(word, y, bit) (rank_of(starts, rows, words, plane, word, y, bit) - 1)

MATH_FUNCTION u32 find_root(GLOBAL Run* runs, u32 run) {
  for (;;) {
    const u32 parent = load_shared(&runs[run].parent);
    const u32 grandparent = load_shared(&runs[parent].parent);
    if (parent == grandparent) return parent;
    store_shared(&runs[run].parent, grandparent);
    run = grandparent;
  }
}

MATH_FUNCTION void unite(GLOBAL Run* runs, u32 a, u32 b) {
  for (;;) {
    a = find_root(runs, a);
    b = find_root(runs, b);
    const u32 later = larger(a, b);
    if (a == b || atomic_cmpxchg(&runs[later].parent, later, smaller(a, b)) == later) return;
  }
}

/// Once false it stays so, however the box grows.
MATH_FUNCTION bool is_enclosed(GLOBAL const Run* root, Plane plane, u32 reach) {
  const u32 left = load_shared(&root->left);
  const u32 right = load_shared(&root->right);
  const u32 bottom = load_shared(&root->bottom);
  return right - left < reach && bottom - root->top < reach && left > 0 && root->top > 0 &&
         right + 1 < plane.width && bottom + 1 < plane.height;
}

/// The pixels whose left neighbour is set.
MATH_FUNCTION u32 shifted_right(GLOBAL const u32* mask, Plane plane, u32 flip, u32 word, u32 y) {
  return word_at(mask, plane, flip, word, y) << 1 | word_at(mask, plane, flip, word - 1, y) >> 31;
}

ITEM_KERNEL mark_run_starts(GLOBAL const u32* RESTRICT mask, GLOBAL u32* RESTRICT starts, Plane plane,
                            u32 flip ITEM_PARAMETERS) {
  TAKE_ITEM;
  starts[y * plane.words + x] = word_at(mask, plane, flip, x, y) & ~shifted_right(mask, plane, flip, x, y);
}

ITEM_KERNEL list_runs(GLOBAL const u32* RESTRICT mask, NUMBERED_STARTS, GLOBAL Run* runs, Plane plane,
                      u32 flip ITEM_PARAMETERS) {
  TAKE_ITEM;
  u32 number = rows[y] + words[y * plane.words + x];
  for (u32 bits = starts[y * plane.words + x]; bits != 0; bits &= bits - 1, ++number) {
    runs[number].parent = number;
    runs[number].left = x * 32 + lowest_bit(bits);
    runs[number].top = runs[number].bottom = y;
  }
  const u32 here = word_at(mask, plane, flip, x, y);
  for (u32 ends = here & ~(here >> 1 | word_at(mask, plane, flip, x + 1, y) << 31); ends != 0;
       ends &= ends - 1) {
    runs[RUN_AT(x, y, lowest_bit(ends))].right = x * 32 + lowest_bit(ends);
  }
}

/// Two runs of neighbouring rows first meet where one of them starts.
ITEM_KERNEL join_runs(GLOBAL const u32* RESTRICT mask, NUMBERED_STARTS, GLOBAL Run* runs, Plane plane,
                      u32 flip, u32 by_corners ITEM_PARAMETERS) {
  TAKE_ITEM;
  if (y == 0) return;
  const u32 starts_here = starts[y * plane.words + x];
  const u32 starts_above = starts[(y - 1) * plane.words + x];
  const u32 here = word_at(mask, plane, flip, x, y);
  const u32 above = word_at(mask, plane, flip, x, y - 1);
  u32 contacts = here & above & (starts_here | starts_above);
  if (by_corners != 0) {
    contacts |= (starts_here & shifted_right(mask, plane, flip, x, y - 1)) |
                (starts_above & shifted_right(mask, plane, flip, x, y));
  }
  for (; contacts != 0; contacts &= contacts - 1) {
    const u32 bit = lowest_bit(contacts);
    unite(runs, RUN_AT(x, y, bit), RUN_AT(x, y - 1, bit));
  }
}

/// An item takes a run. A box stops growing once it is too large for a hole.
ITEM_KERNEL bound_components(GLOBAL Run* runs, Plane plane, u32 reach ITEM_PARAMETERS) {
  TAKE_ITEM;
  GLOBAL Run* root = runs + find_root(runs, x);
  if (root == runs + x || !is_enclosed(root, plane, reach)) return;
  atomic_min(&root->left, runs[x].left);
  atomic_max(&root->right, runs[x].right);
  atomic_max(&root->bottom, runs[x].bottom);
}

/// The runs are those of the mask's complement.
ITEM_KERNEL fill_enclosed(GLOBAL const u32* RESTRICT mask, NUMBERED_STARTS, GLOBAL Run* runs,
                          GLOBAL u32* RESTRICT filled, Plane plane, u32 reach ITEM_PARAMETERS) {
  TAKE_ITEM;
  u32 result = mask[y * plane.words + x];
  for (u32 gaps = word_at(mask, plane, 0xFFFFFFFFU, x, y); gaps != 0;) {
    const u32 later_gaps = gaps & (gaps + (gaps & (0 - gaps)));
    if (is_enclosed(runs + find_root(runs, RUN_AT(x, y, lowest_bit(gaps))), plane, reach))
      result |= gaps ^ later_gaps;
    gaps = later_gaps;
  }
  filled[y * plane.words + x] = result;
}

/// Keeps the starts of the runs that are roots.
ITEM_KERNEL mark_roots(NUMBERED_STARTS, GLOBAL const Run* RESTRICT runs, GLOBAL u32* RESTRICT roots,
                       Plane plane ITEM_PARAMETERS) {
  TAKE_ITEM;
  u32 number = rows[y] + words[y * plane.words + x];
  u32 kept = 0;
  for (u32 bits = starts[y * plane.words + x]; bits != 0; bits &= bits - 1, ++number) {
    if (runs[number].parent == number) kept |= bits & (0 - bits);
  }
  roots[y * plane.words + x] = kept;
}

/// An item takes a pixel.
ITEM_KERNEL label_components(GLOBAL const u32* RESTRICT mask, NUMBERED_STARTS, GLOBAL Run* runs,
                             GLOBAL const u32* RESTRICT roots, GLOBAL const u32* RESTRICT root_rows,
                             GLOBAL const u32* RESTRICT root_words, GLOBAL u32* RESTRICT labels,
                             Plane plane ITEM_PARAMETERS) {
  TAKE_ITEM;
  u32 label = 0;
  if ((mask[y * plane.words + x / 32] >> x % 32 & 1) != 0) {
    GLOBAL const Run* root = runs + find_root(runs, RUN_AT(x / 32, y, x % 32));
    label = rank_of(roots, root_rows, root_words, plane, root->left / 32, root->top, root->left % 32);
  }
  labels[y * plane.width + x] = label;
}

MATH_END
