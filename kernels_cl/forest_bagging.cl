// Draws the rows of a batch of trees, and packs the grown trees for the host. GROUP_Y is the tree.
#include "forest_tasks.h"

/// `repeats` starts at zero.
KERNEL draw_rows(GLOBAL u32* repeats, Bagging bagging, u32 first_tree) {
  const u64 key = tree_key(bagging, first_tree + GROUP_Y, STREAM_OF_ROWS);
  const Permutation order = random_permutation(key, bagging.rows);
  for (u32 draw = ITEM_X; draw < bagging.draws; draw += GROUPS_X * GROUP_SIZE) {
    atomic_add(repeats + (u64)GROUP_Y * bagging.rows + drawn_row(bagging, key, &order, draw), 1);
  }
}

/// The order of a tree's entries is left to chance: nothing that is grown depends on it.
KERNEL list_entries(GLOBAL const u32* RESTRICT repeats, GLOBAL const u8* RESTRICT classes,
                    GLOBAL Entry* RESTRICT entries, GLOBAL u32* counters, Bagging bagging) {
  const u32 row = ITEM_X;
  const u32 count = row < bagging.rows ? repeats[(u64)GROUP_Y * bagging.rows + row] : 0;
  if (count == 0) return;
  const Entry entry = {row, make_tag(count, classes[row])};
  entries[GROUP_Y * bagging.draws + atomic_add(counters + TIERS + GROUP_Y, 1)] = entry;
}

/// Turns each tree's count of entries into its root's task and its count of records.
KERNEL plant_roots(GLOBAL NodeTask* next_tasks, GLOBAL u32* counters, TaskLayout layout, Bagging bagging,
                   u32 first_tree, u32 trees) {
  const u32 tree = ITEM_X;
  if (tree >= trees) return;
  const Growth growth = {next_tasks, counters, 0};
  const NodeTask root = {tree_key(bagging, first_tree + tree, STREAM_OF_NODES), tree * layout.per_tree,
                         tree * layout.per_tree + counters[TIERS + tree], tree, 0};
  counters[TIERS + tree] = 1;
  add_task(growth, layout, root);
}

KERNEL pack_records(GLOBAL const GrownSplit* RESTRICT records, GLOBAL const u32* RESTRICT starts,
                    GLOBAL GrownSplit* RESTRICT packed, u32 per_tree) {
  const u32 place = starts[GROUP_Y] + ITEM_X;
  if (place < starts[GROUP_Y + 1]) packed[place] = records[GROUP_Y * per_tree + ITEM_X];
}
