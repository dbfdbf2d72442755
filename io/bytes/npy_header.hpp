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
  bool big_endian = false;
  /// Whether the first axis, rather than the last, varies fastest in the file.
  bool fortran_order = false;
  /// Where the values start.
  std::size_t offset = 0;
};

/// Reads versions 1 to 3 of the format. Throws for an array of anything but plain numbers.
NpyHeader read_npy_header(const InputFile& file);

}  // namespace sclpp::io
