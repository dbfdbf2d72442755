#include "nuclei/white.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "math/stain.h"

namespace sclpp {

Colour white_of(std::span<const std::uint64_t, colour_levels> counts) {
  std::array<std::uint8_t, 3> white{};
  for (std::size_t channel = 0; channel < 3; ++channel) {
    std::array<std::uint64_t, 256> up_to{};
    std::partial_sum(&counts[256 * channel], &counts[256 * channel] + 256, up_to.begin());
    white[channel] = static_cast<std::uint8_t>(
        std::ranges::lower_bound(up_to, up_to.back() - up_to.back() / 200) - up_to.begin());
  }
  // What is this dark or this coloured is tissue, so the sample does not show the light.
  const auto [least, most] = std::ranges::minmax(white);
  if (most < 160 || 100 * least < 84 * most) return {255, 255, 255};
  return {white[0], white[1], white[2]};
}

int density_of_glass(Colour white) {
  const int quarters =
      3 * math::log_light(255) - 4 * math::log_light(white.red) + math::log_light(white.blue);
  return std::max(quarters, 0) * DENSITY_PER_HALVING / 1024;
}

}  // namespace sclpp
