#pragma once

#include "sclpp/cube_stages.hpp"

namespace sclpp::cube {

/// How many bands are left of `raw_bands`. Throws if the settings do not suit them.
std::size_t prepared_bands(const Preparation& preparation, std::size_t raw_bands);

}  // namespace sclpp::cube
