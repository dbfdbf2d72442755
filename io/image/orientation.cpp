#include <cstring>

#include "image/formats.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp::io {

unsigned exif_orientation(std::span<const std::uint8_t> exif) {
  const auto number = [&](std::size_t offset, std::size_t bytes) {
    std::size_t value = 0;
    for (std::size_t index = 0; index < bytes && offset + bytes <= exif.size(); ++index) {
      value = value << 8 | exif[offset + (exif[0] == 'M' ? index : bytes - 1 - index)];
    }
    return value;
  };
  constexpr std::size_t orientation_tag = 274;
  const std::size_t directory = number(4, 4);
  for (std::size_t index = 0; index < number(directory, 2); ++index) {
    const std::size_t entry = directory + 2 + 12 * index;
    if (number(entry, 2) == orientation_tag) return number(entry + 8, 2);
  }
  return 1;
}

Image upright(const StoredImage& stored, int threads) {
  const unsigned code = stored.orientation;
  const Image& image = stored.image;
  if (code < 2 || code > 8) return image;
  const bool swap_axes = code >= 5;
  const bool from_right = code == 2 || code == 3 || code >= 7;
  const bool from_bottom = code == 3 || code == 4 || code == 6 || code == 7;
  const auto layout = ImageLayout::packed(swap_axes ? image.height : image.width,
                                          swap_axes ? image.width : image.height, image.channels, image.type);
  const auto pixels = allocate_host_bytes(layout.bytes());
  const std::size_t size = image.channels * size_of(image.type);
  parallel_blocks(layout.height, 32, threads, [&](std::size_t top, std::size_t bottom, int) {
    for (std::size_t x = 0; x < layout.width; ++x) {
      for (std::size_t y = top; y < bottom; ++y) {
        const std::size_t column = swap_axes ? y : x;
        const std::size_t row = swap_axes ? x : y;
        std::memcpy(&pixels[y * layout.stride + x * size],
                    image.row(from_bottom ? image.height - 1 - row : row) +
                        (from_right ? image.width - 1 - column : column) * size,
                    size);
      }
    }
  });
  return {layout, pixels, image.microns_per_pixel};
}

}  // namespace sclpp::io
