#include "sclpp/image.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <limits>

#include "sclpp/error.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"
#include "sclpp/white_level.hpp"

namespace sclpp {

namespace {

/// So that a row's samples can be counted in 32 bits, with room for a border.
constexpr std::size_t largest_side = std::size_t{1} << 26;

template <class Whole>
float unit_value(Whole value, float white) {
  return std::min(static_cast<float>(value) / white, 1.0F);
}
float unit_value(float value, float /*white*/) {
  // Filters overshoot a little; more than that is another scale.
  if (value > 2) fail("colours stored as floats must run from 0 to 1, but one is {}", value);
  return value > 0 ? std::min(value, 1.0F) : 0;
}

template <class T>
void convert_to_rgb8(const Image& image, float white, std::uint8_t* rgb, int threads) {
  parallel_for(image.height, threads, [&](std::size_t y, int) {
    const T* pixel = image.row<T>(y);
    std::uint8_t* out = rgb + y * image.width * 3;
    for (std::size_t x = 0; x < image.width; ++x, pixel += image.channels) {
      const float alpha = image.channels == 4 ? unit_value(pixel[3], white) : 1;
      for (std::size_t channel = 0; channel < 3; ++channel) {
        const float value = unit_value(pixel[image.channels == 1 ? 0 : channel], white);
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): the value is never negative
        *out++ = static_cast<std::uint8_t>((value * alpha + (1 - alpha)) * 255 + 0.5F);
      }
    }
  });
}

constexpr std::array<std::uint16_t, 4> lower_whites{16383, 4095, 1023, 255};

std::uint64_t colour_samples(const Image& image) {
  image.validate();
  if (image.type != ElementType::u16) fail("only an image of uint16 has a white level to find");
  return image.width * image.height * std::min<std::size_t>(image.channels, 3);
}

/// It may stop counting once there are more than `enough`.
std::uint64_t count_too_bright(const Image& image, std::uint16_t white, std::uint64_t enough, int threads) {
  std::atomic<std::uint64_t> above = 0;
  parallel_for(image.height, threads, [&](std::size_t y, int) {
    if (above > enough) return;
    const auto* row = image.row<std::uint16_t>(y);
    std::size_t count = 0;
    for (std::size_t index = 0; index < image.width * image.channels; ++index)
      count += row[index] > white + white / 4 && (image.channels < 4 || index % 4 < 3) ? 1 : 0;
    above += count;
  });
  return above;
}

/// `too_bright` takes an index into lower_whites, and how many such samples are allowed.
template <class Count>
std::uint16_t lowest_white(std::uint64_t samples, const Count& too_bright) {
  const std::uint64_t spared = samples / 1000;
  std::uint16_t white = 65535;
  for (std::size_t level = 0; level < lower_whites.size() && too_bright(level, spared) <= spared; ++level)
    white = lower_whites[level];
  return white;
}

const ImageLayout& validated(const ImageLayout& layout) {
  layout.validate();
  return layout;
}

}  // namespace

void ImageLayout::validate() const {
  if (width == 0 || height == 0 || width > largest_side || height > largest_side) {
    fail("an image has 1 to {} pixels a side, not {}x{}", largest_side, width, height);
  }
  if (channels != 1 && channels != 3 && channels != 4) {
    fail("an image has 1, 3 or 4 channels, not {}", channels);
  }
  if (type != ElementType::u8 && type != ElementType::u16 && size_of(type) != 4) {
    fail("an image cannot hold {} values", name_of(type));
  }
  if (stride < row_bytes() || stride % size_of(type) != 0 ||
      stride > std::numeric_limits<std::ptrdiff_t>::max() / height) {
    fail("a stride of {} bytes does not suit rows of {} {} values", stride, width * channels, name_of(type));
  }
}

Image Image::crop(std::size_t x, std::size_t y, std::size_t columns, std::size_t rows) const {
  if (x > width || columns > width - x || y > height || rows > height - y) {
    fail("{}x{} pixels at ({}, {}) do not fit in an image of {}x{}", columns, rows, x, y, width, height);
  }
  return {{columns, rows, channels, type, stride},
          {pixels, row(y) + x * channels * size_of(type)},
          microns_per_pixel};
}

DeviceImage::DeviceImage(const Device& owner, const ImageLayout& layout)
    : DeviceImage(owner, layout, RawArray(owner, validated(layout).bytes())) {}

DeviceImage::DeviceImage(Device owner, const ImageLayout& layout, RawArray memory)
    : ImageLayout(validated(layout)), device(std::move(owner)), pixels(std::move(memory)) {
  pixels.check_device(device);
  if (pixels.bytes() < bytes()) {
    fail("an image of {} bytes does not fit in an array of {}", bytes(), pixels.bytes());
  }
  if (reinterpret_cast<std::uintptr_t>(pixels.handle()) % size_of(type) != 0)
    fail("an image of {} values must start at a multiple of {} bytes", name_of(type), size_of(type));
}

DeviceImage upload(const Device& device, const Image& image) {
  image.validate();
  if (!image.pixels) fail("the image has no pixels");
  DeviceImage resident(device, image, RawArray::mirror(device, image.pixels, image.bytes()));
  resident.microns_per_pixel = image.microns_per_pixel;
  return resident;
}

Image download(const DeviceImage& image) {
  return {image, image.pixels.on_host(), image.microns_per_pixel};
}

std::uint16_t white_level(const Image& image, int threads) {
  return lowest_white(colour_samples(image), [&](std::size_t level, std::uint64_t spared) {
    return count_too_bright(image, lower_whites[level], spared, threads);
  });
}

WhiteCounts count_for_white(const Image& part, int threads) {
  WhiteCounts counts{};
  counts.back() = colour_samples(part);
  for (std::size_t level = 0; level < lower_whites.size(); ++level)
    counts[level] = count_too_bright(part, lower_whites[level], counts.back(), threads);
  return counts;
}

std::uint16_t white_level_from(const WhiteCounts& counts) {
  return lowest_white(counts.back(), [&](std::size_t level, std::uint64_t) { return counts[level]; });
}

Image to_rgb8(const Image& image, int threads) {
  return to_rgb8_with_white(image, 65535, threads);
}

Image to_rgb8_with_white(const Image& image, std::uint16_t white, int threads) {
  if (white == 0) fail("white cannot be 0");
  image.validate();
  if (image.type == ElementType::u8 && image.channels == 3) return image;
  const auto layout = ImageLayout::packed(image.width, image.height, 3);
  const auto rgb = allocate_host<std::uint8_t>(layout.bytes());
  switch (image.type) {
    case ElementType::u8:
      convert_to_rgb8<std::uint8_t>(image, 255, rgb.get(), threads);
      break;
    case ElementType::u16:
      convert_to_rgb8<std::uint16_t>(image, white, rgb.get(), threads);
      break;
    case ElementType::f32:
      convert_to_rgb8<float>(image, 1, rgb.get(), threads);
      break;
    default:
      fail("an image of {} values holds labels, not colours", name_of(image.type));
  }
  return {layout, rgb, image.microns_per_pixel};
}

}  // namespace sclpp
