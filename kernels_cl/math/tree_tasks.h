// The lists of nodes that a GPU grows a level at a time. Nodes are listed by size, in tiers.
#ifndef SCLPP_MATH_TREE_TASKS_H
#define SCLPP_MATH_TREE_TASKS_H

#include "math/tree_growth.h"

MATH_BEGIN

/// A few items grow a node of the first two tiers, and a group one of the others.
enum { TIERS = 7, ITEM_TIERS = 2, SEGMENT_CODES = 8 };

/// How a group searches a node; see forest_group_search.h.
enum { BY_HISTOGRAMS, BY_SORTING, BY_COUNTING };
/// A counting sort keeps a byte for each key, so it takes at most this many entries. The odd word of each
/// feature's counters keeps neighbouring features in different banks.
enum { MOST_COUNTED = 255, KEY_WORDS = 65 };

typedef struct {
  u64 key;
  u32 begin, end;  // among the entries of the batch
  u32 tree;        // within the batch
  u32 link;        // that leads here: 2 * the parent's record, plus the side
} NodeTask;

typedef struct {
  u32 most_entries[TIERS];
  u32 first_task[TIERS];
  u32 per_tree;  // room for entries, and for records
} TaskLayout;

/// What one launch grows.
typedef struct {
  u32 first_task, tasks, depth;
  /// How many features of a node are searched at once.
  u32 width;
  /// How many parts a group cuts the keys into.
  u32 segments;
  u32 most_entries;
} TierPass;

/// A group's local memory starts with this many words, then four for each class, then what its search needs.
enum { GROUP_NOTES = 8 };

MATH_FUNCTION u32 search_area_start(u32 classes) {
  return GROUP_NOTES + 4 * classes;
}

MATH_END

#endif
