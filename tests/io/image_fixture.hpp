#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <vector>

#include "sclpp/image.hpp"

namespace test {

using Bytes = std::vector<std::uint8_t>;

/// Smooth in each channel, so that JPEG keeps it well, and without symmetries.
sclpp::Image gradient(std::size_t width, std::size_t height, std::size_t channels,
                      sclpp::ElementType type = sclpp::ElementType::u8);

/// Row after row, without padding.
Bytes bytes_of(const sclpp::Image& image);
int largest_difference(const Bytes& first, const Bytes& second);

/// A TIFF that libtiff itself encodes.
struct TiffFixture {
  std::uint32_t width = 2;
  std::uint32_t height = 1;
  int channels = 1;
  int bits = 8;
  int photometric = 1;
  int compression = 1;
  bool planar = false;
  /// 0 for strips of five rows.
  std::uint32_t tile = 0;
  /// The index of a tile that is left out.
  int absent_tile = -1;
  const char* mode = "w";
  /// Takes the TIFF*.
  std::function<void(void*)> more_tags{};

  /// `samples` is interleaved, with each row in whole bytes.
  void write(const std::filesystem::path& path, const Bytes& samples) const;
};

}  // namespace test
