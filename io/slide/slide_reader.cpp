#include <algorithm>
#include <array>
#include <cmath>

#include "bytes/text.hpp"
#include "image/formats.hpp"
#include "image/tiff_pages.hpp"
#include "image/tiff_samples.hpp"
#include "sclpp/io/slide_file.hpp"
#include "sclpp/white_level.hpp"
#include "slide/open_slide.hpp"
#include "slide/tiff_tiles.hpp"

namespace sclpp::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view plain_tiff = "generic-tiff";

/// One level of a slide file, as a slide of its own.
class FileSlide final : public Slide {
 public:
  FileSlide(fs::path path, SlideDescription description, std::shared_ptr<const OpenSlideFile> file,
            OpenSlideFile::Level level, std::unique_ptr<const TiffTiles> tiles)
      : Slide(std::move(description)),
        path_(std::move(path)),
        file_(std::move(file)),
        level_(level),
        tiles_(std::move(tiles)) {}

  [[nodiscard]] Image read_reduced(std::size_t factor, int threads) const override {
    const OpenSlideFile::Level level = file_->level_for(static_cast<double>(factor));
    if (level.index == 0) return Slide::read_reduced(factor, threads);
    const SlideDescription& full = description();
    // OpenSlide makes up for tiles that a scanner left out of a smaller level, but not in a plain TIFF.
    auto tiles = full.vendor != plain_tiff ? nullptr : naming_file(path_, [&] {
      return TiffTiles::find(path_, level.width, level.height, full.background);
    });
    const FileSlide smaller(path_, {.width = level.width, .height = level.height}, file_, level,
                            std::move(tiles));
    Image reduced = reduce(smaller, std::max(1.0, static_cast<double>(factor) / level.scale),
                           (full.width - 1) / factor + 1, (full.height - 1) / factor + 1, threads);
    if (full.microns_per_pixel)
      reduced.microns_per_pixel = *full.microns_per_pixel * static_cast<double>(factor);
    return reduced;
  }

 private:
  void read_inside(std::size_t x, std::size_t y, std::size_t width, std::size_t height, std::uint8_t* rgb,
                   std::size_t stride) const override {
    try {
      tiles_ ? tiles_->read(x, y, width, height, rgb, stride)
             : file_->read(level_, x, y, width, height, rgb, stride);
    } catch (const Error& error) {
      fail("{}: cannot read the region of {}x{} pixels at ({}, {}){}: {}", path_.string(), width, height, x,
           y, level_.index == 0 ? "" : fmt::format(" of level {}", level_.index), error.what());
    }
  }

  fs::path path_;
  std::shared_ptr<const OpenSlideFile> file_;
  OpenSlideFile::Level level_;
  /// Null if only OpenSlide can decode the level.
  std::unique_ptr<const TiffTiles> tiles_;
};

/// OpenSlide keeps the high byte of each sample. Three rows of tiles show whether the picture is in that.
bool fills_16_bits(const fs::path& path, const Tiff& tiff) {
  const ImageLayout layout = tiff_layout(tiff);
  if (layout.type != ElementType::u16 || layout.channels == 2 || layout.channels > 4) return true;
  return std::ranges::any_of(std::array{layout.height / 2, layout.height / 8, std::size_t{0}},
                             [&](std::size_t row) {
                               const TiffSamples samples = read_tiff_samples(path, tiff, 0, row, 1);
                               return white_level({samples.layout, samples.values}) == 65535;
                             });
}

/// OpenSlide takes any tiled TIFF, but shows only upright 8-bit colour as it is. Other pictures are better
/// read whole, unless they are too large for that.
bool suits_openslide(const fs::path& path) {
  const Tiff tiff(path);
  const auto bits = tiff.get<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  const std::size_t pixels =
      std::size_t{tiff.get<std::uint32_t>(TIFFTAG_IMAGEWIDTH)} * tiff.get<std::uint32_t>(TIFFTAG_IMAGELENGTH);
  const bool colour = bits == 8 && tiff.get<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL) == 3;
  // It would show three samples that are tagged as grey as that, and take a fourth for alpha.
  return !tiff.ends_in_other_data() &&
         (tiff.get<std::uint16_t>(TIFFTAG_PHOTOMETRIC) > PHOTOMETRIC_MINISBLACK ||
          tiff.get<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL) < 3) &&
         tiff.get<std::uint16_t>(TIFFTAG_ORIENTATION) == ORIENTATION_TOPLEFT &&
         (colour ||
          (bits <= 16 && pixels > std::size_t{1} << 26 && (bits <= 8 || fills_16_bits(path, tiff))));
}

std::shared_ptr<const Slide> open_whole_slide(const fs::path& path) {
  auto file = std::make_shared<const OpenSlideFile>(path);
  SlideDescription description = file->description();
  std::unique_ptr<const TiffTiles> tiles;
  if (description.vendor == plain_tiff) check_one_picture(path);
  if (description.vendor == plain_tiff || description.vendor == "aperio") {
    const Tiff tiff(path);
    if (description.vendor == plain_tiff || !description.microns_per_pixel) {
      description.microns_per_pixel = tiff.microns_per_pixel();
    }
    tiles = TiffTiles::find(path, description.width, description.height, description.background);
  }
  return std::make_shared<FileSlide>(path, std::move(description), std::move(file), OpenSlideFile::Level{},
                                     std::move(tiles));
}

}  // namespace

bool is_scanner_file(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return false;
  for (const std::string_view extension :
       {".svs", ".mrxs", ".ndpi", ".scn", ".bif", ".vms", ".vmu", ".svslide"}) {
    if (has_extension(path, extension)) return true;
  }
  const std::string vendor = OpenSlideFile::vendor_of(path);
  return !vendor.empty() && vendor != plain_tiff;
}

bool is_slide_file(const fs::path& path) {
  std::error_code ignored;
  return is_scanner_file(path) ||
         (fs::is_regular_file(path, ignored) && OpenSlideFile::vendor_of(path) == plain_tiff &&
          naming_file(path, [&] { return suits_openslide(path); }));
}

std::shared_ptr<const Slide> open_slide(const fs::path& path, int threads) {
  if (is_slide_file(path)) return naming_file(path, [&] { return open_whole_slide(path); });
  const Image image = read_image(path, {.threads = threads});
  return naming_file(path, [&] { return slide_of(image, threads); });
}

}  // namespace sclpp::io
