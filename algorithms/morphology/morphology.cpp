#include "sclpp/morphology.hpp"

#include <algorithm>

#include "morphology/planes.hpp"

namespace sclpp {

static_assert(distance_unit == DISTANCE_UNIT);

Mask::Mask(Device owner, std::size_t columns, std::size_t rows)
    : device(std::move(owner)),
      width(columns),
      height(rows),
      words(device, checked_plane(columns, rows).words * rows) {}

Mask mask_above(const DeviceImage& image, std::uint8_t threshold) {
  const math::Plane plane = plane_of(image, ElementType::u8);
  Mask mask(image.device, image.width, image.height);
  passes::pack_mask(mask.device, plane, image.pixels, threshold, mask.words);
  return mask;
}

DeviceImage image_of(const Mask& mask) {
  DeviceImage image = new_image(mask.device, plane_of(mask), ElementType::u8);
  passes::unpack_mask(mask.device, plane_of(mask), mask.words, image.pixels);
  return image;
}

Mask fill_holes(const Mask& mask, std::size_t reach) {
  Mask filled(mask.device, mask.width, mask.height);
  passes::fill_holes(mask.device, plane_of(mask), mask.words,
                     std::min(reach, std::max(mask.width, mask.height)), filled.words);
  return filled;
}

DeviceImage distance_transform(const Mask& mask, std::size_t reach) {
  if (reach < 1 || reach > 255) fail("a distance transform reaches from 1 to 255 pixels, not {}", reach);
  DeviceImage distances = new_image(mask.device, plane_of(mask), ElementType::u16);
  passes::distance_transform(mask.device, plane_of(mask), mask.words, reach, distances.pixels);
  return distances;
}

Components connected_components(const Mask& mask, Connectivity connectivity) {
  Components components{new_image(mask.device, plane_of(mask), ElementType::u32)};
  components.count =
      passes::label_components(mask.device, plane_of(mask), mask.words,
                               connectivity == Connectivity::edges_and_corners, components.labels.pixels);
  return components;
}

}  // namespace sclpp
