#pragma once

#include "sclpp/error.hpp"
#include "sclpp/morphology.hpp"
#include "sclpp/passes/masks.hpp"

namespace sclpp {

inline math::Plane checked_plane(std::size_t width, std::size_t height) {
  // With rows padded to whole words, so that no index into a mask overflows either.
  constexpr std::size_t most = (std::size_t{1} << 31) - 1;
  if (width == 0 || height == 0 || width > most || height > most / ((width + 31) / 32 * 32)) {
    fail("{}x{} pixels cannot go through in one piece; the limits are 1 and 2^31", width, height);
  }
  return passes::plane_of(width, height);
}

inline math::Plane plane_of(const Mask& mask) {
  return passes::plane_of(mask.width, mask.height);
}

inline math::Plane plane_of(const DeviceImage& image, ElementType type) {
  if (image != ImageLayout::packed(image.width, image.height, 1, type)) {
    fail("expected an image of one {} channel with packed rows", name_of(type));
  }
  return checked_plane(image.width, image.height);
}

inline math::Plane plane_of_rgb(const DeviceImage& rgb) {
  if (rgb.channels != 3 || rgb.type != ElementType::u8) fail("expected an image of 8-bit RGB");
  return checked_plane(rgb.width, rgb.height);
}

inline DeviceImage new_image(const Device& device, math::Plane plane, ElementType type) {
  return {device, ImageLayout::packed(plane.width, plane.height, 1, type)};
}

}  // namespace sclpp
