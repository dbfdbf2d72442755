// Every size of the method, in µm, and the reach that follows from them.
#include <algorithm>
#include <cmath>

#include "nuclei/gate.hpp"
#include "sclpp/blur.hpp"
#include "sclpp/error.hpp"

namespace sclpp {

void HsvBounds::validate() const {
  for (const double hue : {hue_min, hue_max}) {
    if (!(hue >= 0 && hue <= 360)) fail("a hue is from 0 to 360 degrees, not {}", hue);
  }
  const auto check = [](const char* name, double low, double high) {
    if (!(low >= 0 && low <= high && high <= 1))
      fail("the bounds of {} must rise from 0 to 1, but are {} and {}", name, low, high);
  };
  check("saturation", saturation_min, saturation_max);
  check("value", value_min, value_max);
}

math::HsvGate gate_of(const HsvBounds& bounds) {
  bounds.validate();
  const auto hue = [](double degrees) { return static_cast<std::uint16_t>(std::min(degrees / 2, 179.0)); };
  const auto byte = [](double share) { return static_cast<std::uint16_t>(std::lround(share * 255)); };
  math::HsvGate gate{hue(bounds.hue_min),         hue(bounds.hue_max),    byte(bounds.saturation_min),
                     byte(bounds.saturation_max), byte(bounds.value_min), byte(bounds.value_max)};
  // Bounds that wrap round within one step leave nothing out.
  if (bounds.hue_min > bounds.hue_max && gate.hue_low == gate.hue_high) gate.hue_low = 0, gate.hue_high = 179;
  return gate;
}

NucleusSizes::NucleusSizes(double microns, double least_square_microns) : microns_per_pixel(microns) {
  if (!(microns >= finest_microns && microns <= coarsest_microns)) {
    fail("nuclei need from {} to {} µm a pixel, not {:g}", finest_microns, coarsest_microns, microns);
  }
  if (!(least_square_microns >= 0 && least_square_microns <= 1000)) {
    fail("the least area is from 0 to 1000 µm², not {:g}", least_square_microns);
  }
  const auto pixels = [microns](double length) {
    return static_cast<std::size_t>(std::max(std::lround(length / microns), 1L));
  };
  blur_sigma = 0.5 / microns;
  mean_sigma = 4.0 / CELL / microns;
  darkest_radius = pixels(2.0 / CELL);
  hole_reach = pixels(8);
  distance_reach = pixels(5);
  // Blurred distances across a straight edge have about this height.
  edge_level = static_cast<std::size_t>((0.3 * blur_sigma + 0.3) * distance_unit);
  peak_radius = pixels(1.75);
  growth_reach = pixels(12);
  least_area = static_cast<std::size_t>(std::ceil(least_square_microns / (microns * microns)));
}

std::size_t NucleusSizes::reach() const {
  const std::size_t blurs = 2 * blur_radius({blur_sigma});
  // One cell more for the thresholds' own blur, and one for a pixel's place in its cell.
  const std::size_t thresholds = CELL * (std::max(blur_radius({mean_sigma}), darkest_radius) + 2);
  return blurs + thresholds + hole_reach + distance_reach + peak_radius + growth_reach;
}

}  // namespace sclpp
