// The ways in which a group searches a node. Histograms in local memory cost the same whatever its size, so a
// small node is sorted there by counting instead. Where neither fits, it is sorted in global memory. All cut
// the keys into segments, and count the classes before each segment, so that items can work side by side.
#ifndef SCLPP_FOREST_GROUP_SEARCH_H
#define SCLPP_FOREST_GROUP_SEARCH_H

#include "forest_search.h"

/// A node as a whole group sees it. The classes that it holds are renumbered from 0, as ranks.
typedef struct {
  GLOBAL const Entry* entries;
  u32 count;
  u32 ranks;
  LOCAL u32* rank_of_class;
  LOCAL u32* totals;   // by rank
  LOCAL u32* weights;  // by rank
  LOCAL u32* area;     // for the search
  bool narrow;
} GroupNode;

/// The tag with a rank for its class.
MATH_FUNCTION u32 ranked(GroupNode node, u32 tag) {
  return tag - class_of(tag) + node.rank_of_class[class_of(tag)];
}

/// Turns each of `lines` lines of counts by segment into the counts before each segment.
MATH_FUNCTION void count_before_segments(LOCAL u32* counts, u32 lines, u32 segments, u32 stride) {
  BARRIER();
  for (u32 line = ITEM_IN_GROUP; line < lines; line += GROUP_SIZE) {
    u32 sum = 0;
#pragma unroll 4
    for (u32 place = line * stride; place < line * stride + segments; ++place) {
      const u32 count = counts[place];
      counts[place] = sum;
      sum += count;
    }
  }
  BARRIER();
}

/// The sides at a segment whose count of rank r is `below[r * segments]`.
MATH_FUNCTION GiniSides sides_at(GroupNode node, LOCAL const u32* below, u32 segments) {
  GiniSides sides = {0, 0, 0, 0};
  for (u32 rank = 0; rank < node.ranks; ++rank)
    gini_add_class(&sides, node.weights[rank], below[rank * segments], node.totals[rank]);
  return sides;
}

/// Searches `width` draws from that of `first_search`, in its order. A histogram is laid out by rank, then
/// code within its segment, then segment, so that items which scan neighbouring segments use different banks.
GENERIC(Code)
MATH_FUNCTION void search_histograms(GLOBAL const Code* codes, GLOBAL const u32* missing_codes,
                                     GrowthRules rules, GroupNode node, const Permutation* order,
                                     u32 first_search, u32 width, u32 segments, Candidate* best) {
  const u32 lines = width * node.ranks;
  const u32 line_cells = SEGMENT_CODES * segments;
  LOCAL u32* cells = node.area;
  LOCAL u32* before = cells + lines * line_cells;
  for (u32 cell = ITEM_IN_GROUP; cell < lines * line_cells; cell += GROUP_SIZE) cells[cell] = 0;
  BARRIER();

  // Neighbouring items take the features of one row, which lie in one cache line or a few.
  const u32 row_step = GROUP_SIZE / width;
  const u32 slot = ITEM_IN_GROUP % width;
  const Search plan = plan_search(rules, missing_codes, order, first_search + 2 * slot);
  LOCAL u32* histogram = cells + slot * node.ranks * line_cells;
  if (plan.needed && ITEM_IN_GROUP < row_step * width) {
    for (u32 index = ITEM_IN_GROUP / width; index < node.count; index += 4 * row_step) {
      u32 tags[4];
      u32 keys[4];
      UNROLL
      for (u32 step = 0; step < 4; ++step) {
        const Entry entry = node.entries[smaller(index + step * row_step, node.count - 1)];
        tags[step] = ranked(node, entry.tag);
        keys[step] = sort_key_of(code_at(codes, rules, entry.row, plan.feature), plan.missing_first);
      }
      UNROLL
      for (u32 step = 0; step < 4; ++step) {
        const u32 cell = class_of(tags[step]) * line_cells + keys[step] % SEGMENT_CODES * segments +
                         keys[step] / SEGMENT_CODES;
        if (index + step * row_step < node.count) atomic_add(histogram + cell, repeats_of(tags[step]));
      }
    }
  }
  BARRIER();

  // A cell then holds twice the count before it in its segment, plus 1 unless it was empty. The odd stride
  // keeps the lines of `before` in different banks.
  const u32 stride = segments | 1;
  for (u32 part = ITEM_IN_GROUP; part < lines * segments; part += GROUP_SIZE) {
    const u32 line = part / segments;
    LOCAL u32* own = cells + line * line_cells + part % segments;
    u32 counts[SEGMENT_CODES];
    UNROLL for (u32 code = 0; code < SEGMENT_CODES; ++code) counts[code] = own[code * segments];
    u32 sum = 0;
    UNROLL for (u32 code = 0; code < SEGMENT_CODES; ++code) {
      own[code * segments] = 2 * sum + smaller(counts[code], 1);
      sum += counts[code];
    }
    before[line * stride + part % segments] = sum;
  }
  count_before_segments(before, lines, segments, stride);

  for (u32 cell = ITEM_IN_GROUP; cell < line_cells; cell += GROUP_SIZE) {
    const u32 segment = cell % segments;
    for (u32 drawn = 0, line = 0; drawn < width; ++drawn) {
      GiniSides sides = {0, 0, 0, 0};
      u32 held = 0;
      for (u32 rank = 0; rank < node.ranks; ++rank, ++line) {
        const u32 word = cells[line * line_cells + cell];
        held |= word;
        gini_add_class(&sides, node.weights[rank], before[line * stride + segment] + word / 2,
                       node.totals[rank]);
      }
      if (held % 2 != 0 && sides.below > 0)
        offer(best, sides, first_search + 2 * drawn, segment * SEGMENT_CODES + cell / segments, node.narrow);
    }
  }
}

/// An item's way through sorted entries.
typedef struct {
  GiniSides sides;
  u32 search;
  u32 last_key;
} Sweep;

/// Offers the split before an entry if its key is new, and moves it below.
MATH_FUNCTION void sweep_entry(GroupNode node, LOCAL u32* below, u32 segments, Sweep* sweep, u32 key, u32 tag,
                               Candidate* best) {
  if (key != sweep->last_key) offer(best, sweep->sides, sweep->search, key, node.narrow);
  sweep->last_key = key;
  const u32 own = class_of(tag);
  gini_move(&sweep->sides, node.weights[own], below[own * segments], node.totals[own], repeats_of(tag));
  below[own * segments] += repeats_of(tag);
}

/// A bitonic network whose comparisons all point one way, so it can skip those that reach past `count`.
MATH_FUNCTION void sort_in_group(GLOBAL u64* words, u32 count) {
  for (u32 span = 1; span < count; span *= 2) {
    for (u32 gap = span; gap > 0; gap /= 2) {
      BARRIER_WITH_GLOBAL();
      for (u32 pair = ITEM_IN_GROUP; pair + (pair & (0 - gap)) < count; pair += GROUP_SIZE) {
        const u32 low = pair + (pair & (0 - gap));
        const u32 high = gap == span ? low ^ (2 * gap - 1) : low + gap;
        if (high < count) {
          const u64 first = words[low];
          const u64 second = words[high];
          if (first > second) {
            words[low] = second;
            words[high] = first;
          }
        }
      }
    }
  }
  BARRIER_WITH_GLOBAL();
}

GENERIC(Code)
MATH_FUNCTION void search_sorted(GLOBAL const Code* codes, GrowthRules rules, GroupNode node, Search plan,
                                 u32 search, GLOBAL u64* words, u32 segments, Candidate* best) {
  const u32 count = plan.needed ? node.count : 0;
  BARRIER();
  for (u32 index = ITEM_IN_GROUP; index < count; index += GROUP_SIZE) {
    const Entry entry = node.entries[index];
    words[index] = (u64)sort_key_of(code_at(codes, rules, entry.row, plan.feature), plan.missing_first)
                       << TAG_BITS |
                   ranked(node, entry.tag);
  }
  sort_in_group(words, count);

  const u32 length = (count + segments - 1) / segments;
  const u32 begin = smaller(ITEM_IN_GROUP * length, count);
  const u32 end = smaller(begin + length, count);
  LOCAL u32* below = node.area + ITEM_IN_GROUP;
  for (u32 own = 0; own < node.ranks && ITEM_IN_GROUP < segments; ++own) below[own * segments] = 0;
  for (u32 index = begin; index < end; ++index)
    below[class_of((u32)words[index]) * segments] += repeats_of((u32)words[index]);
  count_before_segments(node.area, node.ranks, segments, segments);

  if (begin < end) {
    Sweep sweep = {sides_at(node, below, segments), search, (u32)(words[larger(begin, 1) - 1] >> TAG_BITS)};
    for (u32 index = begin; index < end; ++index) {
      const u64 word = words[index];
      sweep_entry(node, below, segments, &sweep, (u32)(word >> TAG_BITS), (u32)word, best);
    }
  }
}

/// Searches `width` draws from that of `first_search`, in its order, with as many items for each.
GENERIC(Code)
MATH_FUNCTION void search_counted(GLOBAL const Code* codes, GLOBAL const u32* missing_codes,
                                  GrowthRules rules, GroupNode node, const Permutation* order,
                                  u32 first_search, u32 width, Candidate* best) {
  const u32 segments = GROUP_SIZE / width;
  const u32 slot = ITEM_IN_GROUP % width;
  const u32 segment = ITEM_IN_GROUP / width;
  const Search plan = plan_search(rules, missing_codes, order, first_search + 2 * slot);
  const u32 count = plan.needed && segment < segments ? node.count : 0;
  LOCAL u32* tallies = node.area;
  LOCAL u32* counters = tallies + node.ranks * GROUP_SIZE + slot * KEY_WORDS;
  LOCAL u32* unsorted = tallies + node.ranks * GROUP_SIZE + width * KEY_WORDS + slot;
  LOCAL u32* sorted = unsorted + width * node.count;
  for (u32 word = ITEM_IN_GROUP; word < node.ranks * GROUP_SIZE + width * KEY_WORDS; word += GROUP_SIZE)
    tallies[word] = 0;
  BARRIER();

  // A word holds the entry's place among those of its key, the key, and the tag.
#pragma unroll 4
  for (u32 index = segment; index < count; index += segments) {
    const Entry entry = node.entries[index];
    const u32 key = sort_key_of(code_at(codes, rules, entry.row, plan.feature), plan.missing_first);
    const u32 place = atomic_add(counters + key / 4, 1U << key % 4 * 8) >> key % 4 * 8;
    unsorted[index * width] = (place << 8 | key) << TAG_BITS | ranked(node, entry.tag);
  }
  BARRIER();
  if (segment == 0) {
    u32 before = 0;
    UNROLL for (u32 word = 0; word < 64; ++word) {
      const u32 four = counters[word];
      const u32 through = (four + before) * 0x01010101U;
      counters[word] = through - four;
      before = through >> 24;
    }
  }
  BARRIER();
  for (u32 index = segment; index < count; index += segments) {
    const u32 word = unsorted[index * width];
    const u32 key = word >> TAG_BITS & 255;
    sorted[((counters[key / 4] >> key % 4 * 8 & 255) + (word >> 24)) * width] = word & 0xFFFFFF;
  }
  BARRIER();

  const u32 length = (count + segments - 1) / segments;
  const u32 begin = smaller(segment * length, count);
  const u32 end = smaller(begin + length, count);
  LOCAL u32* below = tallies + slot * node.ranks * segments + segment;
  for (u32 index = begin; index < end; ++index)
    below[class_of(sorted[index * width]) * segments] += repeats_of(sorted[index * width]);
  count_before_segments(tallies, width * node.ranks, segments, segments);
  if (begin < end) {
    Sweep sweep = {sides_at(node, below, segments), first_search + 2 * slot,
                   sorted[(larger(begin, 1) - 1) * width] >> TAG_BITS};
    for (u32 index = begin; index < end; ++index) {
      const u32 word = sorted[index * width];
      sweep_entry(node, below, segments, &sweep, word >> TAG_BITS, word, best);
    }
  }
}

#endif
