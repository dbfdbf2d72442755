// Walks finished trees. `starts` holds their places among `splits`; a launch takes those from `first_tree`
// on.
#include "kernel.h"
#include "math/tree.h"

/// A group takes `tile` rows through its share of the trees, with several items to a row. With CACHED the
/// rows wait in local memory, feature by feature. An item moves to its next tree as soon as it reaches a
/// leaf, so no item waits for a longer path. If `repeats` is not null, a tree votes only on the rows that it
/// did not draw.
WITH_FLAG(CACHED)
KERNEL add_votes(GLOBAL const TreeSplit* RESTRICT splits, GLOBAL const u32* RESTRICT starts,
                 GLOBAL const float* RESTRICT values, GLOBAL const u32* RESTRICT repeats, GLOBAL u32* votes,
                 u32 rows, u32 features, u32 classes, u32 first_tree, u32 trees, u32 trees_per_group,
                 u32 tile SCRATCH_PARAMETER) {
  DECLARE_SCRATCH;
  const u32 first_row = GROUP_X * tile;
  const u32 place = ITEM_IN_GROUP % tile;
  const u32 step = GROUP_SIZE / tile;
  const u32 row = smaller(first_row + place, rows - 1);
  GLOBAL const float* own = values + (u64)row * features;
  LOCAL float* cached = (LOCAL float*)scratch + place;
  if (CACHED) {
    for (u32 feature = ITEM_IN_GROUP / tile; feature < features; feature += step)
      cached[feature * tile] = own[feature];
    BARRIER();
  }

  const u32 end = first_row + place < rows ? smaller((GROUP_Y + 1) * trees_per_group, trees) : 0;
  u32 tree = GROUP_Y * trees_per_group + ITEM_IN_GROUP / tile;
  u32 start = starts[first_tree + smaller(tree, trees)];
  u32 link = 0;
  u32 last_leaf = LEAF_BIT;
  u32 streak = 0;  // of votes for `last_leaf`, not yet added
  while (tree < end) {
    const bool drawn = link == 0 && repeats != 0 && repeats[(u64)tree * rows + row] != 0;
    if (!drawn) {
      const TreeSplit split = splits[start + link];
      link = next_link(split, CACHED ? cached[feature_of(split) * tile] : own[feature_of(split)]);
      if (link < LEAF_BIT) continue;
      if (link != last_leaf && streak > 0)
        atomic_add(votes + (u64)row * classes + (last_leaf - LEAF_BIT), streak);
      streak = link == last_leaf ? streak + 1 : 1;
      last_leaf = link;
    }
    tree += step;
    start = starts[first_tree + smaller(tree, trees)];
    link = 0;
  }
  if (streak > 0) atomic_add(votes + (u64)row * classes + (last_leaf - LEAF_BIT), streak);
}

/// GROUP_Y is the tree, and `losses` has features + 1 counters for each.
KERNEL shuffle_losses(GLOBAL const TreeSplit* RESTRICT splits, GLOBAL const u32* RESTRICT starts,
                      GLOBAL const float* RESTRICT values, GLOBAL const u8* RESTRICT classes,
                      GLOBAL const u32* RESTRICT repeats, GLOBAL u32* losses, Bagging bagging, u32 features,
                      u32 first_tree, u32 first_in_forest) {
  GLOBAL const u32* own_repeats = repeats + (u64)GROUP_Y * bagging.rows;
  const u32 row = ITEM_X;
  if (row >= bagging.rows || own_repeats[row] != 0) return;
  add_shuffle_losses(splits + starts[first_tree + GROUP_Y], values, bagging.rows, features, own_repeats,
                     tree_key(bagging, first_in_forest + GROUP_Y, STREAM_OF_SHUFFLES), row, classes[row],
                     losses + (u64)GROUP_Y * (features + 1));
}
