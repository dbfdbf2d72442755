// The formulas of math/stain.h, which the compiler vectorises once for each of Highway's targets.
#include "openmp/stain.hpp"

#include <algorithm>
#include <vector>

#include "openmp/bands.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "openmp/stain.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sclpp::openmp::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

void density_row(const u8* rgb, u8* __restrict density, std::size_t width, const math::HsvGate gate) {
  constexpr std::size_t span = 256;
  const hn::CappedTag<u8, 64> lanes;
  alignas(64) u8 tail[3 * span] = {};
  alignas(64) u8 planes[4][span];
  for (std::size_t x = 0; x < width; x += span) {
    const std::size_t count = std::min(span, width - x);
    const u8* in = count == span ? rgb + 3 * x : static_cast<u8*>(std::memcpy(tail, rgb + 3 * x, 3 * count));
    for (std::size_t lane = 0; lane < span; lane += hn::Lanes(lanes)) {
      hn::Vec<decltype(lanes)> red, green, blue;
      hn::LoadInterleaved3(lanes, in + 3 * lane, red, green, blue);
      hn::Store(red, lanes, planes[0] + lane);
      hn::Store(green, lanes, planes[1] + lane);
      hn::Store(blue, lanes, planes[2] + lane);
    }
    for (std::size_t lane = 0; lane < span; ++lane)
      planes[3][lane] = math::haematoxylin(planes[0][lane], planes[1][lane], planes[2][lane], gate);
    std::memcpy(density + x, planes[3], count);
  }
}

void average_band(const u8* density, u8* __restrict cells, Plane plane, const math::StainLevels levels,
                  u32 begin, u32 end) {
  const std::size_t columns = (plane.width + CELL - 1) / CELL;
  std::vector<u16> sums(columns * CELL);
  for (u32 y = begin; y < end; ++y) {
    std::ranges::fill(sums, 0);
    for (u32 line = 0; line < CELL; ++line) {
      const u8* row = density + std::min(y * CELL + line, plane.height - 1) * plane.width;
      for (std::size_t x = 0; x < plane.width; ++x) sums[x] += row[x];
    }
    std::fill(sums.begin() + plane.width, sums.end(), u16{sums[plane.width - 1]});
    const u16* sum = sums.data();
    for (std::size_t x = 0; x < columns; ++x) {
      static_assert(CELL == 4);
      cells[y * columns + x] =
          math::cell_density(sum[4 * x] + sum[4 * x + 1] + sum[4 * x + 2] + sum[4 * x + 3], levels);
    }
  }
}

void threshold_band(const u8* cells, const u8* means, u8* __restrict thresholds, Plane grid,
                    const math::StainLevels levels, u32 radius, u32 begin, u32 end) {
  const std::size_t width = grid.width;
  const auto raise = [width](u8* __restrict highest, const u8* values) HWY_ATTR {
    for (std::size_t x = 0; x < width; ++x) highest[x] = std::max(highest[x], values[x]);
  };
  std::vector<u8> scratch(2 * (width + radius));
  u8* const darkest = scratch.data();
  u8* const columns = darkest + width;
  for (u32 y = begin; y < end; ++y) {
    std::ranges::fill(scratch, 0);
    for (u32 row = y - std::min(y, radius); row <= std::min(y + radius, grid.height - 1); ++row)
      raise(columns + radius, cells + row * width);
    for (u32 shift = 0; shift <= 2 * radius; ++shift) raise(darkest, columns + shift);
    for (std::size_t x = 0; x < width; ++x)
      thresholds[y * width + x] = math::local_threshold(means[y * width + x], darkest[x], levels);
  }
}

void mask_band(const u8* density, const u8* thresholds, u32* mask, Plane plane, u32 begin, u32 end) {
  const std::size_t width = plane.width;
  const std::size_t columns = (width + CELL - 1) / CELL;
  std::vector<u32> spread(columns);
  std::vector<u8> flags(plane.words * std::size_t{32});
  u8* const flag = flags.data();
  const u8* const limits = reinterpret_cast<const u8*>(spread.data());
  for (u32 y = begin; y < end; ++y) {
    if (y == begin || y % CELL == 0) {
      for (std::size_t x = 0; x < columns; ++x) spread[x] = thresholds[y / CELL * columns + x] * 0x01010101U;
    }
    for (std::size_t x = 0; x < width; ++x) flag[x] = density[y * width + x] > limits[x] ? 1 : 0;
    pack_bits(flag, plane.words, mask + y * plane.words);
  }
}

}  // namespace sclpp::openmp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sclpp::openmp {

HWY_EXPORT(density_row);
HWY_EXPORT(average_band);
HWY_EXPORT(threshold_band);
HWY_EXPORT(mask_band);

constexpr std::size_t band = 8 * CELL;

void stain_density(int threads, const u8* rgb, u8* density, u64 stride, Plane plane, math::HsvGate gate) {
  parallel_bands(plane.height, band, threads, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t y = begin; y < end; ++y)
      HWY_DYNAMIC_DISPATCH(density_row)(rgb + y * stride, density + y * plane.width, plane.width, gate);
  });
}

void average_cells(int threads, const u8* density, u8* cells, Plane plane, math::StainLevels levels) {
  parallel_bands((plane.height + CELL - 1) / CELL, band, threads, [&](u32 begin, u32 end, int) {
    HWY_DYNAMIC_DISPATCH(average_band)(density, cells, plane, levels, begin, end);
  });
}

void cell_thresholds(int threads, const u8* cells, const u8* means, u8* thresholds, Plane grid,
                     math::StainLevels levels, u32 radius) {
  parallel_bands(grid.height, band, threads, [&](u32 begin, u32 end, int) {
    HWY_DYNAMIC_DISPATCH(threshold_band)(cells, means, thresholds, grid, levels, radius, begin, end);
  });
}

void apply_thresholds(int threads, const u8* density, const u8* thresholds, u32* mask, Plane plane) {
  parallel_bands(plane.height, band, threads, [&](u32 begin, u32 end, int) {
    HWY_DYNAMIC_DISPATCH(mask_band)(density, thresholds, mask, plane, begin, end);
  });
}

}  // namespace sclpp::openmp
#endif
