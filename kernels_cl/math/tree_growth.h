// What every way of growing a tree has in common.
//
// Features are coded by bin or by rank, and a missing value takes the code after a feature's last. A split is
// searched in that order and, if the feature has missing values, again with them first.
#ifndef SCLPP_MATH_TREE_GROWTH_H
#define SCLPP_MATH_TREE_GROWTH_H

#include "math/bagging.h"
#include "math/gini.h"
#include "math/tree.h"

MATH_BEGIN

#define NO_MISSING_CODE 0xFFFFFFFFU
#define NO_CANDIDATE 0xFFFFFFFFU

typedef struct {
  u32 features, classes;
  u32 codes;   // the most of any feature
  u32 orders;  // 2 if any value is missing, else 1
  u32 mtry;
  u32 shuffle_features;  // 0 takes them in order
  u32 depth_limit;
  u32 min_node_size;
  u32 narrow_size;  // of the largest node for which gini_compare() may be narrow
} GrowthRules;

/// A row that a tree drew. Its tag holds how often, and its class.
typedef struct __attribute__((aligned(8))) {
  u32 row, tag;
} Entry;

enum { TAG_BITS = 16 };

MATH_FUNCTION u32 make_tag(u32 repeats, u32 own_class) {
  return smaller(repeats, 255) << 8 | own_class;
}
MATH_FUNCTION u32 repeats_of(u32 tag) {
  return tag >> 8 & 255;
}
MATH_FUNCTION u32 class_of(u32 tag) {
  return tag & 255;
}

/// A node's key gives its features and its children's keys, so nodes may be grown in any order.
MATH_FUNCTION u64 child_key(u64 key, u32 side) {
  return random_bits(key, 8 + side);
}

MATH_FUNCTION u32 drawn_feature(GrowthRules rules, const Permutation* order, u32 draw) {
  return rules.shuffle_features != 0 ? permuted(order, draw) : draw;
}

/// A code's place in a search. `missing_first` is the missing code to put first, or NO_MISSING_CODE.
MATH_FUNCTION u32 sort_key_of(u32 code, u32 missing_first) {
  return missing_first == NO_MISSING_CODE ? code : code == missing_first ? 0 : code + 1;
}

/// A split that sends the keys from `first_above` on to the second child.
typedef struct {
  GiniSides sides;
  u32 search;  // 2 * draw, plus 1 with missing values first; or NO_CANDIDATE
  u32 first_above;
} Candidate;

MATH_FUNCTION Candidate no_candidate(void) {
  const Candidate none = {{0, 0, 1, 1}, NO_CANDIDATE, 0};
  return none;
}

/// Keeps the better in `best`. Ties go to the earlier search, then to the lower key.
MATH_FUNCTION void offer(Candidate* best, GiniSides sides, u32 search, u32 first_above, bool narrow) {
  const int lead = gini_compare(sides, best->sides, narrow);
  if (lead > 0 ||
      (lead == 0 && (search < best->search || (search == best->search && first_above < best->first_above)))) {
    best->sides = sides;
    best->search = search;
    best->first_above = first_above;
  }
}

/// A node's samples, gathered class by class in ascending order.
typedef struct {
  GiniSides whole;
  u64 most_votes;
  u32 majority;
  u32 classes_present;
} NodeSummary;

MATH_FUNCTION NodeSummary empty_summary(void) {
  const NodeSummary summary = {{0, 0, 0, 0}, 0, 0, 0};
  return summary;
}

MATH_FUNCTION void summarise_class(NodeSummary* summary, u32 own_class, u32 class_weight, u32 total) {
  gini_add_class(&summary->whole, class_weight, 0, total);
  summary->classes_present += total > 0 ? 1 : 0;
  if ((u64)total * class_weight > summary->most_votes) {
    summary->most_votes = (u64)total * class_weight;
    summary->majority = own_class;
  }
}

MATH_FUNCTION bool may_split(GrowthRules rules, NodeSummary summary, u32 depth) {
  return summary.classes_present > 1 && summary.whole.above > rules.min_node_size &&
         depth < rules.depth_limit;
}

/// What a partition learns as it goes. Every field only gains bits or grows, so parts can be merged.
typedef struct {
  u32 class_bits[2];  // of each child: the bits set in some class, and above them those clear in some class
  u32 last_below;     // the highest key of the first child
  u32 saw_missing;
} PartitionNotes;

/// Returns the child that an entry with this code goes to.
MATH_FUNCTION u32 partition_entry(PartitionNotes* notes, Candidate split, u32 missing_code, u32 code,
                                  u32 tag) {
  const u32 key = sort_key_of(code, split.search % 2 != 0 ? missing_code : NO_MISSING_CODE);
  const u32 side = key >= split.first_above ? 1 : 0;
  const u32 bits = class_of(tag) | class_of(~tag) << 8;
  notes->class_bits[0] |= bits & (side - 1);
  notes->class_bits[1] |= bits & (0 - side);
  notes->last_below = larger(notes->last_below, key & (side - 1));
  notes->saw_missing |= code == missing_code ? 1 : 0;
  return side;
}

/// A split as it is grown. Record 0 of a tree is no split: its first link is the root.
typedef struct {
  u32 links[2];
  u32 feature;                  // with MISSING_ABOVE_BIT
  u32 last_below, first_above;  // the codes on either side that the node holds
  u32 padding;
  u64 gain;
} GrownSplit;

/// The link of a pure child is its leaf. That of any other is 0, for the child to fill in.
MATH_FUNCTION GrownSplit record_split(NodeSummary node, Candidate split, u32 feature, PartitionNotes notes) {
  const u32 missing_first = split.search % 2;
  // A node that saw no missing value sends them to its larger child.
  const bool missing_above =
      notes.saw_missing != 0 ? missing_first == 0 : split.sides.above > split.sides.below;
  GrownSplit record = {{0, 0},
                       feature | (missing_above ? MISSING_ABOVE_BIT : 0),
                       notes.last_below - missing_first,
                       split.first_above - missing_first,
                       0,
                       gini_gain(node.whole, split.sides)};
  UNROLL
  for (int side = 0; side < 2; ++side) {
    const u32 bits = notes.class_bits[side];
    if ((bits & bits >> 8) == 0) record.links[side] = LEAF_BIT | class_of(bits);
  }
  return record;
}

MATH_END

#endif
