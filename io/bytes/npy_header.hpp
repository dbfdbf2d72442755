#pragma once

#include <cstddef>
#include <vector>

#include "bytes/input_file.hpp"
#include "sclpp/element_type.hpp"

namespace sclpp::io {

struct NpyHeader {
  /// As NumPy indexes it. Empty for a scalar.
  std::vector<std::size_t> shape;
  /// Booleans are u8.
  ElementType type = ElementType::u8;
  /// If not 0, each value is a text of this many characters of `type`, padded with zeros.
  std::size_t text_length = 0;
  bool big_endian = false;
  /// Whether the first axis, rather than the last, varies fastest in the file.
  bool fortran_order = false;
  /// Where the values start.
  std::size_t offset = 0;
};

/// Reads versions 1 to 3 of the format. Throws for an array of anything but plain numbers or, if allowed,
/// texts.
NpyHeader read_npy_header(const InputFile& file, bool allow_text = false);

/// All that comes before the values of a little-endian array in C order.
std::string npy_header(std::span<const std::size_t> shape, ElementType type);

}  // namespace sclpp::io
