#pragma once

#include <algorithm>
#include <cstring>
#include <span>

#include "sclpp/host_memory.hpp"
#include "sclpp/image.hpp"

namespace sclpp::bench {

/// Copies `count` pixels of row y of an endless mosaic, whose squares are the top left corners of RGB
/// pictures.
inline void read_mosaic(std::span<const Image> pictures, std::size_t x, std::size_t y, std::size_t count,
                        std::uint8_t* rgb) {
  std::size_t side = pictures[0].width;
  for (const Image& picture : pictures) side = std::min({side, picture.width, picture.height});
  for (std::size_t done = 0, length = 0; done < count; done += length) {
    const std::size_t left = (x + done) % side;
    length = std::min(side - left, count - done);
    const Image& picture = pictures[((x + done) / side + 4 * (y / side)) % pictures.size()];
    std::memcpy(rgb + 3 * done, picture.row(y % side) + 3 * left, 3 * length);
  }
}

/// A sparse one is glass but for its left tenth.
inline Image make_mosaic(std::span<const Image> pictures, std::size_t side, bool is_sparse = false) {
  const auto rgb = allocate_host<std::uint8_t>(side * side * 3);
  for (std::size_t y = 0; y < side; ++y) {
    std::uint8_t* row = &rgb[y * side * 3];
    read_mosaic(pictures, 0, y, side, row);
    if (is_sparse) std::fill(row + side / 10 * 3, row + side * 3, 243);
  }
  return {ImageLayout::packed(side, side, 3), rgb, pictures[0].microns_per_pixel};
}

}  // namespace sclpp::bench
