#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "sclpp/slide.hpp"

namespace sclpp::io {

/// Whether it is a whole slide: SVS, MIRAX, NDPI and others that OpenSlide knows, or a tiled colour TIFF.
bool is_slide_file(const std::filesystem::path& path);

/// A whole slide is read on demand, in bounded memory. Any other PNG, JPEG or TIFF is decoded at once.
std::shared_ptr<const Slide> open_slide(const std::filesystem::path& path, int threads = 0);

struct TiledLayout {
  std::size_t width = 0;
  std::size_t height = 0;
  /// The side of a tile, a multiple of 16.
  std::size_t tile = 512;
  std::optional<double> microns_per_pixel{};
};

/// Streams a tiled, deflated TIFF of 32-bit labels. The file appears at commit(), or not at all.
class LabelTiffWriter {
 public:
  LabelTiffWriter(const std::filesystem::path& path, const TiledLayout& layout);
  ~LabelTiffWriter();
  LabelTiffWriter(const LabelTiffWriter&) = delete;
  LabelTiffWriter& operator=(const LabelTiffWriter&) = delete;

  /// Stores the tile in this column and row of the grid, once, in any order and from any thread, which does
  /// the compressing. `stride` counts labels. Only the part within the image is read.
  void write_tile(std::size_t column, std::size_t row, const std::uint32_t* labels, std::size_t stride);
  /// Tiles never written hold 0.
  void commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Fills a rectangle of 8-bit RGB, as Slide::read() does. It is called from several threads.
using TileSource = std::function<void(std::size_t x, std::size_t y, std::size_t width, std::size_t height,
                                      std::uint8_t* rgb, std::size_t stride)>;

struct JpegSlideOptions {
  int quality = 85;
  /// YCbCr with halved chroma, as most scanners write, or else plain RGB.
  bool ycbcr = true;
  /// Whether levels follow that are 4, 16, ... times smaller. The first of them is held in memory.
  bool pyramid = true;
  int threads = 0;
};

/// Writes a JPEG-tiled TIFF that OpenSlide and QuPath open.
void write_jpeg_slide(const std::filesystem::path& path, const TiledLayout& layout, const TileSource& source,
                      const JpegSlideOptions& options = {});

}  // namespace sclpp::io
