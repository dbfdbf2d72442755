#include "image/png_rows.hpp"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <vector>

#include "sclpp/parallel.hpp"

namespace sclpp::io {
namespace {

/// The zlib stream in a run of IDAT chunks, whose checksums are verified.
class ImageData {
 public:
  ImageData(const InputFile& file, std::size_t offset) : file_(file), offset_(offset) {
    isal_inflate_init(state_.get());
    state_->crc_flag = ISAL_ZLIB;
  }

  void read(std::uint8_t* bytes, std::size_t count) {
    if (inflate(bytes, count) < count) fail("the PNG is damaged: it has too few rows");
  }

  /// Goes on to the stream's checksum and to the file's last chunk.
  void finish() {
    for (std::array<std::uint8_t, 4096> surplus{}; inflate(surplus.data(), surplus.size()) > 0;) {
    }
    while (next_chunk() != "IEND") {
    }
  }

 private:
  std::size_t inflate(std::uint8_t* bytes, std::size_t count) {
    state_->next_out = bytes;
    state_->avail_out = count;
    while (state_->avail_out > 0 && state_->block_state != ISAL_BLOCK_FINISH) {
      if (isal_inflate(state_.get()) != ISAL_DECOMP_OK)
        fail("the PNG is damaged: its pixels cannot be decompressed");
      if (state_->avail_in > 0 || state_->avail_out == 0 || state_->block_state == ISAL_BLOCK_FINISH)
        continue;
      if (next_chunk() != "IDAT") fail("the PNG is damaged: its pixels end early");
      state_->next_in = chunk_.data() + 4;
      state_->avail_in = chunk_.size() - 8;
    }
    return count - state_->avail_out;
  }

  /// Reads a chunk's type, data and checksum, and returns the type.
  std::string_view next_chunk() {
    const std::size_t left = file_.size() - offset_;
    const std::size_t size = left < 12 ? 0 : __builtin_bswap32(file_.read_value<std::uint32_t>(offset_));
    if (left < size + 12) fail("the PNG is cut off");
    chunk_.resize(size + 8);
    file_.read(offset_ + 4, std::as_writable_bytes(std::span(chunk_)));
    offset_ += size + 12;
    const std::string_view type(reinterpret_cast<const char*>(chunk_.data()), 4);
    const std::uint32_t checksum = __builtin_bswap32(crc32_gzip_refl(0, chunk_.data(), size + 4));
    if (type == "IDAT" && std::memcmp(&checksum, &chunk_[size + 4], 4) != 0)
      fail("the PNG is damaged: a checksum is wrong");
    return type;
  }

  const InputFile& file_;
  std::size_t offset_;
  std::vector<std::uint8_t> chunk_;
  std::unique_ptr<inflate_state> state_ = std::make_unique<inflate_state>();
};

/// One pixel of up to eight bytes, and whatever follows it.
using PixelBytes = std::uint8_t __attribute__((vector_size(8)));
using Pixel = std::int16_t __attribute__((vector_size(16)));

Pixel load_pixel(const std::uint8_t* bytes) {
  PixelBytes narrow;
  std::memcpy(&narrow, bytes, sizeof narrow);
  return __builtin_convertvector(narrow, Pixel);
}

Pixel magnitude(Pixel value) {
  const Pixel negated = -value;
  return value > negated ? value : negated;
}

Pixel paeth(Pixel left, Pixel above, Pixel corner) {
  const Pixel to_left = magnitude(above - corner);
  const Pixel to_above = magnitude(left - corner);
  const Pixel to_corner = magnitude(left + (above - corner - corner));
  const Pixel to_other = to_above < to_corner ? to_above : to_corner;
  return to_left > to_other ? (to_above > to_corner ? corner : above) : left;
}

/// Every row has eight spare bytes.
template <class Predict>
void add_predictions(const std::uint8_t* stored, const std::uint8_t* previous, std::uint8_t* row,
                     std::size_t size, std::size_t pixel_bytes, Predict predict) {
  Pixel left{};
  Pixel corner{};
  for (std::size_t index = 0; index < size; index += pixel_bytes) {
    const Pixel above = load_pixel(previous + index);
    left = (load_pixel(stored + index) + predict(left, above, corner)) & 255;
    corner = above;
    const auto narrow = __builtin_convertvector(left, PixelBytes);
    std::memcpy(row + index, &narrow, sizeof narrow);
  }
}

void unfilter(const std::uint8_t* stored, const std::uint8_t* previous, std::uint8_t* row, std::size_t size,
              std::size_t pixel_bytes) {
  const std::uint8_t filter = *stored++;
  const auto add = [&](auto predict) { add_predictions(stored, previous, row, size, pixel_bytes, predict); };
  switch (filter) {
    case 0:
      std::memcpy(row, stored, size);
      break;
    case 1:
      add([](Pixel left, Pixel, Pixel) { return left; });
      break;
    case 2:
      std::transform(stored, stored + size, previous, row, std::plus());
      break;
    case 3:
      add([](Pixel left, Pixel above, Pixel) { return (left + above) >> 1; });
      break;
    case 4:
      add([](Pixel left, Pixel above, Pixel corner) { return paeth(left, above, corner); });
      break;
    default:
      fail("the PNG is damaged: a row has the unknown filter {}", filter);
  }
}

}  // namespace

void read_png_rows(const InputFile& file, std::size_t first_chunk, const ImageLayout& layout,
                   std::uint8_t* pixels, int threads) {
  const std::size_t size = layout.row_bytes();
  const std::size_t band = std::min((std::size_t{1} << 20) / size + 1, layout.height);
  const std::size_t bands = (layout.height - 1) / band + 1;
  const auto rows_in = [&](std::size_t index) { return std::min(band, layout.height - index * band); };
  using Buffers = std::array<std::vector<std::uint8_t>, 2>;
  Buffers stored;
  Buffers rows;
  for (auto& buffer : stored) buffer.resize(band * (size + 1) + sizeof(PixelBytes));
  for (auto& buffer : rows) buffer.resize(size + sizeof(PixelBytes));

  const auto restore = [&](std::size_t index) {
    for (std::size_t line = 0, y = index * band; line < rows_in(index); ++line, ++y) {
      std::uint8_t* row = rows[y % 2].data();
      unfilter(&stored[index % 2][line * (size + 1)], rows[1 - y % 2].data(), row, size, size / layout.width);
      std::uint8_t* result = pixels + y * layout.stride;
      if (layout.type == ElementType::u8) {
        std::memcpy(result, row, size);
      } else {
        swab(row, result, static_cast<ssize_t>(size));
      }
    }
  };
  ImageData data(file, first_chunk);
  for (std::size_t index = 0; index <= bands; ++index) {
    parallel_for(2, bands > 2 ? threads : 1, [&](std::size_t stage, int) {
      if (stage == 0 && index < bands) data.read(stored[index % 2].data(), rows_in(index) * (size + 1));
      if (stage == 1 && index > 0) restore(index - 1);
    });
  }
  data.finish();
}

}  // namespace sclpp::io
