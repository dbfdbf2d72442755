// What tissue analysis needs to know of a whole slide before it scans it.
#include <algorithm>
#include <cmath>

#include "nuclei/white.hpp"
#include "sclpp/error.hpp"
#include "sclpp/tissue.hpp"

namespace sclpp {

TissueMethod plan_tissue(const Slide& slide, const NucleusMethod& nuclei, int threads) {
  // In µm.
  constexpr double usual_map_pixel = 2;
  const double microns = nuclei.sizes.microns_per_pixel;
  const NucleusMethod sampled =
      nuclei.levels && nuclei.white ? nuclei : plan_nuclei(slide, {.microns_per_pixel = microns}, threads);
  if (sampled.colours.saturation_min == 0)
    fail("the image is grey, but tissue is told from glass by its colour");
  StainLevels levels = nuclei.levels.value_or(sampled.levels.value());
  const Colour white = sampled.white.value();
  for (auto* level : {&levels.threshold, &levels.pale, &levels.dark}) *level -= density_of_glass(white);
  return {.nuclei = nuclei,
          .levels = levels,
          .factor = static_cast<std::size_t>(std::max(std::lround(usual_map_pixel / microns), 1L)),
          .white = white};
}

}  // namespace sclpp
