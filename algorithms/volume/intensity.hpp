#pragma once

#include <array>
#include <string_view>

#include "sclpp/volume_model.hpp"

namespace sclpp {

/// value = stored * slope + intercept
struct LinearMap {
  double slope = 1;
  double intercept = 0;

  [[nodiscard]] double operator()(double stored) const { return stored * slope + intercept; }
  [[nodiscard]] double inverse(double value) const { return (value - intercept) / slope; }
};

/// The scan itself if the kernels can read its type, else a copy in floats. Throws if it is malformed.
Volume with_voxel_type(const Volume& scan, int threads);

/// The 1st and 99th percentiles; the extremes if those are equal. Never an empty range. Infinities are left
/// out. NaN counts as 0, so that a scan masked with either gets one scale.
std::array<double, 2> percentile_range(const Volume& scan, int threads);

/// Whether the file says CT or, if it does not say, whether there are peaks for air, or for fat and muscle.
bool looks_like_hounsfield(const Volume& scan);

/// What speaks against Hounsfield units, such as "is not a CT"; empty if nothing does.
std::string_view why_not_hounsfield(const Volume& scan);

/// A scan in Hounsfield units has some, unless it shows neither air nor fat.
bool has_negative_values(const Volume& scan);

/// From a scan's stored values to the units of the scan whose percentile_range() is `reference`.
LinearMap to_model_units(const Volume& scan, Intensity intensity, const std::array<double, 2>& reference,
                         int threads);

}  // namespace sclpp
