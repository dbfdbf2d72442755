// Walks finished trees. sclpp/forest.hpp describes them.
#ifndef SCLPP_MATH_TREE_H
#define SCLPP_MATH_TREE_H

#include "math/bagging.h"

MATH_BEGIN

#define LEAF_BIT 0x80000000U
#define MISSING_ABOVE_BIT 0x80000000U

typedef struct __attribute__((aligned(16), may_alias)) {
  float threshold;
  u32 feature;
  u32 links[2];
} TreeSplit;

MATH_FUNCTION u32 feature_of(TreeSplit split) {
  return split.feature & ~MISSING_ABOVE_BIT;
}

MATH_FUNCTION bool goes_above(TreeSplit split, float value) {
  return (value > split.threshold) | ((split.feature >= MISSING_ABOVE_BIT) & !(value <= split.threshold));
}

MATH_FUNCTION u32 next_link(TreeSplit split, float value) {
  return goes_above(split, value) ? split.links[1] : split.links[0];
}

/// The leaf that a row reaches from `link` with `value` in place of its own `feature`.
MATH_FUNCTION u32 leaf_with(GLOBAL const TreeSplit* tree, GLOBAL const float* row, u32 link, u32 feature,
                            float value) {
  while (link < LEAF_BIT) {
    const TreeSplit split = tree[link];
    link = next_link(split, feature_of(split) == feature ? value : row[feature_of(split)]);
  }
  return link;
}

MATH_FUNCTION bool used_before(GLOBAL const TreeSplit* tree, GLOBAL const float* row, u32 link, u32 feature) {
  for (u32 earlier = 0; earlier != link; earlier = next_link(tree[earlier], row[feature_of(tree[earlier])])) {
    if (feature_of(tree[earlier]) == feature) return true;
  }
  return false;
}

/// For a row that a tree did not draw, adds to `losses[feature]` whether the tree is right about it, less
/// whether it still is when that feature is shuffled among such rows; and 1 to `losses[features]`. Only
/// features on the row's path can matter. `key` is that of the tree's STREAM_OF_SHUFFLES.
MATH_FUNCTION void add_shuffle_losses(GLOBAL const TreeSplit* tree, GLOBAL const float* values, u32 rows,
                                      u32 features, GLOBAL const u32* repeats, u64 key, u32 row,
                                      u32 own_class, GLOBAL u32* losses) {
  GLOBAL const float* own = values + (u64)row * features;
  const u32 right = leaf_with(tree, own, 0, features, 0.0f) == (LEAF_BIT | own_class) ? 1 : 0;
  add_to_counter(losses + features, 1);
  u64 maybe_seen = 0;
  for (u32 link = 0; link < LEAF_BIT; link = next_link(tree[link], own[feature_of(tree[link])])) {
    const u32 feature = feature_of(tree[link]);
    if ((maybe_seen >> feature % 64 & 1) != 0 && used_before(tree, own, link, feature)) continue;
    maybe_seen |= (u64)1 << feature % 64;
    // Following a permutation of all rows to the next undrawn one is a permutation of the undrawn.
    const Permutation order = random_permutation(random_bits(key, feature), rows);
    u32 partner = permuted(&order, row);
    while (repeats[partner] != 0) partner = permuted(&order, partner);
    const u32 leaf = leaf_with(tree, own, link, feature, values[(u64)partner * features + feature]);
    const u32 still_right = leaf == (LEAF_BIT | own_class) ? 1 : 0;
    if (still_right != right) add_to_counter(losses + feature, right - still_right);
  }
}

MATH_END

#endif
