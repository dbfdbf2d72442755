// Grows one level's large nodes, a group each: it searches the split, records it, and moves the entries from
// `source` to `target`, child by child. BY_SORTING, the node's part of `target` first serves to sort in.
#include "forest_group_search.h"

/// The group's size is a power of two.
MATH_FUNCTION Candidate best_in_group(LOCAL Candidate* candidates, Candidate own, bool narrow) {
  candidates[ITEM_IN_GROUP] = own;
  for (u32 holders = GROUP_SIZE / 2; holders > 0; holders /= 2) {
    BARRIER();
    if (ITEM_IN_GROUP < holders) {
      const Candidate other = candidates[ITEM_IN_GROUP + holders];
      offer(&own, other.sides, other.search, other.first_above, narrow);
      candidates[ITEM_IN_GROUP] = own;
    }
  }
  BARRIER();
  return candidates[0];
}

enum {
  NOTE_FOUND,
  NOTE_BELOW,
  NOTE_ABOVE,
  NOTE_CLASS_BITS,
  NOTE_LAST_BELOW = NOTE_CLASS_BITS + 2,
  NOTE_SAW_MISSING
};

#if !defined(__OPENCL_VERSION__)
template <class Code, int METHOD>
#endif
KERNEL grow_large_nodes(GLOBAL const Code* RESTRICT codes, GLOBAL const u32* RESTRICT missing_codes,
                        GLOBAL const u32* RESTRICT class_weights, GLOBAL const Entry* RESTRICT source,
                        GLOBAL Entry* target, GLOBAL const NodeTask* RESTRICT tasks,
                        GLOBAL NodeTask* next_tasks, GLOBAL u32* counters, GLOBAL GrownSplit* records,
                        GrowthRules rules, TaskLayout layout, TierPass pass SCRATCH_PARAMETER) {
  DECLARE_SCRATCH;
  const NodeTask task = tasks[pass.first_task + GROUP_X];
  GLOBAL const Entry* entries = source + task.begin;
  const u32 count = task.end - task.begin;
  LOCAL u32* by_class = scratch + GROUP_NOTES;
  for (u32 word = ITEM_IN_GROUP; word < GROUP_NOTES + rules.classes; word += GROUP_SIZE) scratch[word] = 0;
  BARRIER();
  for (u32 index = ITEM_IN_GROUP; index < count; index += GROUP_SIZE)
    atomic_add(by_class + class_of(entries[index].tag), repeats_of(entries[index].tag));
  BARRIER();
  GroupNode group = {entries,
                     count,
                     0,
                     by_class + rules.classes,
                     by_class + 2 * rules.classes,
                     by_class + 3 * rules.classes,
                     scratch + search_area_start(rules.classes),
                     false};
  NodeSummary node = empty_summary();
  for (u32 own = 0; own < rules.classes; ++own) {
    if (by_class[own] == 0) continue;
    // Each search has a barrier before it reads these.
    if (ITEM_IN_GROUP == 0) {
      group.rank_of_class[own] = node.classes_present;
      group.totals[node.classes_present] = by_class[own];
      group.weights[node.classes_present] = class_weights[own];
    }
    summarise_class(&node, own, class_weights[own], by_class[own]);
  }
  group.ranks = node.classes_present;
  group.narrow = node.whole.above <= rules.narrow_size;

  const Permutation order = random_permutation(task.key, rules.features);
  const u32 draws = may_split(rules, node, pass.depth) ? rules.features : 0;
  Candidate best = no_candidate();
  bool found = false;
  for (u32 draw = 0, width = 0; draw < draws && (draw < rules.mtry || !found); draw += width) {
    width = draw < rules.mtry ? smaller(pass.width, rules.mtry - draw) : 1;
    for (u32 search = 2 * draw; search < 2 * draw + rules.orders; ++search) {
      if (METHOD == BY_SORTING) {
        search_sorted(codes, rules, group, plan_search(rules, missing_codes, &order, search), search,
                      (GLOBAL u64*)(target + task.begin), pass.segments, &best);
      } else if (METHOD == BY_COUNTING) {
        search_counted(codes, missing_codes, rules, group, &order, search, width, &best);
      } else {
        search_histograms(codes, missing_codes, rules, group, &order, search, width, pass.segments, &best);
      }
      if (best.search != NO_CANDIDATE) atomic_or(scratch + NOTE_FOUND, 1);
      BARRIER_WITH_GLOBAL();
      found = scratch[NOTE_FOUND] != 0;
    }
  }
  best = best_in_group((LOCAL Candidate*)group.area, best, group.narrow);

  const u32 feature = found ? drawn_feature(rules, &order, best.search / 2) : 0;
  const u32 missing_code = missing_codes[feature];
  PartitionNotes notes = {{0, 0}, 0, 0};
  for (u32 index = ITEM_IN_GROUP; index < group.count && found; index += GROUP_SIZE) {
    const Entry entry = group.entries[index];
    if (partition_entry(&notes, best, missing_code, code_at(codes, rules, entry.row, feature), entry.tag) ==
        0) {
      target[task.begin + atomic_add(scratch + NOTE_BELOW, 1)] = entry;
    } else {
      target[task.end - 1 - atomic_add(scratch + NOTE_ABOVE, 1)] = entry;
    }
  }
  if (ITEM_IN_GROUP < group.count) {
    atomic_or(scratch + NOTE_CLASS_BITS, notes.class_bits[0]);
    atomic_or(scratch + NOTE_CLASS_BITS + 1, notes.class_bits[1]);
    atomic_max(scratch + NOTE_LAST_BELOW, notes.last_below);
    atomic_or(scratch + NOTE_SAW_MISSING, notes.saw_missing);
  }
  BARRIER();

  if (ITEM_IN_GROUP == 0) {
    const Growth growth = {next_tasks, counters, records};
    const PartitionNotes merged = {{scratch[NOTE_CLASS_BITS], scratch[NOTE_CLASS_BITS + 1]},
                                   scratch[NOTE_LAST_BELOW],
                                   scratch[NOTE_SAW_MISSING]};
    if (found) {
      add_split(growth, layout, task, record_split(node, best, feature, merged),
                task.begin + scratch[NOTE_BELOW]);
    } else {
      set_link(growth, layout, task, LEAF_BIT | node.majority);
    }
  }
}
