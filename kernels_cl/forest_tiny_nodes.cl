// Grows one level's tiny nodes. `pass.width` items share a node's drawn features, and each sorts in its own
// column of local memory. The first of them then records the split, and moves the entries from `source` to
// `target`, child by child. A Word holds a key above a tag.
#include "forest_search.h"

/// A node as an item sees it.
typedef struct {
  GLOBAL const Entry* entries;
  u32 count;
  GLOBAL const u32* class_weights;
  /// A class's total in the high half, and how many are below in the low half.
  LOCAL u32* tallies;
  GiniSides whole;
} TinyNode;

GENERIC2(Code, Word)
MATH_FUNCTION void search_tiny(GLOBAL const Code* codes, GLOBAL const u32* missing_codes, GrowthRules rules,
                               TinyNode node, const Permutation* order, u32 draw, LOCAL Word* words,
                               Candidate* best) {
  const u32 stride = GROUP_SIZE;
  const bool narrow = node.whole.above <= rules.narrow_size;
  for (u32 search = 2 * draw; search < 2 * draw + rules.orders; ++search) {
    const Search plan = plan_search(rules, missing_codes, order, search);
    if (!plan.needed) continue;
#pragma unroll 4
    for (u32 index = 0; index < node.count; ++index) {
      const Entry entry = node.entries[index];
      const u32 key = sort_key_of(code_at(codes, rules, entry.row, plan.feature), plan.missing_first);
      words[index * stride] = (Word)key << TAG_BITS | entry.tag;
    }
    for (u32 index = 0; index < node.count; ++index) {
      const Word word = words[index * stride];
      node.tallies[class_of((u32)word) * stride] &= 0xFFFF0000U;
      u32 place = index * stride;
      for (; place > 0 && words[place - stride] > word; place -= stride) words[place] = words[place - stride];
      words[place] = word;
    }
    GiniSides sides = node.whole;
    u32 last_key = (u32)(words[0] >> TAG_BITS);
    for (u32 index = 0; index < node.count; ++index) {
      const Word word = words[index * stride];
      const u32 key = (u32)(word >> TAG_BITS);
      if (key != last_key) offer(best, sides, search, key, narrow);
      last_key = key;
      const u32 own = class_of((u32)word);
      const u32 tally = node.tallies[own * stride];
      gini_move(&sides, node.class_weights[own], tally & 0xFFFF, tally >> 16, repeats_of((u32)word));
      node.tallies[own * stride] = tally + repeats_of((u32)word);
    }
  }
}

GENERIC2(Code, Word)
KERNEL grow_tiny_nodes(GLOBAL const Code* RESTRICT codes, GLOBAL const u32* RESTRICT missing_codes,
                       GLOBAL const u32* RESTRICT class_weights, GLOBAL const Entry* RESTRICT source,
                       GLOBAL Entry* RESTRICT target, GLOBAL const NodeTask* RESTRICT tasks,
                       GLOBAL NodeTask* next_tasks, GLOBAL u32* counters, GLOBAL GrownSplit* records,
                       GrowthRules rules, TaskLayout layout, TierPass pass SCRATCH_PARAMETER) {
  DECLARE_SCRATCH;
  const u32 stride = GROUP_SIZE;
  const u32 slot = ITEM_IN_GROUP % pass.width;
  const u32 number = GROUP_X * (stride / pass.width) + ITEM_IN_GROUP / pass.width;
  const bool is_spare = number >= pass.tasks || ITEM_IN_GROUP - slot + pass.width > stride;
  const Growth growth = {next_tasks, counters, records};
  const NodeTask task = tasks[pass.first_task + smaller(number, pass.tasks - 1)];
  GLOBAL const Entry* entries = source + task.begin;
  const u32 count = is_spare ? 0 : task.end - task.begin;
  LOCAL Word* words = (LOCAL Word*)scratch + ITEM_IN_GROUP;
  LOCAL u32* tallies = (LOCAL u32*)((LOCAL Word*)scratch + pass.most_entries * stride) + ITEM_IN_GROUP;

  for (u32 own = 0; own < rules.classes; ++own) tallies[own * stride] = 0;
  for (u32 index = 0; index < count; ++index)
    tallies[class_of(entries[index].tag) * stride] += repeats_of(entries[index].tag) << 16;
  NodeSummary node = empty_summary();
  for (u32 own = 0; own < rules.classes; ++own)
    summarise_class(&node, own, class_weights[own], tallies[own * stride] >> 16);

  const Permutation order = random_permutation(task.key, rules.features);
  const TinyNode tiny = {entries, count, class_weights, tallies, node.whole};
  const u32 draws = may_split(rules, node, pass.depth) ? rules.features : 0;
  Candidate best = no_candidate();
  for (u32 draw = slot; draw < smaller(draws, rules.mtry); draw += pass.width)
    search_tiny(codes, missing_codes, rules, tiny, &order, draw, words, &best);

  // The candidates take the place of the words for a moment.
  LOCAL Candidate* candidates = (LOCAL Candidate*)scratch + ITEM_IN_GROUP;
  const bool leads = slot == 0 && !is_spare;
  BARRIER();
  if (slot > 0) candidates[0] = best;
  BARRIER();
  for (u32 other = 1; other < pass.width && leads; ++other) {
    const Candidate theirs = candidates[other];
    offer(&best, theirs.sides, theirs.search, theirs.first_above, node.whole.above <= rules.narrow_size);
  }
  BARRIER();
  if (!leads) return;
  for (u32 draw = rules.mtry; draw < draws && best.search == NO_CANDIDATE; ++draw)
    search_tiny(codes, missing_codes, rules, tiny, &order, draw, words, &best);
  if (best.search == NO_CANDIDATE) {
    set_link(growth, layout, task, LEAF_BIT | node.majority);
    return;
  }

  const u32 feature = drawn_feature(rules, &order, best.search / 2);
  PartitionNotes notes = {{0, 0}, 0, 0};
  u32 front = task.begin;
  u32 back = task.end;
  for (u32 index = 0; index < count; ++index) {
    const Entry entry = entries[index];
    const u32 side = partition_entry(&notes, best, missing_codes[feature],
                                     code_at(codes, rules, entry.row, feature), entry.tag);
    target[side == 0 ? front++ : --back] = entry;
  }
  add_split(growth, layout, task, record_split(node, best, feature, notes), front);
}
