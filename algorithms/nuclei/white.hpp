#pragma once

#include <cstdint>
#include <span>

#include "sclpp/picture.hpp"

// The colour of a slide's glass, which a dim or tinted lamp moves away from 255.
namespace sclpp {

/// A count for each level of red, then of green, then of blue.
inline constexpr std::size_t colour_levels = std::size_t{3} * 256;

/// In each channel, the level that all but the brightest half percent stay under; pure white if that is no
/// glass.
Colour white_of(std::span<const std::uint64_t, colour_levels> counts);

/// What such light adds to every density of haematoxylin.
int density_of_glass(Colour white);

}  // namespace sclpp
