// How a node that a kernel has grown joins its tree, and hands on its children.
#ifndef SCLPP_FOREST_TASKS_H
#define SCLPP_FOREST_TASKS_H

#include "kernel.h"
#include "math/tree_tasks.h"

/// `counters` holds the length of each tier's list for the next level, then each tree's number of records.
typedef struct {
  GLOBAL NodeTask* next_tasks;
  GLOBAL u32* counters;
  GLOBAL GrownSplit* records;
} Growth;

MATH_FUNCTION void add_task(Growth growth, TaskLayout layout, NodeTask task) {
  UNROLL
  for (int tier = 0; tier < TIERS; ++tier) {
    if (task.end - task.begin <= layout.most_entries[tier]) {
      growth.next_tasks[layout.first_task[tier] + atomic_add(growth.counters + tier, 1)] = task;
      break;
    }
  }
}

MATH_FUNCTION void set_link(Growth growth, TaskLayout layout, NodeTask task, u32 link) {
  growth.records[task.tree * layout.per_tree + task.link / 2].links[task.link % 2] = link;
}

/// The second child's entries start at `middle`.
MATH_FUNCTION void add_split(Growth growth, TaskLayout layout, NodeTask task, GrownSplit record, u32 middle) {
  const u32 index = atomic_add(growth.counters + TIERS + task.tree, 1);
  growth.records[task.tree * layout.per_tree + index] = record;
  set_link(growth, layout, task, index);
  UNROLL
  for (u32 side = 0; side < 2; ++side) {
    const NodeTask child = {child_key(task.key, side), side == 0 ? task.begin : middle,
                            side == 0 ? middle : task.end, task.tree, 2 * index + side};
    if (record.links[side] == 0) add_task(growth, layout, child);
  }
}

#endif
