// As row_gaps and column_distances of kernels_cl/masks.cl, for a band of rows that stays in the cache.
#include "openmp/distance_transform.hpp"

#include <algorithm>
#include <vector>

#include "openmp/bands.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "openmp/distance_transform.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sclpp::openmp::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// `gaps` starts as zeros, and up to 31 more are written past the row's end.
void squared_row_gaps(const u32* bits, Plane plane, i32 reach, u16* gaps) {
  const hn::CappedTag<i16, 32> lanes;
  const auto width = static_cast<i32>(plane.width);
  const auto fill_run = [&](i32 begin, i32 end) HWY_ATTR {
    const i32 clear_before = begin > 0 ? begin - 1 : -reach;
    const i32 clear_after = end < width ? end : width + reach;
    for (i32 x = begin; x < end; x += static_cast<i32>(hn::Lanes(lanes))) {
      const auto rising = hn::Set(lanes, std::min(x - clear_before, reach)) + hn::Iota(lanes, 0);
      const auto falling = hn::Set(lanes, std::min(clear_after - x, reach + 32)) - hn::Iota(lanes, 0);
      const auto gap = hn::Max(hn::Min(hn::Min(rising, falling), hn::Set(lanes, reach)), hn::Zero(lanes));
      hn::StoreU(gap * gap, lanes, reinterpret_cast<i16*>(gaps + x));
    }
  };
  i32 begin = -1;
  for (u32 word = 0, carry = 0; word < plane.words; carry = bits[word++] >> 31) {
    for (u32 edges = bits[word] ^ (bits[word] << 1 | carry); edges != 0; edges &= edges - 1) {
      const auto x = static_cast<i32>(word * 32 + __builtin_ctz(edges));
      if (begin >= 0) fill_run(begin, x);
      begin = begin < 0 ? x : -1;
    }
  }
  if (begin >= 0) fill_run(begin, width);
}

void transform_band(const u32* mask, u16* distances, Plane plane, u32 reach, u32 begin, u32 end,
                    std::vector<u16>& gaps) {
  const u32 first = begin - std::min(begin, reach);
  const u32 last = std::min(end + reach, plane.height) - 1;
  const std::size_t pitch = plane.words * std::size_t{32} + 32;
  gaps.assign(pitch * (last - first + 1), 0);
  for (u32 y = first; y <= last; ++y)
    squared_row_gaps(mask + y * plane.words, plane, static_cast<i32>(reach), &gaps[(y - first) * pitch]);

  const hn::CappedTag<u16, 32> lanes;
  for (u32 y = begin; y < end; ++y) {
    for (u32 word = 0; word < plane.words; ++word) {
      alignas(64) u16 values[32] = {};
      for (u32 lane = 0; lane < 32 && mask[y * plane.words + word] != 0; lane += hn::Lanes(lanes)) {
        const auto row = [&](u32 line) HWY_ATTR {
          return hn::LoadU(lanes, &gaps[(line - first) * pitch + word * 32 + lane]);
        };
        auto best = row(y);
        for (u32 step = 1; !hn::AllFalse(lanes, hn::Set(lanes, step * step) < best); ++step) {
          const auto nearer = hn::Min(row(y - std::min(step, y)), row(std::min(y + step, last)));
          best = hn::Min(best, hn::SaturatedAdd(nearer, hn::Set(lanes, step * step)));
        }
        hn::Store(best, lanes, values + lane);
      }
      if (mask[y * plane.words + word] != 0) {
#pragma omp simd
        for (u32 lane = 0; lane < 32; ++lane)  // NOLINT(modernize-loop-convert)
          values[lane] = math::distance_of_square(values[lane]);
      }
      u16* out = distances + y * plane.width + word * 32;
      const u32 left = plane.width - word * 32;
      left >= 32 ? std::memcpy(out, values, sizeof values) : std::memcpy(out, values, left * sizeof(u16));
    }
  }
}

}  // namespace sclpp::openmp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sclpp::openmp {

HWY_EXPORT(transform_band);

void distance_transform(int threads, const u32* mask, u16* distances, Plane plane, u32 reach) {
  std::vector<std::vector<u16>> gaps(threads);
  parallel_bands(plane.height, std::max(4 * reach, 32U), threads, [&](u32 begin, u32 end, int worker) {
    HWY_DYNAMIC_DISPATCH(transform_band)(mask, distances, plane, reach, begin, end, gaps[worker]);
  });
}

}  // namespace sclpp::openmp
#endif
