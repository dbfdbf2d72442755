// A watershed of the distances to the nuclei, whose basins are then joined wherever their neck is open.
#include "glands/chambers.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <numeric>

#include "glands/pieces.hpp"
#include "glands/walls.hpp"
#include "sclpp/blur.hpp"

namespace sclpp {
namespace {

/// In µm.
constexpr double least_radius = 9;
constexpr double wide_neck = 26;
constexpr double grain = 2;
constexpr std::size_t longest_climb = 234;

/// From the highest down, and then by their basins. A height has 16 bits, and a basin's number fewer than 24.
void sort_saddles(std::span<math::Saddle> saddles) {
  std::vector<std::uint64_t> keys(saddles.size());
  std::ranges::transform(saddles, keys.begin(), [](const math::Saddle& saddle) {
    return std::uint64_t{~saddle.height} << 48 | std::uint64_t{saddle.first} << 24 | saddle.second;
  });
  hwy::Sorter()(keys.data(), keys.size(), hwy::SortAscending());
  std::ranges::transform(keys, saddles.begin(), [](std::uint64_t key) -> math::Saddle {
    const auto field = [key](int shift) { return static_cast<std::uint32_t>(key >> shift & 0xFFFFFF); };
    return {0xFFFF - field(48), field(24), field(0)};
  });
}

/// Each basin's parent. A chamber's root is its highest basin.
std::vector<std::uint32_t> join_basins(std::vector<math::Saddle> saddles,
                                       const std::vector<std::uint32_t>& peaks, std::uint32_t wide) {
  sort_saddles(saddles);
  std::vector<std::uint32_t> parents(peaks.size());
  std::iota(parents.begin(), parents.end(), 0);
  for (const math::Saddle& saddle : saddles) {
    std::uint32_t higher = root_of(parents, saddle.first);
    std::uint32_t lower = root_of(parents, saddle.second);
    if (std::pair(peaks[higher], lower) < std::pair(peaks[lower], higher)) std::swap(higher, lower);
    if (math::is_open_neck(saddle.height, peaks[lower], wide)) parents[lower] = higher;
  }
  return parents;
}

}  // namespace

Chambers::Chambers(const Survey& survey, const Mask& space)
    : survey_(survey), relief_(blur(survey.distances_in(space, largest_radius), {grain / survey.microns})) {
  const passes::MapPasses& passes = survey.passes;
  passes.add_ridges(relief_.pixels);
  const Centres centres = local_maxima(relief_, 1, survey.distance_units(least_inset));
  if (centres.count == 0) return;
  basins_ = grow_centres(centres, longest_climb).pixels;
  const passes::Words peaks_on_device(passes.device, centres.count + 1);
  passes.list_peaks(centres.mask.words, basins_, relief_.pixels, peaks_on_device);
  const std::uint32_t wide = survey.distance_units(wide_neck);
  const std::vector<std::uint32_t> peaks = peaks_on_device.read();
  std::vector<std::uint32_t> parents =
      join_basins(passes.list_saddles(basins_, relief_.pixels, peaks_on_device, wide), peaks, wide);

  const std::uint32_t least = survey.distance_units(least_radius);
  std::vector<std::uint32_t> labels(peaks.size());
  for (std::uint32_t basin = 1; basin < peaks.size(); ++basin) {
    if (parents[basin] != basin || peaks[basin] <= least) continue;
    labels[basin] = static_cast<std::uint32_t>(radii_.size());
    radii_.push_back(peaks[basin]);
  }
  for (std::uint32_t basin = 1; basin < peaks.size(); ++basin)
    labels[basin] = labels[root_of(parents, basin)];
  chamber_of_basin_ = {passes.device, labels};
}

std::vector<math::Chamber> Chambers::table() const {
  // The deeper the core, the less it leaks through gaps in the wall.
  std::vector<math::Chamber> chambers(radii_.size());
  for (std::size_t label = 1; label < radii_.size(); ++label) {
    chambers[label].inset =
        std::clamp(static_cast<std::int32_t>(radii_[label] / 3), survey_.distance_units(least_inset),
                   survey_.distance_units(most_inset));
  }
  return chambers;
}

passes::Words Chambers::nearest_cores(const passes::MapPasses::Chambers& table, double depth) const {
  const passes::MapPasses& passes = survey_.passes;
  return passes.nearest_seeds(passes.seed_cores(basins_, relief_.pixels, chamber_of_basin_, table),
                              survey_.pixels(most_inset + depth));
}

}  // namespace sclpp
