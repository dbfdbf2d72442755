// libpng compresses on one thread, which would take far longer than any job that makes an image. Here each
// band of rows becomes a chunk of its own.
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <cmath>
#include <string>
#include <vector>

#include "bytes/deflater.hpp"
#include "image/formats.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp::io {
namespace {

using namespace std::string_literals;

std::string big_endian(std::uint32_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
          static_cast<char>(value)};
}

void append_chunk(std::string& bytes, std::string_view type, std::string_view data) {
  bytes += big_endian(data.size());
  const std::size_t start = bytes.size();
  bytes.append(type).append(data);
  bytes += big_endian(
      crc32_gzip_refl(0, reinterpret_cast<const std::uint8_t*>(&bytes[start]), bytes.size() - start));
}

std::string header_of(const Image& image) {
  std::string bytes = "\x89PNG\r\n\x1A\n";
  const char depth = image.type == ElementType::u16 ? 16 : 8;
  const char colour = image.channels == 1 ? '\0' : image.channels == 3 ? '\2' : '\6';
  append_chunk(bytes, "IHDR",
               big_endian(image.width) + big_endian(image.height) + depth + colour + "\0\0\0"s);
  if (const double per_metre = 1e6 / image.microns_per_pixel.value_or(0);
      per_metre >= 1 && per_metre < 0x1p31) {
    const std::string density = big_endian(std::lround(per_metre));
    append_chunk(bytes, "pHYs", density + density + '\1');
  }
  append_chunk(bytes, "IDAT", "\x78\x01");
  return bytes;
}

/// Stores each byte's difference from the one above it, with 16-bit samples big-endian.
void filter_row(const Image& image, std::size_t y, std::uint8_t* __restrict filtered) {
  const std::size_t size = image.row_bytes();
  const std::uint8_t* row = image.row(y);
  const std::uint8_t* above = image.row(y == 0 ? 0 : y - 1);
  const std::uint8_t mask = y == 0 ? 0 : 0xFF;
  *filtered++ = 2;
  if (image.type == ElementType::u8) {
    for (std::size_t index = 0; index < size; ++index) filtered[index] = row[index] - (above[index] & mask);
    return;
  }
  for (std::size_t index = 0; index < size; index += 2) {
    filtered[index] = row[index + 1] - (above[index + 1] & mask);
    filtered[index + 1] = row[index] - (above[index] & mask);
  }
}

struct Band {
  std::string chunk;
  std::uint32_t checksum = 0;
  std::size_t plain_size = 0;
};

struct BandEncoder {
  Deflater deflater;
  std::vector<std::uint8_t> filtered;

  void encode(const Image& image, std::size_t top, std::size_t bottom, Band& band) {
    const std::size_t line = image.row_bytes() + 1;
    filtered.resize((bottom - top) * line);
    for (std::size_t y = top; y < bottom; ++y) filter_row(image, y, &filtered[(y - top) * line]);
    band.checksum = isal_adler32(1, filtered.data(), filtered.size());
    band.plain_size = filtered.size();
    const auto packed = deflater.piece(std::as_bytes(std::span(filtered)));
    band.chunk.clear();
    append_chunk(band.chunk, "IDAT", {reinterpret_cast<const char*>(packed.data()), packed.size()});
  }
};

}  // namespace

void encode_png(OutputFile& file, const Image& image, int threads) {
  const std::size_t rows = (std::size_t{512} << 10) / image.row_bytes() + 1;
  const std::size_t count = (image.height + rows - 1) / rows;
  std::vector<BandEncoder> encoders(thread_count(threads));
  std::vector<Band> batch(4 * encoders.size());

  file.write(header_of(image));
  std::uint32_t checksum = 1;
  for (std::size_t first = 0; first < count; first += batch.size()) {
    const std::span bands = std::span(batch).first(std::min(batch.size(), count - first));
    parallel_for(bands.size(), threads, [&](std::size_t index, int worker) {
      const std::size_t top = (first + index) * rows;
      encoders[worker].encode(image, top, std::min(top + rows, image.height), bands[index]);
    });
    for (const Band& band : bands) {
      file.write(band.chunk);
      checksum = adler32_combine(checksum, band.checksum, static_cast<z_off_t>(band.plain_size));
    }
  }
  std::string end;
  append_chunk(end, "IDAT", std::string(Deflater::final_block) + big_endian(checksum));
  append_chunk(end, "IEND", "");
  file.write(end);
}

}  // namespace sclpp::io
