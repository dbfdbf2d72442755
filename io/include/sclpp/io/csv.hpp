#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>
#include <string_view>

namespace sclpp::io {

struct CsvRow {
  /// Unquoted, without the spaces around them. They last until the callback returns.
  std::span<const std::string_view> fields;
  /// The line on which the row starts, counting from 1.
  std::size_t line = 0;
  /// A semicolon hints that numbers are written with a decimal comma.
  char delimiter = ',';
};

/// Streams a UTF-8 table to `on_row`, in constant memory, leaving out rows whose fields are all empty. The
/// delimiter is a tab, a semicolon or a comma: the one that most lines near the start have. Throws Error,
/// naming the file and the line, for a misplaced quote. What `on_row` throws passes through.
void read_csv(const std::filesystem::path& path, const std::function<void(const CsvRow&)>& on_row);

/// As read_csv(), for text in memory. Returns false for a misplaced quote.
bool parse_csv(std::string_view text, char delimiter, const std::function<void(const CsvRow&)>& on_row);

/// The one on the most lines, outside quotes. A comma loses a tie, since it may be a decimal comma.
char find_delimiter(std::string_view sample);

}  // namespace sclpp::io
