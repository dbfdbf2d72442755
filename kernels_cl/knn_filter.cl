#include "kernel.h"
#include "math/knn_filter.h"

/// `range` starts at zero.
KERNEL guide_range(GLOBAL const float* RESTRICT guide, GLOBAL u32* range, u32 pixels) {
  GROUP_SHARED u32 shared[RANGE_WORDS];
  for (u32 word = ITEM_IN_GROUP; word < RANGE_WORDS; word += GROUP_SIZE) shared[word] = 0;
  u32 own[RANGE_WORDS] = {0, 0, 0};
  for (u32 pixel = ITEM_X; pixel < pixels; pixel += GROUPS_X * GROUP_SIZE) widen_range(own, guide[pixel]);
  BARRIER();
  UNROLL
  for (int word = 0; word < RANGE_WORDS; ++word) atomic_max(shared + word, own[word]);
  BARRIER();
  for (u32 word = ITEM_IN_GROUP; word < RANGE_WORDS; word += GROUP_SIZE)
    atomic_max(range + word, shared[word]);
}

KERNEL scale_guide(GLOBAL const float* RESTRICT guide, GLOBAL const u32* RESTRICT range,
                   GLOBAL float* RESTRICT scaled, u32 pixels) {
  if (ITEM_X < pixels) scaled[ITEM_X] = unit_guide(guide[ITEM_X], range);
}

/// The pixels near the border search for far longer than the others, so they come first, and together.
KERNEL knn_filter(GLOBAL const float* RESTRICT probabilities, GLOBAL const float* RESTRICT guide,
                  GLOBAL const u32* RESTRICT range, GLOBAL const KnnOffset* RESTRICT offsets,
                  GLOBAL float* RESTRICT filtered, GLOBAL u8* RESTRICT classes, KnnPlan plan) {
  if (ITEM_X >= plan.lines * plan.samples) return;
  const u32 edge_lines = smaller(2 * plan.reach_lines, plan.lines);
  const u32 edge_samples = smaller(2 * plan.reach_samples, plan.samples);
  const u32 in_edge_lines = edge_lines * plan.samples;
  const u32 in_edges = in_edge_lines + (plan.lines - edge_lines) * edge_samples;
  // Counted from the last edge, and round to the first.
  const u32 item = ITEM_X < in_edge_lines ? ITEM_X
                   : ITEM_X < in_edges    ? ITEM_X - in_edge_lines
                                          : ITEM_X - in_edges;
  const u32 width = ITEM_X < in_edge_lines ? plan.samples
                    : ITEM_X < in_edges    ? edge_samples
                                           : plan.samples - edge_samples;
  const u32 line =
      (item / width + (ITEM_X < in_edge_lines ? 0 : edge_lines) + plan.lines - edge_lines / 2) % plan.lines;
  const u32 sample =
      (item % width + (ITEM_X < in_edges ? 0 : edge_samples) + plan.samples - edge_samples / 2) %
      plan.samples;
  classes[line * plan.samples + sample] = (u8)filter_pixel(probabilities, guide, offsets, plan,
                                                           range[RANGE_INVALID] != 0, line, sample, filtered);
}
