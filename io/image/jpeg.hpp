#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sclpp/image.hpp"

namespace sclpp::io {

enum class JpegColours : std::uint8_t { rgb, ycbcr, ycbcr_halved };

/// Takes 8-bit grey or RGB.
std::vector<std::byte> compress_jpeg(const Image& image, int quality, JpegColours colours,
                                     unsigned restart_blocks = 0);

/// What the tiles of one TIFF directory have in common.
struct JpegTileFormat {
  std::size_t width = 0;
  std::size_t height = 0;
  /// The directory decides this, whatever a tile's own markers suggest.
  bool ycbcr = false;
  /// Empty if each tile has its own.
  std::vector<std::uint8_t> tables;
};

/// Decodes a whole tile to 8-bit RGB. Throws at any sign of damage.
void decompress_jpeg_tile(const JpegTileFormat& format, std::span<const std::uint8_t> tile, std::uint8_t* rgb,
                          std::size_t stride);

}  // namespace sclpp::io
