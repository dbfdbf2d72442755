// Averages the class probabilities of a pixel's nearest neighbours. The guide is in [0, 1], or NaN if
// invalid.
//
// The guide adds at most 1 to a distance. So away from borders and invalid pixels, some offsets are always
// among the nearest, and only a few more can be; the host lists both. Any other pixel goes further down that
// list, and if it ends too soon, searches outward in rings.
#ifndef SCLPP_MATH_KNN_FILTER_H
#define SCLPP_MATH_KNN_FILTER_H

#include "math/spectrum.h"

MATH_BEGIN

enum { MOST_NEIGHBOURS = 256, FEW_CONTESTED = 8 };

/// A guide's range is gathered as three words that only grow, from 0: these keys of its negated least and its
/// greatest value, and whether any is invalid.
enum { RANGE_LEAST, RANGE_GREATEST, RANGE_INVALID, RANGE_WORDS };

typedef struct {
  i32 step;  // in pixels, along the image's storage
  float spatial;
  i32 down, across;
} KnnOffset;

typedef struct {
  u32 lines, samples, classes, neighbours;
  u32 manhattan;
  float spatial_scale;
  u32 half_window;
  /// The offsets, by rising spatial term: the certain ones, the contested ones, and more up to `listed`.
  u32 certain, contested, listed;
  /// How far the first two kinds reach.
  u32 reach_lines, reach_samples;
  /// What the range of the guide starts from.
  u32 known_range[RANGE_WORDS];
} KnnPlan;

MATH_FUNCTION float spatial_term(KnnPlan plan, i32 down, i32 across) {
  const float y = fabsf((float)down);
  const float x = fabsf((float)across);
  return plan.spatial_scale * (plan.manhattan != 0 ? y + x : y * y + x * x);
}

/// Orders neighbours by distance, then by index.
MATH_FUNCTION u64 neighbour_key(KnnPlan plan, float own, float other, float spatial, u32 index) {
  const float distance = (plan.manhattan != 0 ? fabsf(own - other) : (own - other) * (own - other)) + spatial;
  return (u64)bits_of(distance) << 32 | index;
}

MATH_FUNCTION bool is_out_of_reach(const u64* nearest, u32 count, u32 wanted, float spatial) {
  return count == wanted && spatial > float_of((u32)(nearest[count - 1] >> 32));
}

/// Keeps the `wanted` least keys in order, and returns their new count. Keys come roughly in order already.
MATH_FUNCTION u32 keep_nearest(u64* nearest, u32 count, u32 wanted, u64 key) {
  if (count == wanted && key > nearest[count - 1]) return count;
  u32 place = smaller(count, wanted - 1);
  for (; place > 0 && nearest[place - 1] > key; --place) nearest[place] = nearest[place - 1];
  nearest[place] = key;
  return smaller(count + 1, wanted);
}

MATH_FUNCTION u32 search_rings(GLOBAL const float* guide, KnnPlan plan, i32 line, i32 sample, u64* nearest) {
  const float own = guide[line * plan.samples + sample];
  const i32 up = (i32)smaller(line, plan.half_window);
  const i32 down = (i32)smaller(plan.lines - 1 - line, plan.half_window);
  const i32 right = (i32)plan.samples - 1 - sample;
  const i32 last_ring = (i32)larger(larger(up, down), larger(sample, right));
  u32 count = 0;
  for (i32 ring = 1;
       ring <= last_ring && !is_out_of_reach(nearest, count, plan.neighbours, spatial_term(plan, ring, 0));
       ++ring) {
    for (i32 y = -(i32)smaller(ring, up); y <= (i32)smaller(ring, down); ++y) {
      const bool whole_row = y == ring || y == -ring;
      const i32 first = whole_row ? -(i32)smaller(ring, sample) : ring <= sample ? -ring : ring;
      for (i64 x = first; x <= (i32)smaller(ring, right); x += whole_row ? 1 : 2 * (i64)ring) {
        const u32 index = (line + y) * plan.samples + sample + (i32)x;
        if (!is_finite_value(guide[index])) continue;
        count = keep_nearest(nearest, count, plan.neighbours,
                             neighbour_key(plan, own, guide[index], spatial_term(plan, y, (i32)x), index));
      }
    }
  }
  return count;
}

/// Whether an offset leads to a valid pixel. It does not branch, since at a border that is hard to foresee.
MATH_FUNCTION bool leads_to_valid(GLOBAL const float* guide, KnnOffset offset, KnnPlan plan, u32 line,
                                  u32 sample, bool any_invalid) {
  const bool inside = (line + offset.down < plan.lines) & (sample + offset.across < plan.samples);
  if (!any_invalid) return inside;
  return inside & is_finite_value(guide[line * plan.samples + sample + (inside ? offset.step : 0)]);
}

/// Finds the certain offsets of this pixel as the host does for inner ones, and then fills the other places.
/// Returns 0 if the list is too short to tell.
MATH_FUNCTION u32 search_list(GLOBAL const float* guide, GLOBAL const KnnOffset* offsets, KnnPlan plan,
                              u32 line, u32 sample, bool any_invalid, u64* nearest) {
  const u32 pixel = line * plan.samples + sample;
  u32 slot = 0;
  u32 seen = 0;
  for (; seen <= plan.neighbours && slot < plan.listed; ++slot) {
    nearest[seen] = (u64)slot << 32 | (u32)(pixel + offsets[slot].step);
    seen += leads_to_valid(guide, offsets[slot], plan, line, sample, any_invalid) ? 1 : 0;
  }
  if (seen <= plan.neighbours) return 0;
  u32 certain = plan.neighbours;
  while (certain > 0 && !(offsets[nearest[certain - 1] >> 32].spatial + 1.0f < offsets[slot - 1].spatial))
    --certain;
  if (certain == plan.neighbours) return certain;

  const u32 wanted = plan.neighbours - certain;
  u32 count = 0;
  for (slot = (u32)(nearest[certain] >> 32); slot < plan.listed; ++slot) {
    const KnnOffset offset = offsets[slot];
    if (is_out_of_reach(nearest + certain, count, wanted, offset.spatial)) return plan.neighbours;
    if (!leads_to_valid(guide, offset, plan, line, sample, any_invalid)) continue;
    const u32 index = pixel + offset.step;
    count = keep_nearest(nearest + certain, count, wanted,
                         neighbour_key(plan, guide[pixel], guide[index], offset.spatial, index));
  }
  return 0;
}

/// The usual case: a bit for each of FEW_CONTESTED offsets that fills a place which the certain ones leave.
/// Counting each key's rank takes no branch.
MATH_FUNCTION u32 choose_among_few(GLOBAL const float* guide, GLOBAL const KnnOffset* contested, KnnPlan plan,
                                   u32 pixel) {
  u64 keys[FEW_CONTESTED];
  u32 ranks[FEW_CONTESTED];
  UNROLL
  for (int slot = 0; slot < FEW_CONTESTED; ++slot) {
    const u32 index = pixel + contested[slot].step;
    keys[slot] = neighbour_key(plan, guide[pixel], guide[index], contested[slot].spatial, index);
    ranks[slot] = slot;
    UNROLL
    for (int earlier = 0; earlier < FEW_CONTESTED; ++earlier) {
      if (earlier >= slot || keys[earlier] < keys[slot]) continue;
      --ranks[slot];
      ++ranks[earlier];
    }
  }
  u32 chosen = 0;
  UNROLL
  for (int slot = 0; slot < FEW_CONTESTED; ++slot)
    chosen |= ranks[slot] < plan.neighbours - plan.certain ? 1U << slot : 0;
  return chosen;
}

/// Fills the places that the certain offsets leave.
MATH_FUNCTION u32 search_contested(GLOBAL const float* guide, GLOBAL const KnnOffset* contested, KnnPlan plan,
                                   u32 pixel, u64* nearest) {
  const u32 wanted = plan.neighbours - plan.certain;
  const float own = guide[pixel];
  u32 count = 0;
  for (u32 slot = 0;
       slot < plan.contested && !is_out_of_reach(nearest, count, wanted, contested[slot].spatial); ++slot) {
    const u32 index = pixel + contested[slot].step;
    count = keep_nearest(nearest, count, wanted,
                         neighbour_key(plan, own, guide[index], contested[slot].spatial, index));
  }
  return count;
}

MATH_FUNCTION bool offsets_apply(GLOBAL const float* guide, GLOBAL const KnnOffset* offsets, KnnPlan plan,
                                 u32 line, u32 sample, bool any_invalid) {
  if (smaller(line, plan.lines - 1 - line) < plan.reach_lines ||
      smaller(sample, plan.samples - 1 - sample) < plan.reach_samples)
    return false;
  for (u32 slot = 0; any_invalid && slot < plan.certain + plan.contested; ++slot) {
    if (!is_finite_value(guide[line * plan.samples + sample + offsets[slot].step])) return false;
  }
  return true;
}

/// A pixel's neighbours: the first `certain` offsets, a bit for each chosen one after those, and `count`
/// keys.
typedef struct {
  u32 certain, chosen, count;
  float total;
} Neighbours;

/// Adds `width` classes of a pixel. `width` is a constant, at most 4, and so is `aligned`.
MATH_FUNCTION void add_classes(float* sums, GLOBAL const float* probabilities, int width, bool aligned) {
#if defined(__OPENCL_VERSION__) || defined(__CUDACC__)
  if (aligned) {
    const float4 four = *(GLOBAL const float4*)probabilities;
    sums[0] += four.x;
    sums[1] += four.y;
    sums[2] += four.z;
    sums[3] += four.w;
    return;
  }
#endif
  (void)aligned;
  SIDE_BY_SIDE
  for (int lane = 0; lane < width; ++lane) sums[lane] += probabilities[lane];
}

/// Writes the means, `width` classes at a time; the last lot overlaps the one before. Returns the best class.
MATH_FUNCTION u32 write_means(GLOBAL const float* probabilities, GLOBAL const KnnOffset* offsets, u32 classes,
                              u32 pixel, Neighbours found, const u64* nearest, int width, bool aligned,
                              GLOBAL float* means) {
  u32 best = 0;
  float most = -1.0f;
  for (u32 next = 0; next < classes; next += width) {
    const u32 first = smaller(next, classes - width);
    GLOBAL const float* lot = probabilities + first;
    // Two sums, since each addition waits for the last.
    float even[4] = {0.0f, 0.0f, 0.0f, 0.0f};
    float odd[4] = {0.0f, 0.0f, 0.0f, 0.0f};
    // The certain offsets come in opposite pairs.
    for (u32 slot = 0; slot < found.certain; slot += 2) {
      add_classes(even, lot + (u64)(pixel + offsets[slot].step) * classes, width, aligned);
      add_classes(odd, lot + (u64)(pixel + offsets[slot + 1].step) * classes, width, aligned);
    }
    for (u32 bits = found.chosen; bits != 0; bits &= bits - 1)
      add_classes(odd, lot + (u64)(pixel + offsets[found.certain + lowest_bit(bits)].step) * classes, width,
                  aligned);
    for (u32 slot = 0; slot < found.count; ++slot)
      add_classes(even, lot + (u64)(u32)nearest[slot] * classes, width, aligned);
    UNROLL
    for (int lane = 0; lane < width; ++lane) {
      const float sum = even[lane] + odd[lane];
      means[first + lane] = sum / found.total;
      best = sum > most ? first + lane : best;
      most = at_least(sum, most);
    }
  }
  return best;
}

/// Writes the pixel's row of `filtered`, and returns its class.
MATH_FUNCTION u32 filter_pixel(GLOBAL const float* probabilities, GLOBAL const float* guide,
                               GLOBAL const KnnOffset* offsets, KnnPlan plan, bool any_invalid, u32 line,
                               u32 sample, GLOBAL float* filtered) {
  const u32 pixel = line * plan.samples + sample;
  GLOBAL float* means = filtered + (u64)pixel * plan.classes;
  if (!is_finite_value(guide[pixel])) {
    for (u32 own = 0; own < plan.classes; ++own) means[own] = 0.0f;
    return NO_CLASS;
  }
  u64 nearest[MOST_NEIGHBOURS + 1];
  Neighbours found = {0, 0, 0, (float)plan.neighbours};
  if (plan.neighbours > 0 && offsets_apply(guide, offsets, plan, line, sample, any_invalid)) {
    found.certain = plan.certain;
    if (plan.contested == FEW_CONTESTED) {
      found.chosen = choose_among_few(guide, offsets + plan.certain, plan, pixel);
    } else if (plan.certain < plan.neighbours) {
      found.count = search_contested(guide, offsets + plan.certain, plan, pixel, nearest);
    }
  } else {
    found.count = search_list(guide, offsets, plan, line, sample, any_invalid, nearest);
    if (found.count == 0 && plan.neighbours > 0)
      found.count = search_rings(guide, plan, (i32)line, (i32)sample, nearest);
    if (found.count == 0) nearest[found.count++] = pixel;
    found.total = (float)found.count;
  }
  if (plan.classes % 4 == 0 && (size_t)probabilities % 16 == 0)
    return write_means(probabilities, offsets, plan.classes, pixel, found, nearest, 4, true, means);
  return plan.classes > 4
             ? write_means(probabilities, offsets, plan.classes, pixel, found, nearest, 4, false, means)
             : write_means(probabilities, offsets, plan.classes, pixel, found, nearest, 1, false, means);
}

MATH_FUNCTION void widen_range(u32* range, float value) {
  // A mask, so that loops over this vectorise.
  const u32 valid = 0 - (u32)is_finite_value(value);
  range[RANGE_LEAST] = larger(range[RANGE_LEAST], valid & ordered_bits(-value));
  range[RANGE_GREATEST] = larger(range[RANGE_GREATEST], valid & ordered_bits(value));
  range[RANGE_INVALID] |= ~valid & 1;
}

MATH_FUNCTION float unit_guide(float value, GLOBAL const u32* range) {
  // Halves keep the widest range finite.
  const float scaled = normalised(0.5f * value, -0.5f * from_ordered_bits(range[RANGE_LEAST]),
                                  0.5f * from_ordered_bits(range[RANGE_GREATEST]));
  return at_most(scaled, 1.0f) + value * 0.0f;
}

MATH_END

#endif
