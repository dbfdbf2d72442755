#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "volume/geometry.hpp"

namespace sclpp::io {

/// One frame of a DICOM file. It holds no pointers, so that it can pass between processes as bytes.
struct Slice {
  using Text = std::array<char, 65>;

  /// An index into the files being read.
  std::size_t file = 0;
  std::size_t frame = 0;
  Text series{};
  Text description{};
  Modality modality = Modality::unknown;
  /// Why the pixels cannot be part of a volume, if they cannot.
  Text unsupported{};

  std::size_t columns = 0;
  std::size_t rows = 0;
  ElementType type = ElementType::u8;
  /// The other bits of a pixel may hold anything.
  unsigned bits_stored = 0;
  unsigned high_bit = 0;
  double slope = 1;
  double intercept = 0;
  /// Where the pixels lie in the file, if they need no decoding.
  std::optional<std::size_t> offset;
  bool big_endian = false;

  /// In LPS millimetres. The three vectors are set only if `placed`.
  bool placed = false;
  Vector position{};
  Vector along_row{};
  Vector along_column{};
  /// Between columns, rows and slices. Positions overrule the last.
  Vector spacing{1, 1, 1};
  double instance_number = 0;

  [[nodiscard]] std::size_t bytes() const { return columns * rows * size_of(type); }
};

// GDCM aborts and prints on damaged files, so these two must be called through run_isolated().

/// None if the file is not DICOM or holds no image, as a report does.
std::vector<Slice> read_slice_headers(const std::filesystem::path& path);
/// Decodes all the file's frames, which must fill `pixels` exactly.
void decode_pixels(const std::filesystem::path& path, std::span<std::byte> pixels);

/// Sorts the slices along their normal and returns the stack's geometry. Throws unless they are one series on
/// one even grid.
Geometry stack_slices(std::vector<Slice>& slices, std::span<const std::filesystem::path> files);

}  // namespace sclpp::io
