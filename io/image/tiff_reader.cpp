// What a TIFF's samples mean: palettes, inks, inverted grey, alpha and types that an Image does not have.
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "image/formats.hpp"
#include "image/tiff_pages.hpp"
#include "image/tiff_samples.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp::io {
namespace {

struct Meaning {
  Meaning(const Tiff& tiff, bool labels)
      : as_labels(labels),
        photometric(tiff.get<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK)),
        stored_channels(tiff.get<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL)) {
    std::uint16_t extra_count = 0;
    const std::uint16_t* extras = nullptr;
    TIFFGetField(tiff.handle(), TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
    const unsigned extra = extra_count == 1 ? extras[0] : EXTRASAMPLE_UNSPECIFIED;
    premultiplied = extra == EXTRASAMPLE_ASSOCALPHA;
    const std::size_t colours = stored_channels - (extra == EXTRASAMPLE_UNSPECIFIED ? 0 : 1);
    const bool inks = photometric == PHOTOMETRIC_SEPARATED;
    if (inks ? colours != 4
             : colours != 1 && stored_channels != 3 &&
                   (stored_channels != 4 || (extra_count > 1 && tiff.ends_in_other_data()))) {
      fail("the TIFF has {} channels, but an image must be grey, RGB, CMYK or one of those with alpha",
           stored_channels);
    }
    // Some writers leave their alpha unmarked.
    has_alpha = (stored_channels == 2 || stored_channels == (inks ? 5 : 4)) && !tiff.ends_in_other_data();
    if (photometric == PHOTOMETRIC_PALETTE && !as_labels) {
      tiff.check(TIFFGetField(tiff.handle(), TIFFTAG_COLORMAP, palette.data(), &palette[1], &palette[2]) !=
                 0);
      // Some programs store 8-bit colours in the 16-bit entries.
      const std::size_t entries = std::size_t{1} << tiff.get<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
      for (const std::uint16_t* colour : palette) {
        if (*std::max_element(colour, colour + entries) > 255) palette_shift = 8;
      }
    }
  }

  [[nodiscard]] std::size_t channels() const {
    return has_alpha ? 4 : stored_channels > 1 || palette[0] != nullptr ? 3 : 1;
  }
  [[nodiscard]] bool inverted() const { return photometric == PHOTOMETRIC_MINISWHITE && !as_labels; }

  bool as_labels;
  unsigned photometric;
  std::size_t stored_channels;
  bool has_alpha = false;
  bool premultiplied = false;
  std::array<const std::uint16_t*, 3> palette{};
  unsigned palette_shift = 0;
};

ElementType image_type(ElementType stored, const Meaning& meaning) {
  if (meaning.palette[0] != nullptr) return ElementType::u8;
  if (stored == ElementType::u8 || stored == ElementType::u16 || size_of(stored) == 4) return stored;
  return meaning.as_labels && stored != ElementType::f64 ? ElementType::i32 : ElementType::f32;
}

/// One pixel's samples, in a range up to `stored_top`, as RGBA or grey in a range up to `top`.
std::array<double, 4> interpret(const double* samples, const Meaning& meaning, double stored_top,
                                double top) {
  const double scale = top / stored_top;
  const double alpha = meaning.has_alpha ? samples[meaning.stored_channels - 1] : stored_top;
  std::array<double, 4> pixel{0, 0, 0, alpha * scale};
  for (std::size_t channel = 0; channel < 3; ++channel) {
    double value = samples[meaning.stored_channels < 3 ? 0 : channel];
    if (meaning.palette[0] != nullptr) {
      pixel[channel] = meaning.palette[channel][static_cast<std::size_t>(value)] >> meaning.palette_shift;
      continue;
    }
    if (meaning.premultiplied && alpha > 0) value *= stored_top / alpha;
    if (meaning.inverted()) value = stored_top - value;
    if (meaning.photometric == PHOTOMETRIC_SEPARATED)
      value = (stored_top - value) * (1 - samples[3] / stored_top);
    pixel[channel] = value * scale;
  }
  return pixel;
}

Image convert(const TiffSamples& samples, const Meaning& meaning, int threads) {
  const ImageLayout& stored = samples.layout;
  const auto layout =
      ImageLayout::packed(stored.width, stored.height, meaning.channels(), image_type(stored.type, meaning));
  const bool narrow = samples.bits != 8 * size_of(stored.type) && !meaning.as_labels;
  if (layout == stored && !narrow && !meaning.premultiplied && !meaning.inverted())
    return {layout, samples.values};

  const bool real = stored.type == ElementType::f32 || stored.type == ElementType::f64;
  const double stored_top = real ? 1 : std::exp2(samples.bits) - 1;
  // 12-bit camera counts stay as they are, but 1, 2 and 4-bit grey spans the range.
  const double top = layout.type == ElementType::u8 && !meaning.as_labels ? 255 : stored_top;
  const auto pixels = allocate_host_bytes(layout.bytes());
  parallel_for(layout.height, threads, [&](std::size_t y, int) {
    std::vector<double> row(stored.width * stored.channels);
    visit_type(stored.type, [&]<class T>(T) {
      std::copy_n(reinterpret_cast<const T*>(&samples.values[y * stored.stride]), row.size(), row.begin());
    });
    std::vector<double> shown(layout.width * layout.channels);
    for (std::size_t x = 0; x < layout.width; ++x) {
      std::copy_n(interpret(&row[x * stored.channels], meaning, stored_top, top).begin(), layout.channels,
                  &shown[x * layout.channels]);
    }
    visit_type(layout.type, [&]<class T>(T) {
      std::ranges::transform(shown, reinterpret_cast<T*>(&pixels[y * layout.stride]), [&](double value) {
        if constexpr (std::is_integral_v<T>) {
          const double kept = std::clamp<double>(value, std::numeric_limits<T>::min(),
                                                 static_cast<double>(std::numeric_limits<T>::max()));
          if (size_of(stored.type) == 8 && kept != value) fail("the label {} does not fit in 32 bits", value);
          value = std::nearbyint(kept);
        }
        return static_cast<T>(value);
      });
    });
  });
  return {layout, pixels};
}

/// For the rare colour spaces, such as Lab and uncompressed YCbCr, which libtiff turns into 8-bit RGB.
Image read_through_rgba(const std::filesystem::path& path, const Tiff& tiff, const ImageLayout& size) {
  check_strips(path, tiff);
  const auto packed = allocate_host<std::uint32_t>(size.width * size.height);
  const int unchanged = tiff.get<std::uint16_t>(TIFFTAG_ORIENTATION);
  tiff.check(TIFFReadRGBAImageOriented(tiff.handle(), size.width, size.height, packed.get(), unchanged, 1) !=
             0);
  return to_rgb8({ImageLayout::packed(size.width, size.height, 4), packed});
}

}  // namespace

StoredImage read_tiff(const std::filesystem::path& path, const ImageReadOptions& options) {
  const Tiff tiff(path);
  const auto size = ImageLayout::packed(tiff.get<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                                        tiff.get<std::uint32_t>(TIFFTAG_IMAGELENGTH), 1);
  size.validate();
  check_one_picture(path);
  const auto compression = tiff.get<std::uint16_t>(TIFFTAG_COMPRESSION);
  if (TIFFIsCODECConfigured(compression) == 0) fail("TIFF compression {} is not supported", compression);

  const Meaning meaning(tiff, options.as_labels);
  const bool jpeg_converts = meaning.photometric == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG;
  const bool plain =
      meaning.photometric <= PHOTOMETRIC_PALETTE || meaning.photometric == PHOTOMETRIC_SEPARATED;
  Image image = plain || jpeg_converts
                    ? convert(read_tiff_samples(path, tiff, options.threads), meaning, options.threads)
                    : read_through_rgba(path, tiff, size);
  image.microns_per_pixel = tiff.microns_per_pixel();
  return {image, tiff.get<std::uint16_t>(TIFFTAG_ORIENTATION)};
}

}  // namespace sclpp::io
