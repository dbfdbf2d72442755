#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "bytes/input_file.hpp"
#include "image/jpeg.hpp"
#include "image/tiff.hpp"
#include "sclpp/picture.hpp"

namespace sclpp::io {

/// One level of a tiled RGB TIFF or SVS, decoded straight into the caller's rows. It gives the same pixels as
/// OpenSlide without passing them through its canvas. Reads are safe from several threads.
class TiffTiles {
 public:
  /// Null unless the file has a level of this size in tiles that libjpeg or libtiff decodes to 8-bit RGB.
  static std::unique_ptr<const TiffTiles> find(const std::filesystem::path& path, std::size_t width,
                                               std::size_t height, Colour background);

  /// For the current directory.
  TiffTiles(const std::filesystem::path& path, const Tiff& tiff, Colour background);

  /// The rectangle lies within the image.
  void read(std::size_t x, std::size_t y, std::size_t width, std::size_t height, std::uint8_t* rgb,
            std::size_t stride) const;

 private:
  struct Extent {
    std::size_t offset;
    std::size_t bytes;
  };
  struct SharedTile {
    std::size_t index = 0;
    std::mutex decoding;
    std::shared_ptr<std::uint8_t[]> rgb;
  };
  using Recent = std::list<std::shared_ptr<SharedTile>>;

  void decode(std::size_t index, std::uint8_t* rgb, std::size_t stride) const;
  void decode_with_libtiff(std::size_t index, std::span<std::uint8_t> tile, std::uint8_t* rgb,
                           std::size_t stride) const;
  /// A tile that a read needs only part of is kept for a while, since its neighbours will want the rest.
  std::shared_ptr<const std::uint8_t[]> shared_tile(std::size_t index) const;

  std::filesystem::path path_;
  InputFile file_;
  tdir_t directory_;
  bool jpeg_;
  JpegTileFormat format_;
  Colour background_;
  std::size_t across_;
  std::vector<Extent> extents_;

  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<Tiff>> idle_decoders_;
  /// The latest first.
  mutable Recent recent_;
  mutable std::unordered_map<std::size_t, Recent::iterator> places_;
};

}  // namespace sclpp::io
