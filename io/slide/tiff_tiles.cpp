#include "slide/tiff_tiles.hpp"

#include <cstring>

#include "sclpp/host_memory.hpp"

namespace sclpp::io {
namespace {

/// The edges of one row of overlapping reads across a usual slide.
constexpr std::size_t most_shared_bytes = std::size_t{192} << 20;

bool has_rgb_tiles(const Tiff& tiff) {
  const auto photometric = tiff.get<std::uint16_t>(TIFFTAG_PHOTOMETRIC);
  const auto compression = tiff.get<std::uint16_t>(TIFFTAG_COMPRESSION);
  return TIFFIsTiled(tiff.handle()) != 0 && TIFFIsCODECConfigured(compression) != 0 &&
         compression != COMPRESSION_OJPEG &&
         (photometric == PHOTOMETRIC_RGB ||
          (photometric == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG)) &&
         tiff.get<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL) == 3 &&
         tiff.get<std::uint16_t>(TIFFTAG_BITSPERSAMPLE) == 8 &&
         tiff.get<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG &&
         tiff.get<std::uint32_t>(TIFFTAG_IMAGEDEPTH) == 1;
}

}  // namespace

std::unique_ptr<const TiffTiles> TiffTiles::find(const std::filesystem::path& path, std::size_t width,
                                                 std::size_t height, Colour background) {
  const Tiff tiff(path);
  do {
    if (tiff.get<std::uint32_t>(TIFFTAG_IMAGEWIDTH) != width ||
        tiff.get<std::uint32_t>(TIFFTAG_IMAGELENGTH) != height)
      continue;
    return has_rgb_tiles(tiff) ? std::make_unique<const TiffTiles>(path, tiff, background) : nullptr;
  } while (TIFFReadDirectory(tiff.handle()) != 0);
  return nullptr;
}

TiffTiles::TiffTiles(const std::filesystem::path& path, const Tiff& tiff, Colour background)
    : path_(path),
      file_(path),
      directory_(TIFFCurrentDirectory(tiff.handle())),
      jpeg_(tiff.get<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG),
      format_{.width = tiff.get<std::uint32_t>(TIFFTAG_TILEWIDTH),
              .height = tiff.get<std::uint32_t>(TIFFTAG_TILELENGTH),
              .ycbcr = tiff.get<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR,
              .tables = {}},
      background_(background),
      across_((tiff.get<std::uint32_t>(TIFFTAG_IMAGEWIDTH) + format_.width - 1) / format_.width) {
  std::uint32_t table_bytes = 0;
  const std::uint8_t* tables = nullptr;
  if (jpeg_ && TIFFGetField(tiff.handle(), TIFFTAG_JPEGTABLES, &table_bytes, &tables) != 0) {
    format_.tables.assign(tables, tables + table_bytes);
  }
  for (std::uint32_t index = 0, count = TIFFNumberOfTiles(tiff.handle()); index < count; ++index) {
    const Extent extent{TIFFGetStrileOffset(tiff.handle(), index),
                        TIFFGetStrileByteCount(tiff.handle(), index)};
    tiff.check(true);
    if (extent.bytes > 0) file_.require(extent.offset, extent.bytes);
    extents_.push_back(extent);
  }
}

void TiffTiles::decode_with_libtiff(std::size_t index, std::span<std::uint8_t> tile, std::uint8_t* rgb,
                                    std::size_t stride) const {
  std::unique_ptr<Tiff> decoder;
  if (const std::lock_guard lock(mutex_); !idle_decoders_.empty()) {
    decoder = std::move(idle_decoders_.back());
    idle_decoders_.pop_back();
  }
  if (!decoder) {
    decoder = std::make_unique<Tiff>(path_);
    decoder->check(directory_ == 0 || TIFFSetDirectory(decoder->handle(), directory_) != 0);
  }
  const std::size_t line = format_.width * 3;
  const auto packed = allocate_host<std::uint8_t>(line * format_.height);
  decoder->check(TIFFReadFromUserBuffer(decoder->handle(), index, tile.data(), std::ssize(tile), packed.get(),
                                        static_cast<tmsize_t>(line * format_.height)) != 0);
  for (std::size_t row = 0; row < format_.height; ++row)
    std::memcpy(rgb + row * stride, &packed[row * line], line);
  const std::lock_guard lock(mutex_);
  idle_decoders_.push_back(std::move(decoder));
}

void TiffTiles::decode(std::size_t index, std::uint8_t* rgb, std::size_t stride) const {
  const Extent& extent = extents_.at(index);
  if (extent.bytes == 0) {
    for (std::size_t row = 0; row < format_.height; ++row) {
      std::fill_n(reinterpret_cast<Colour*>(rgb + row * stride), format_.width, background_);
    }
    return;
  }
  try {
    const auto bytes = allocate_host<std::uint8_t>(extent.bytes);
    const std::span tile(bytes.get(), extent.bytes);
    file_.read(extent.offset, std::as_writable_bytes(tile));
    jpeg_ ? decompress_jpeg_tile(format_, tile, rgb, stride) : decode_with_libtiff(index, tile, rgb, stride);
  } catch (const Error& error) {
    fail("the tile at ({}, {}) is damaged: {}", index % across_ * format_.width,
         index / across_ * format_.height, error.what());
  }
}

std::shared_ptr<const std::uint8_t[]> TiffTiles::shared_tile(std::size_t index) const {
  const std::size_t bytes = format_.width * format_.height * 3;
  std::shared_ptr<SharedTile> tile;
  std::shared_ptr<std::uint8_t[]> spare;
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = places_.find(index); found != places_.end()) {
      recent_.splice(recent_.begin(), recent_, found->second);
    } else {
      recent_.emplace_front(std::make_shared<SharedTile>())->index = index;
      places_.emplace(index, recent_.begin());
    }
    tile = recent_.front();
    if (recent_.size() * bytes > most_shared_bytes) {
      // Memory that went back to the allocator would stay in the arena of the thread that took it.
      if (recent_.back().use_count() == 1) spare = std::move(recent_.back()->rgb);
      places_.erase(recent_.back()->index);
      recent_.pop_back();
    }
  }
  const std::lock_guard lock(tile->decoding);
  if (!tile->rgb) {
    if (!spare) spare = allocate_host<std::uint8_t>(bytes);
    decode(index, spare.get(), format_.width * 3);
    tile->rgb = std::move(spare);
  }
  return {tile, tile->rgb.get()};
}

void TiffTiles::read(std::size_t x, std::size_t y, std::size_t width, std::size_t height, std::uint8_t* rgb,
                     std::size_t stride) const {
  for (std::size_t top = y; top < y + height;) {
    const std::size_t rows = std::min(format_.height - top % format_.height, y + height - top);
    for (std::size_t left = x; left < x + width;) {
      const std::size_t columns = std::min(format_.width - left % format_.width, x + width - left);
      const std::size_t index = top / format_.height * across_ + left / format_.width;
      std::uint8_t* corner = rgb + (top - y) * stride + (left - x) * 3;
      if (rows == format_.height && columns == format_.width) {
        decode(index, corner, stride);
      } else {
        const auto tile = shared_tile(index);
        const std::uint8_t* part = &tile[(top % format_.height * format_.width + left % format_.width) * 3];
        for (std::size_t row = 0; row < rows; ++row) {
          std::memcpy(corner + row * stride, part + row * format_.width * 3, columns * 3);
        }
      }
      left += columns;
    }
    top += rows;
  }
}

}  // namespace sclpp::io
