#include "image_fixture.hpp"

#include <tiffio.h>

#include <cstring>

#include "sclpp/host_memory.hpp"
#include "support/support.hpp"

namespace test {

sclpp::Image gradient(std::size_t width, std::size_t height, std::size_t channels, sclpp::ElementType type) {
  return visit_type(type, [&]<class T>(T) {
    const auto samples = sclpp::allocate_host<T>(width * height * channels);
    for (std::size_t index = 0; index < width * height * channels; ++index) {
      const std::size_t x = index / channels % width;
      const std::size_t y = index / channels / width;
      const std::size_t level = 10 + 30 * (index % channels) + 90 * x / width + 50 * y / height;
      samples[index] = static_cast<T>(sizeof(T) == 1 ? level : level * 251 + x);
    }
    return sclpp::Image(sclpp::ImageLayout::packed(width, height, channels, type), samples);
  });
}

Bytes bytes_of(const sclpp::Image& image) {
  Bytes bytes;
  for (std::size_t y = 0; y < image.height; ++y)
    bytes.insert(bytes.end(), image.row(y), image.row(y) + image.row_bytes());
  return bytes;
}

int largest_difference(const Bytes& first, const Bytes& second) {
  REQUIRE(first.size() == second.size());
  int largest = 0;
  for (std::size_t index = 0; index < first.size(); ++index)
    largest = std::max(largest, std::abs(first[index] - second[index]));
  return largest;
}

void TiffFixture::write(const std::filesystem::path& path, const Bytes& samples) const {
  TIFFSetWarningHandler(nullptr);
  TIFF* tiff = TIFFOpen(path.c_str(), mode);
  REQUIRE(tiff != nullptr);
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, width);
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, height);
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, channels);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, bits);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, photometric);
  TIFFSetField(tiff, TIFFTAG_COMPRESSION, compression);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
  const std::size_t rows = tile > 0 ? tile : compression == COMPRESSION_JPEG ? 16 : 5;
  TIFFSetField(tiff, tile > 0 ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, static_cast<std::uint32_t>(rows));
  if (tile > 0) TIFFSetField(tiff, TIFFTAG_TILEWIDTH, tile);
  if (compression == COMPRESSION_JPEG) TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  if (more_tags) more_tags(tiff);

  const std::size_t planes = planar ? channels : 1;
  const std::size_t size = (bits + 7) / 8;
  const std::size_t line = samples.size() / height / planes;
  const std::size_t piece_line = tile > 0 ? tile * channels / planes * size : line;
  int index = 0;
  for (std::size_t plane = 0; plane < planes; ++plane) {
    for (std::size_t top = 0; top < height; top += rows) {
      for (std::size_t left = 0; left < line; left += piece_line, ++index) {
        Bytes piece((tile > 0 ? rows : std::min(rows, height - top)) * piece_line, 128);
        for (std::size_t byte = 0; byte < piece.size(); ++byte) {
          const std::size_t x = left + byte % piece_line;
          const std::size_t y = top + byte / piece_line;
          if (x < line && y < height)
            piece[byte] = samples[y * line * planes + (x / size * planes + plane) * size + x % size];
        }
        if (index == absent_tile) continue;
        REQUIRE((tile > 0 ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip)(tiff, index, piece.data(),
                                                                          std::ssize(piece)) > 0);
      }
    }
  }
  TIFFClose(tiff);
}

}  // namespace test
