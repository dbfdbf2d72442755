#pragma once

#include <optional>

#include "table/formats.hpp"

namespace sclpp::io {

/// What the first rows of a CSV or TSV file say about it.
struct DelimitedHead {
  char delimiter = ',';
  /// Empty if they have no number with a decimal mark.
  std::optional<char> decimal_mark;
  SourceColumns columns;
  /// For each column, whether it has neither a name nor, so far, a value.
  std::vector<bool> blank;
  /// Where the rows of values start.
  std::size_t offset = 0;
  std::size_t line = 1;
  std::vector<std::string> notes;
};

DelimitedHead read_head(const InputFile& file, const TableReadOptions& options, Wanted wanted);

}  // namespace sclpp::io
