#include "nuclei/measure.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "nuclei/specks.hpp"
#include "sclpp/nuclei_blocks.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp {
namespace {

/// Moved to the peak, still modulo 2^32, the moments are small and the same in any tile.
struct FirstMoments {
  explicit FirstMoments(const math::NucleusSums& sums)
      : x(sums.sums.x - sums.sums.area * sums.centre_x),
        y(sums.sums.y - sums.sums.area * sums.centre_y),
        mean{static_cast<std::int32_t>(x) / static_cast<double>(sums.sums.area),
             static_cast<std::int32_t>(y) / static_cast<double>(sums.sums.area)} {}

  std::uint32_t x;
  std::uint32_t y;
  Point mean;
};

NucleusPlace place_of(const math::NucleusSums& sums, std::size_t left, std::size_t top) {
  const auto place = [](double peak, double offset) {
    return (100 * peak + 50 + std::round(100 * offset)) / 100;
  };
  const Point mean = FirstMoments(sums).mean;
  const auto x = static_cast<std::int32_t>(left + sums.centre_x);
  const auto y = static_cast<std::int32_t>(top + sums.centre_y);
  return {{place(x, mean.x), place(y, mean.y)}, x, y};
}

}  // namespace

Nucleus measure(const math::NucleusSums& sums, double microns_per_pixel, std::size_t left, std::size_t top) {
  const math::PixelSums& all = sums.sums;
  const std::uint32_t peak_x = sums.centre_x;
  const std::uint32_t peak_y = sums.centre_y;
  const auto [x, y, mean] = FirstMoments(sums);
  const double area = all.area;
  const double xx = (all.xx - peak_x * (all.x + x)) / area - mean.x * mean.x;
  const double yy = (all.yy - peak_y * (all.y + y)) / area - mean.y * mean.y;
  const double xy = static_cast<std::int32_t>(all.xy - peak_x * all.y - peak_y * x) / area - mean.x * mean.y;
  const double gap = std::sqrt((xx - yy) * (xx - yy) / 4 + xy * xy);
  const double along = (xx + yy) / 2 + gap;
  const double across = std::max((xx + yy) / 2 - gap, 0.0);

  const NucleusPlace place = place_of(sums, left, top);
  Nucleus nucleus;
  nucleus.centre = place.centre;
  nucleus.peak_x = place.peak_x;
  nucleus.peak_y = place.peak_y;
  nucleus.area = area * microns_per_pixel * microns_per_pixel;
  // Crofton's formula, from the crossings of lines in four directions.
  nucleus.perimeter = std::numbers::pi / 4 * (all.straight_edges + all.diagonal_edges / std::numbers::sqrt2) *
                      microns_per_pixel;
  nucleus.major_axis = 4 * std::sqrt(along) * microns_per_pixel;
  nucleus.minor_axis = 4 * std::sqrt(across) * microns_per_pixel;
  if (along > 0) nucleus.eccentricity = std::sqrt(1 - across / along);
  nucleus.haematoxylin = all.density / area * optical_density_step;
  return nucleus;
}

OrderedNuclei measure_in_order(std::span<const math::NucleusSums> sums, const PixelBox& window,
                               const NucleusMethod& method,
                               const std::function<bool(const NucleusPlace&)>& is_wanted, int threads) {
  constexpr std::size_t block = 512;
  const math::SpeckRule rule = speck_rule(method);
  const std::size_t height = window.height();
  std::vector<NucleusPlace> places(sums.size());
  // The row of each centre, or one past the last for what is left out.
  std::vector<std::size_t> rows(sums.size(), height);
  parallel_blocks(sums.size(), block, threads, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t index = begin; index < end; ++index) {
      if (math::is_speck(sums[index].sums, rule)) continue;
      places[index] = place_of(sums[index], window.left, window.top);
      if (is_wanted(places[index]))
        rows[index] = static_cast<std::size_t>(places[index].centre.y) - window.top;
    }
  });

  // Counting sorts them by row, and then each row is sorted alone.
  std::vector<std::uint32_t> starts(height + 1);
  for (const std::size_t row : rows) ++starts[row];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::uint32_t> order(sums.size());
  for (std::uint32_t index = 0; index < sums.size(); ++index) order[--starts[rows[index]]] = index;

  OrderedNuclei found{std::vector<Nucleus>(starts[height]), std::vector<std::uint32_t>(sums.size() + 1)};
  const auto place_at = [&](std::uint32_t index) -> const NucleusPlace& { return places[index]; };
  parallel_blocks(height, height * block / (sums.size() + 1) + 1, threads,
                  [&](std::size_t top, std::size_t bottom, int) {
                    for (std::size_t row = top; row < bottom; ++row)
                      std::ranges::sort(order.begin() + starts[row], order.begin() + starts[row + 1],
                                        comes_before, place_at);
                    for (std::uint32_t rank = starts[top]; rank < starts[bottom]; ++rank) {
                      found.nuclei[rank] =
                          measure(sums[order[rank]], method.sizes.microns_per_pixel, window.left, window.top);
                      found.ranks[order[rank] + 1] = rank + 1;
                    }
                  });
  return found;
}

}  // namespace sclpp
