#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "sclpp/array.hpp"
#include "sclpp/element_type.hpp"

namespace sclpp {

/// How an image lies in memory: top row first, with interleaved channels.
struct ImageLayout {
  std::size_t width = 0;
  std::size_t height = 0;
  /// 1 (grey), 3 (RGB) or 4 (RGBA).
  std::size_t channels = 1;
  /// u8, u16 or f32; label images may be u32 or i32 too.
  ElementType type = ElementType::u8;
  /// Bytes from one row to the next: at least row_bytes(), and a multiple of the type's size.
  std::size_t stride = 0;

  /// Without padding between rows.
  static constexpr ImageLayout packed(std::size_t width, std::size_t height, std::size_t channels,
                                      ElementType type = ElementType::u8) {
    return {width, height, channels, type, width * channels * size_of(type)};
  }
  [[nodiscard]] constexpr ImageLayout packed() const { return packed(width, height, channels, type); }

  [[nodiscard]] constexpr std::size_t row_bytes() const { return width * channels * size_of(type); }
  /// From the first pixel to the last: the last row needs no padding.
  [[nodiscard]] constexpr std::size_t bytes() const {
    return height == 0 ? 0 : (height - 1) * stride + row_bytes();
  }
  /// Throws Error if the image is empty or breaks a rule above.
  void validate() const;

  bool operator==(const ImageLayout&) const = default;
};

/// Pixels in host memory. Copies share them.
struct Image : ImageLayout {
  std::shared_ptr<const void> pixels;
  std::optional<double> microns_per_pixel;

  Image() = default;
  Image(const ImageLayout& layout, std::shared_ptr<const void> memory, std::optional<double> scale = {})
      : ImageLayout(layout), pixels(std::move(memory)), microns_per_pixel(scale) {}

  template <class T = std::uint8_t>
  [[nodiscard]] const T* row(std::size_t y) const {
    return reinterpret_cast<const T*>(static_cast<const std::byte*>(pixels.get()) + y * stride);
  }
  /// A rectangle of this image, which shares its pixels.
  [[nodiscard]] Image crop(std::size_t x, std::size_t y, std::size_t columns, std::size_t rows) const;
};

/// Pixels on a device. Copies share them.
struct DeviceImage : ImageLayout {
  Device device;
  RawArray pixels;
  std::optional<double> microns_per_pixel;

  /// With undefined contents.
  DeviceImage(const Device& owner, const ImageLayout& layout);
  /// Over an array of `owner`'s, which may be larger than the image.
  DeviceImage(Device owner, const ImageLayout& layout, RawArray memory);
};

/// Both keep the stride, and on the CPU they share the pixels and copy nothing.
DeviceImage upload(const Device& device, const Image& image);
Image download(const DeviceImage& image);

/// 8-bit RGB as a viewer shows it: grey is repeated, transparency lies over white, and 65535 or 1.0 becomes
/// 255. An image that is 8-bit RGB already is shared.
Image to_rgb8(const Image& image, int threads = 0);

}  // namespace sclpp
