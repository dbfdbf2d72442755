#pragma once

#include <cstdint>

#include "math/bit_plane.h"
#include "sclpp/array.hpp"

/// Masks are laid out as math/bit_plane.h says. Images have packed rows, and the caller allocates results.
namespace sclpp::passes {

using Words = Array<std::uint32_t>;

constexpr math::Plane plane_of(std::size_t width, std::size_t height) {
  return {static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(height),
          static_cast<std::uint32_t>((width + 31) / 32)};
}

/// What math::rank_of() needs to number a mask's bits in raster order.
struct Numbering {
  Words rows;
  Words words;
  std::uint32_t count = 0;
};

/// Replaces all values but the last with the sum of those before them, and the last with the total. Waits for
/// that, and returns it.
std::uint32_t running_totals(const Device& device, const Words& values);
Numbering number_bits(const Device& device, math::Plane plane, const Words& mask);

void pack_mask(const Device& device, math::Plane plane, const RawArray& pixels, std::uint32_t threshold,
               const Words& mask);
void unpack_mask(const Device& device, math::Plane plane, const Words& mask, const RawArray& pixels);
void distance_transform(const Device& device, math::Plane plane, const Words& mask, std::uint32_t reach,
                        const RawArray& distances);

void fill_holes(const Device& device, math::Plane plane, const Words& mask, std::uint32_t reach,
                const Words& filled);
/// Returns how many there are.
std::uint32_t label_components(const Device& device, math::Plane plane, const Words& mask, bool by_corners,
                               const RawArray& labels);

}  // namespace sclpp::passes
