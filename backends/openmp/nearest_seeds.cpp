// As spread_keys of kernels_cl/glands.cl, for a band of rows that stays in the cache.
#include "openmp/nearest_seeds.hpp"

#include <algorithm>
#include <vector>

#include "openmp/bands.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "openmp/nearest_seeds.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sclpp::openmp::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using math::u32;

constexpr std::size_t most_lanes = 16;

/// Reads `reach` steps of `pitch` to either side of each key, and reads and writes whole vectors.
void spread_row(const u32* keys, u32* spread, std::size_t width, std::size_t pitch, u32 reach) {
  const hn::CappedTag<u32, most_lanes> lanes;
  const auto farthest = hn::Set(lanes, math::key_step(static_cast<int>(reach)) + (1U << LABEL_BITS));
  for (std::size_t x = 0; x < width; x += hn::Lanes(lanes)) {
    auto best = hn::LoadU(lanes, keys + x);
    for (u32 step = 1; step <= reach; ++step) {
      const auto further = hn::Set(lanes, math::key_step(static_cast<int>(step)));
      if (step % 4 == 1 && hn::AllTrue(lanes, best < further)) break;
      const auto nearer =
          hn::Min(hn::LoadU(lanes, keys + x - step * pitch), hn::LoadU(lanes, keys + x + step * pitch));
      best = hn::Min(best, nearer + further);
    }
    hn::StoreU(hn::IfThenElse(best < farthest, best, hn::Set(lanes, NO_SEED)), lanes, spread + x);
  }
}

void spread_band(const u32* keys, u32* nearest, math::Plane plane, u32 reach, u32 begin, u32 end,
                 std::vector<u32>& rows) {
  // An odd number of cache lines keeps a column's keys in different sets of the cache.
  const std::size_t pitch = ((plane.width / most_lanes + 1) | 1) * most_lanes;
  std::vector<u32> line(pitch + 2 * std::size_t{reach}, NO_SEED);
  rows.assign(pitch * (end - begin + 2 * reach), NO_SEED);
  for (u32 y = begin - std::min(begin, reach); y < std::min(end + reach, plane.height); ++y) {
    std::copy_n(keys + y * plane.width, plane.width, &line[reach]);
    spread_row(&line[reach], &rows[(y + reach - begin) * pitch], plane.width, 1, reach);
  }
  for (u32 y = begin; y < end; ++y) {
    spread_row(&rows[(y + reach - begin) * pitch], line.data(), plane.width, pitch, reach);
    std::copy_n(line.data(), plane.width, nearest + y * plane.width);
  }
}

}  // namespace sclpp::openmp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sclpp::openmp {

HWY_EXPORT(spread_band);

void nearest_seeds(int threads, const math::u32* keys, math::u32* nearest, math::Plane plane,
                   math::u32 reach) {
  std::vector<std::vector<math::u32>> rows(threads);
  parallel_bands(plane.height, 96, threads, [&](math::u32 begin, math::u32 end, int worker) {
    HWY_DYNAMIC_DISPATCH(spread_band)(keys, nearest, plane, reach, begin, end, rows[worker]);
  });
}

}  // namespace sclpp::openmp
#endif
