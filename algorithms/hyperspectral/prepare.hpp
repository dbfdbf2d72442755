#pragma once

#include "sclpp/cube_stages.hpp"

namespace sclpp::cube {

/// How many bands are left of `raw_bands`. Throws if the settings do not suit them.
std::size_t prepared_bands(const Preparation& preparation, std::size_t raw_bands);

/// The first band at which two lists of wavelengths differ, if both are known and they do.
std::optional<std::size_t> first_differing_band(std::span<const double> first,
                                                std::span<const double> second);

}  // namespace sclpp::cube
