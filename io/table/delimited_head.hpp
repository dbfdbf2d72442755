#pragma once

#include <optional>

#include "sclpp/io/csv.hpp"
#include "table/formats.hpp"
#include "table/text_pieces.hpp"

namespace sclpp::io {

/// What the first rows of a CSV or TSV file say about it.
struct DelimitedHead {
  char delimiter = ',';
  /// Empty if they have no number with a decimal mark.
  std::optional<char> decimal_mark;
  /// Whether only the whole file can show that the mark is no thousands separator, as it may be in 1.234.
  bool mark_in_doubt = false;
  SourceColumns columns;
  /// For each column, whether it has neither a name nor, so far, a value.
  std::vector<bool> blank;
  /// Of the header, or else of the first row of values.
  std::size_t first_line = 1;
  /// Where the rows of values start, empty ones included.
  TextPlace body;
  std::vector<std::string> notes;
};

LineError header_in_doubt(std::size_t line, std::string_view cause);

DelimitedHead read_head(const InputFile& file, const TableReadOptions& options, Wanted wanted);

}  // namespace sclpp::io
