#pragma once

#include <bit>
#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "bytes/inflater.hpp"
#include "sclpp/io/volume_file.hpp"

namespace sclpp::io {

static_assert(std::endian::native == std::endian::little,
              "the readers and writers assume a little-endian host");

/// Where a header says its values lie.
struct Storage {
  struct Part {
    std::filesystem::path path;
    std::size_t offset = 0;
  };

  /// Each holds an equal share of the values.
  std::vector<Part> parts;
  Compression compression = Compression::none;
  bool big_endian = false;
  /// Bytes before each part's values, counted after decompression.
  std::size_t skip = 0;
  /// In place of `skip`: the values are the last bytes of each part.
  bool at_end = false;
};

/// Such as "64x64x10".
std::string shape_text(std::span<const std::size_t> shape);

/// Throws for an empty array and for one too large for any machine.
std::size_t byte_count(std::span<const std::size_t> shape, ElementType type);

void swap_bytes(std::span<std::byte> values, ElementType type);

/// Fills `array.values`, given its shape and type. An error names the part, unless that is `header` itself.
void read_values(ArrayFile& array, const std::filesystem::path& header, const Storage& storage, int threads);

/// The files in `folder` that a printf pattern names, such as "slice%03d.raw". Throws if one is missing.
std::vector<std::filesystem::path> numbered_files(const std::filesystem::path& folder,
                                                  const std::string& pattern, int first, int last, int step);

}  // namespace sclpp::io
