#pragma once

#include <cstddef>
#include <cstdint>

#include "sclpp/image.hpp"

// Operations on masks, on their device and with the same result on each. An image given to them has one
// channel and packed rows.
namespace sclpp {

/// One bit a pixel, of fewer than 2^31 pixels. Copies share them.
struct Mask {
  Device device;
  std::size_t width = 0;
  std::size_t height = 0;
  /// Each row starts a word. Pixel x is bit x % 32 of word x / 32, and the bits past the row's end are 0.
  Array<std::uint32_t> words;

  /// With undefined contents.
  Mask(Device owner, std::size_t columns, std::size_t rows);
};

/// The pixels of a u8 image that are above `threshold`.
Mask mask_above(const DeviceImage& image, std::uint8_t threshold = 0);
/// 255 where the mask is set, and 0 elsewhere.
DeviceImage image_of(const Mask& mask);

/// Sets each 4-connected clear region that fits in a square of `reach` pixels and is off the image's border.
Mask fill_holes(const Mask& mask, std::size_t reach);

constexpr std::size_t distance_unit = 64;

/// The exact Euclidean distance from each pixel to the nearest clear one in the image, as u16 in 64ths of a
/// pixel, rounded down. It stops at `reach` pixels, which is at most 255.
DeviceImage distance_transform(const Mask& mask, std::size_t reach);

enum class Connectivity : std::uint8_t { edges, edges_and_corners };

struct Components {
  /// u32, from 1 in the raster order of the components' first pixels.
  DeviceImage labels;
  std::size_t count = 0;
};

Components connected_components(const Mask& mask,
                                Connectivity connectivity = Connectivity::edges_and_corners);

}  // namespace sclpp
