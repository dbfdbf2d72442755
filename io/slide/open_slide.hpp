#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <string>

#include "sclpp/slide.hpp"

struct _openslide;  // NOLINT(bugprone-reserved-identifier): OpenSlide's name

namespace sclpp::io {

/// A file that OpenSlide reads, safely from several threads. Errors give only their cause.
class OpenSlideFile {
 public:
  struct Level {
    int index = 0;
    /// OpenSlide places a read by this mean over both axes.
    double downsample = 1;
    /// Along the longer axis, where the rounding of the level's size matters least.
    double scale = 1;
    /// Of the part within the bounds.
    std::size_t width = 0;
    std::size_t height = 0;
  };

  /// Empty if OpenSlide does not know the format.
  static std::string vendor_of(const std::filesystem::path& path);

  explicit OpenSlideFile(std::filesystem::path path);

  [[nodiscard]] const SlideDescription& description() const { return description_; }
  /// The smallest level that is reduced by about `factor` at most.
  [[nodiscard]] Level level_for(double factor) const;
  /// Reads 8-bit RGB over the background. Coordinates count the level's pixels from the corner of the bounds.
  void read(Level level, std::size_t x, std::size_t y, std::size_t width, std::size_t height,
            std::uint8_t* rgb, std::size_t stride) const;

 private:
  using Handle = std::shared_ptr<_openslide>;

  [[nodiscard]] Handle open() const;
  [[nodiscard]] Handle current() const;
  void read_argb(int level, std::int64_t x, std::int64_t y, std::size_t width, std::size_t height,
                 std::uint32_t* argb) const;

  std::filesystem::path path_;
  mutable std::mutex mutex_;
  mutable Handle handle_;
  SlideDescription description_;
};

}  // namespace sclpp::io
