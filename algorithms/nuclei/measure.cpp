#include <algorithm>
#include <cmath>
#include <numbers>

#include "sclpp/nuclei.hpp"

namespace sclpp {

Nucleus measure(const math::NucleusSums& sums, double microns_per_pixel, std::size_t left, std::size_t top) {
  // Moved to the peak, still modulo 2^32, the moments are small and the same in any tile.
  const math::PixelSums& all = sums.sums;
  const std::uint32_t peak_x = sums.centre_x;
  const std::uint32_t peak_y = sums.centre_y;
  const std::uint32_t x = all.x - all.area * peak_x;
  const std::uint32_t y = all.y - all.area * peak_y;
  const double area = all.area;
  const double mean_x = static_cast<std::int32_t>(x) / area;
  const double mean_y = static_cast<std::int32_t>(y) / area;
  const double xx = (all.xx - peak_x * (all.x + x)) / area - mean_x * mean_x;
  const double yy = (all.yy - peak_y * (all.y + y)) / area - mean_y * mean_y;
  const double xy = static_cast<std::int32_t>(all.xy - peak_x * all.y - peak_y * x) / area - mean_x * mean_y;
  const double gap = std::sqrt((xx - yy) * (xx - yy) / 4 + xy * xy);
  const double along = (xx + yy) / 2 + gap;
  const double across = std::max((xx + yy) / 2 - gap, 0.0);

  Nucleus nucleus;
  nucleus.peak_x = static_cast<std::int32_t>(left + peak_x);
  nucleus.peak_y = static_cast<std::int32_t>(top + peak_y);
  const auto place = [](double peak, double offset) {
    return (100 * peak + 50 + std::round(100 * offset)) / 100;
  };
  nucleus.centre = {place(nucleus.peak_x, mean_x), place(nucleus.peak_y, mean_y)};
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

}  // namespace sclpp
