#include "image/tiff_samples.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <vector>

#include "bytes/input_file.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp::io {
namespace {

ElementType stored_type(unsigned format, unsigned bits) {
  using enum ElementType;
  const bool whole_bytes = bits == 8 || bits == 16 || bits == 32 || bits == 64;
  if (format == SAMPLEFORMAT_IEEEFP && (bits == 32 || bits == 64)) return bits == 32 ? f32 : f64;
  if (format == SAMPLEFORMAT_INT && whole_bytes)
    return bits == 8 ? i8 : bits == 16 ? i16 : bits == 32 ? i32 : i64;
  if ((format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID) && (whole_bytes || bits < 16)) {
    return bits <= 8 ? u8 : bits <= 16 ? u16 : bits == 32 ? u32 : u64;
  }
  fail("TIFF samples of {} bits in format {} are not supported", bits, format);
}

/// How the strips or tiles cover the image. With separate planes, each plane has its own.
struct Pieces {
  Pieces(const Tiff& tiff, const ImageLayout& image)
      : tiled(TIFFIsTiled(tiff.handle()) != 0),
        width(tiled ? tiff.get<std::uint32_t>(TIFFTAG_TILEWIDTH) : image.width),
        height(tiled ? tiff.get<std::uint32_t>(TIFFTAG_TILELENGTH)
                     : std::min<std::size_t>(tiff.get<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), image.height)),
        planes(tiff.get<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? image.channels : 1) {
    if (width == 0 || height == 0 || (tiled && width * height > std::size_t{1} << 30)) {
      fail("the TIFF is damaged: it has pieces of {}x{} pixels", width, height);
    }
    across = (image.width - 1) / width + 1;
    per_plane = across * ((image.height - 1) / height + 1);
  }

  bool tiled;
  std::size_t width;
  std::size_t height;
  std::size_t planes;
  std::size_t across = 0;
  std::size_t per_plane = 0;
};

/// Puts `count` samples of `bits` each at every `step`-th place of `size` bytes.
void spread_samples(const std::byte* from, std::size_t count, unsigned bits, std::byte* to, std::size_t size,
                    std::size_t step) {
  if (bits == 8 * size && step == 1) {
    std::memcpy(to, from, count * size);
  } else if (bits == 8) {
    for (std::size_t index = 0; index < count; ++index) to[index * step] = from[index];
  } else if (bits == 8 * size) {
    for (std::size_t index = 0; index < count; ++index)
      std::memcpy(to + index * step * size, from + index * size, size);
  } else {
    std::uint32_t window = 0;
    unsigned held = 0;
    for (std::size_t index = 0; index < count; ++index) {
      for (; held < bits; held += 8) window = window << 8 | std::to_integer<std::uint32_t>(*from++);
      held -= bits;
      const std::uint32_t value = window >> held & ((1U << bits) - 1);
      std::memcpy(to + index * step * size, &value, size);
    }
  }
}

class PieceReader {
 public:
  PieceReader(const std::filesystem::path& path, toff_t directory, const Pieces& pieces,
              const TiffSamples& samples)
      : tiff_(path),
        pieces_(pieces),
        samples_(samples),
        line_((pieces.width * samples.layout.channels / pieces.planes * samples.bits + 7) / 8) {
    tiff_.go_to(directory);
    if (tiff_.get<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR) {
      tiff_.set(TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    }
  }

  /// Reads every plane's piece at one place.
  void read(std::size_t place) {
    const ImageLayout& image = samples_.layout;
    const std::size_t size = size_of(image.type);
    const std::size_t x = place % pieces_.across * pieces_.width;
    const std::size_t y = place / pieces_.across * pieces_.height - samples_.first_row;
    const std::size_t rows = std::min(pieces_.height, image.height - y);
    std::byte* corner = samples_.values.get() + y * image.stride + x * image.channels * size;
    if (!pieces_.tiled && pieces_.planes == 1 && samples_.bits == 8 * size)
      return decode(place, corner, rows);

    if (!piece_) piece_ = allocate_host_bytes(pieces_.height * line_);
    const std::size_t count = std::min(pieces_.width, image.width - x) * image.channels / pieces_.planes;
    for (std::size_t plane = 0; plane < pieces_.planes; ++plane) {
      decode(plane * pieces_.per_plane + place, piece_.get(), pieces_.tiled ? pieces_.height : rows);
      for (std::size_t row = 0; row < rows; ++row) {
        spread_samples(piece_.get() + row * line_, count, samples_.bits,
                       corner + row * image.stride + plane * size, size, pieces_.planes);
      }
    }
  }

 private:
  void decode(std::size_t index, std::byte* bytes, std::size_t rows) const {
    const auto size = static_cast<tmsize_t>(rows * line_);
    if (pieces_.tiled && TIFFGetStrileByteCount(tiff_.handle(), index) == 0) return fill_absent(bytes, size);
    tiff_.check((pieces_.tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff_.handle(), index, bytes,
                                                                             size) == size);
  }

  /// An absent tile has the value for no data, or else is glass in a colour picture and empty in any other.
  void fill_absent(std::byte* bytes, std::size_t size) const {
    const ImageLayout& image = samples_.layout;
    const double value =
        tiff_.no_data().value_or(image.channels == 3 && image.type == ElementType::u8 ? 255 : 0);
    std::memset(bytes, 0, size);
    visit_type(image.type, [&]<class T>(T) {
      using Limits = std::numeric_limits<T>;
      if (!Limits::is_integer ||
          (value >= static_cast<double>(Limits::min()) && value < static_cast<double>(Limits::max()) + 1))
        std::fill_n(reinterpret_cast<T*>(bytes), size / sizeof(T), static_cast<T>(value));
    });
    tiff_.check(true);
  }

  Tiff tiff_;
  const Pieces& pieces_;
  const TiffSamples& samples_;
  std::size_t line_;
  std::shared_ptr<std::byte[]> piece_;
};

}  // namespace

void check_strips(const std::filesystem::path& path, const Tiff& tiff) {
  if (TIFFIsTiled(tiff.handle()) != 0) return;
  const std::size_t size = InputFile(path).size();
  for (std::uint32_t strip = 0, count = TIFFNumberOfStrips(tiff.handle()); strip < count; ++strip) {
    const std::size_t offset = TIFFGetStrileOffset(tiff.handle(), strip);
    if (offset == 0 || offset >= size)
      fail("the TIFF is damaged or cut off: strip {} of {} is missing", strip + 1, count);
  }
}

ImageLayout tiff_layout(const Tiff& tiff) {
  return ImageLayout::packed(tiff.get<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                             tiff.get<std::uint32_t>(TIFFTAG_IMAGELENGTH),
                             tiff.get<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL),
                             stored_type(tiff.get<std::uint16_t>(TIFFTAG_SAMPLEFORMAT),
                                         tiff.get<std::uint16_t>(TIFFTAG_BITSPERSAMPLE)));
}

TiffSamples read_tiff_samples(const std::filesystem::path& path, const Tiff& tiff, int threads,
                              std::size_t first_row, std::size_t rows) {
  TiffSamples samples;
  samples.bits = tiff.get<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  samples.layout = tiff_layout(tiff);
  const Pieces pieces(tiff, samples.layout);
  const std::size_t top = first_row / pieces.height;
  const std::size_t bottom = (std::min(first_row + rows, samples.layout.height) - 1) / pieces.height + 1;
  samples.first_row = top * pieces.height;
  samples.layout.height = std::min(bottom * pieces.height, samples.layout.height) - samples.first_row;
  check_strips(path, tiff);
  const toff_t directory = TIFFCurrentDirOffset(tiff.handle());
  samples.values = allocate_host_bytes(samples.layout.bytes());
  std::vector<std::unique_ptr<PieceReader>> readers(thread_count(threads));
  const std::size_t block =
      (std::size_t{1} << 20) / (pieces.width * pieces.height * samples.layout.channels) + 1;
  parallel_blocks((bottom - top) * pieces.across, block, threads,
                  [&](std::size_t begin, std::size_t end, int worker) {
                    if (!readers[worker])
                      readers[worker] = std::make_unique<PieceReader>(path, directory, pieces, samples);
                    for (std::size_t place = begin; place < end; ++place)
                      readers[worker]->read(top * pieces.across + place);
                  });
  return samples;
}

}  // namespace sclpp::io
