#pragma once

#include <array>
#include <cstdint>
#include <tuple>
#include <vector>

#include "sclpp/nuclei.hpp"
#include "sclpp/slide_windows.hpp"

// find_nuclei() in steps, for a slide whose blocks lie on several machines. The nuclei are the same.
namespace sclpp {

/// How many sampled pixels have each density, and then each level of red, of green and of blue. The counts of
/// several patches add up.
using DensityCounts = std::array<std::uint64_t, 1024>;

/// The patches from which plan_nuclei() takes a slide's stain levels.
std::vector<PixelBox> stain_patches(const SlideDescription& slide);
/// As packed 8-bit RGB.
Image read_patch(const Slide& slide, const PixelBox& box);
/// plan_nuclei() without the levels.
NucleusMethod unlevelled_method(const SlideDescription& slide, const NucleiOptions& options);
/// Of one patch.
DensityCounts count_densities(const Device& device, const Image& patch, const NucleusMethod& method);
/// Whether the sum over all patches shows tissue without any colour. Such a slide is counted again, and then
/// segmented, with the colours `HsvBounds{}`.
bool shows_grey_tissue(const DensityCounts& counts);
/// From the sum over all patches.
StainLevels stain_levels(const DensityCounts& counts);

/// The pixels that decide the nuclei of a block. No other block's nuclei reach into it from further away.
PixelBox window_around(const PixelBox& block, const SlideDescription& slide, const NucleusMethod& method);

/// The nuclei whose peaks lie in `block`, with their pixels and without ids, from the slide's pixels in
/// window_around() it.
std::vector<Nucleus> nuclei_of_block(const Device& device, const Image& window, const PixelBox& block,
                                     const SlideDescription& slide, const NucleusMethod& method,
                                     const Progress& progress = {});

/// The order in which a slide's nuclei get their ids.
inline constexpr auto comes_before = [](const auto& first, const auto& second) {
  return std::tie(first.centre.y, first.centre.x, first.peak_y, first.peak_x) <
         std::tie(second.centre.y, second.centre.x, second.peak_y, second.peak_x);
};

}  // namespace sclpp
