#pragma once

#include <tiffio.h>

#include <filesystem>
#include <optional>
#include <string>

#include "sclpp/image.hpp"
#include "sclpp/io/output_file.hpp"

namespace sclpp::io {

/// What follows `key` in a description, up to `end`.
std::string_view value_after(std::string_view text, std::string_view key, char end);

/// A libtiff handle, for one thread at a time, that prints nothing and keeps its errors.
class Tiff {
 public:
  explicit Tiff(const std::filesystem::path& path);
  /// Writes a BigTIFF if `most_bytes` might not fit in a classic one.
  Tiff(const OutputFile& file, std::size_t most_bytes);
  ~Tiff();
  Tiff(const Tiff&) = delete;
  Tiff& operator=(const Tiff&) = delete;

  [[nodiscard]] TIFF* handle() const { return handle_; }
  /// Throws, with libtiff's reason, unless the call succeeded and found no damage on its way.
  void check(bool succeeded) const;

  /// Makes the directory at this place in the file the current one.
  void go_to(toff_t offset) const;

  /// T must be the tag's own type.
  template <class T>
  [[nodiscard]] T get(std::uint32_t tag, T otherwise = {}) const {
    TIFFGetFieldDefaulted(handle_, tag, &otherwise);
    return otherwise;
  }
  template <class... Values>
  void set(std::uint32_t tag, Values... values) const {
    check(TIFFSetField(handle_, tag, values...) != 0);
  }

  /// Whether a pixel's last sample is marked as neither a colour nor alpha.
  [[nodiscard]] bool ends_in_other_data() const;
  /// GDAL's value for a pixel that has none.
  [[nodiscard]] std::optional<double> no_data() const;
  /// From an OME or ImageJ description, or else from the resolution.
  [[nodiscard]] std::optional<double> microns_per_pixel() const;
  /// Starts a directory with the tags that say what the pixels are.
  void describe(const ImageLayout& layout, std::optional<double> microns_per_pixel) const;

 private:
  void open(int descriptor, const char* mode);

  TIFF* handle_ = nullptr;
  std::string error_;
};

}  // namespace sclpp::io
