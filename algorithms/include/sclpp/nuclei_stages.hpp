#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "math/ascent.h"
#include "math/stain.h"
#include "sclpp/morphology.hpp"
#include "sclpp/picture.hpp"

// The stages of nucleus segmentation, for an image that fits on its device. Each gives the same result on
// every device. find_nuclei() in nuclei.hpp runs them over a slide of any size.
namespace sclpp {

/// Inclusive. Hue is in degrees, and wraps round if its minimum is the greater. The others are from 0 to 1.
struct HsvBounds {
  double hue_min = 0;
  double hue_max = 360;
  double saturation_min = 0;
  double saturation_max = 1;
  double value_min = 0;
  double value_max = 1;

  /// Throws Error if a bound is out of range.
  void validate() const;
};

/// From blue through purple to crimson, and not grey.
constexpr HsvBounds haematoxylin_colours{.hue_min = 210, .hue_max = 360, .saturation_min = 0.04};

using math::StainLevels;

/// The optical density that one step of a density image stands for.
constexpr double optical_density_step = 0.30103 / DENSITY_PER_HALVING;

/// What each stage works with, in pixels unless it says otherwise.
struct NucleusSizes {
  static constexpr double finest_microns = 0.06;
  static constexpr double coarsest_microns = 4;
  static constexpr double default_least_area = 2.5;

  /// `least_square_microns` is the area below which an object is a speck. Throws Error outside the limits.
  explicit NucleusSizes(double microns, double least_square_microns = default_least_area);

  /// The farthest that a pixel can lie from a nucleus's peak and still change the nucleus.
  [[nodiscard]] std::size_t reach() const;

  double microns_per_pixel;
  /// Of the image, and of the distances.
  double blur_sigma;
  /// In cells of 4x4 pixels.
  double mean_sigma;
  std::size_t darkest_radius;
  std::size_t hole_reach;
  std::size_t distance_reach;
  /// The height of the blurred distances at a nucleus's edge, in their unit.
  std::size_t edge_level;
  std::size_t peak_radius;
  std::size_t growth_reach;
  std::size_t least_area;
};

struct NucleusMethod {
  NucleusSizes sizes;
  HsvBounds colours = haematoxylin_colours;
  /// Without them, every pixel of those colours counts as stained.
  std::optional<StainLevels> levels{};
  /// The slide's glass, if plan_nuclei() found it with the levels.
  std::optional<Colour> white{};
};

/// From u8 RGB. Hue counts in steps of 2 degrees, and saturation and value run to 255; all are rounded down.
DeviceImage rgb_to_hsv(const DeviceImage& rgb);

/// From u8 RGB to u8: 0 if a pixel's HSV is out of bounds, and else its haematoxylin density, at least 1.
DeviceImage stain_density(const DeviceImage& rgb, const HsvBounds& colours = haematoxylin_colours);

/// A threshold for each cell of 4x4 pixels, from the slide's levels and the densities around it.
DeviceImage local_thresholds(const DeviceImage& density, const NucleusMethod& method);
Mask apply_thresholds(const DeviceImage& density, const DeviceImage& thresholds);

struct Centres {
  /// The pixels that are highest within their window, or parted from the highest by a dip. Ties go to the
  /// first in raster order, so a plateau has one centre.
  Mask mask;
  /// Each pixel's step uphill, as math/ascent.h codes it.
  DeviceImage steps;
  std::size_t count = 0;
  /// What numbers the centres in raster order.
  Array<std::uint32_t> before_row;
  Array<std::uint32_t> before_word;
};

/// The maxima of a u16 relief above `level`, in windows of 2 `radius` + 1 pixels. `radius` is from 1 to 127.
Centres local_maxima(const DeviceImage& relief, std::size_t radius, std::size_t level);

/// Gives each pixel the number of the centre that it climbs to, as u32, or 0 if the way is longer than
/// `reach`, which is at most 234. This parts touching nuclei along the valleys between them.
DeviceImage grow_centres(const Centres& centres, std::size_t reach);

struct Segmentation {
  /// u32, from 1 in the raster order of the peaks.
  DeviceImage labels;
  /// One for each label. measure() in nuclei.hpp turns them into sizes.
  Array<math::NucleusSums> sums;
};

/// `labels` are those that grow_centres() made of `centres`.
Segmentation sum_nuclei(const DeviceImage& labels, const Centres& centres, const DeviceImage& density,
                        const DeviceImage& thresholds);
/// Removes what is too small or too faint, and closes the gaps in the labels.
void drop_specks(Segmentation& nuclei, const NucleusMethod& method);

/// The stages from u8 RGB to the centres.
Centres find_centres(const DeviceImage& rgb, const NucleusMethod& method);
/// All of the stages.
Segmentation segment_nuclei(const DeviceImage& rgb, const NucleusMethod& method);

}  // namespace sclpp
