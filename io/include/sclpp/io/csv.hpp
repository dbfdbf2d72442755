#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sclpp::io {

/// An offset into a text, and its line, counting from 1.
struct TextPlace {
  std::size_t offset = 0;
  std::size_t line = 1;
};

struct CsvRow {
  /// Unquoted, without the spaces around them.
  std::vector<std::string> fields;
  std::size_t line = 0;
  /// Where the next row starts.
  TextPlace next{};
  /// False if a quote is misplaced, as it may be in a title. The row is then one line, cut at each delimiter.
  bool sound = true;

  /// Empty if the row stops before the column.
  [[nodiscard]] std::string_view at(std::size_t column) const;
  /// How many fields are not empty.
  [[nodiscard]] std::size_t filled() const;
  /// Throws unless the row is sound and has nothing past `width` fields.
  void check(std::size_t width) const;
};

/// Below this many rows, a misplaced quote is in no title.
constexpr std::size_t most_title_rows = 20;

/// A small UTF-8 table, without the rows whose fields are all empty. The delimiter is a tab, a semicolon or a
/// comma. A row that is not sound is the last, unless it may be a title.
std::vector<CsvRow> read_csv(const std::filesystem::path& path);

CsvRow csv_row_at(std::string_view text, TextPlace place, char delimiter);

/// Gives `on_row` the fields of one row, unless all are empty. Returns false for a misplaced quote.
bool parse_csv_row(std::string_view row, char delimiter,
                   const std::function<void(std::span<const std::string_view>)>& on_row);

/// The one on the most lines, outside quotes. A comma loses a tie, since it may be a decimal comma.
char find_delimiter(std::string_view sample);

}  // namespace sclpp::io
