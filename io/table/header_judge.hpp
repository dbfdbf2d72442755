#pragma once

#include <optional>
#include <span>

#include "sclpp/io/csv.hpp"
#include "sclpp/io/table_file.hpp"
#include "table/cells.hpp"

namespace sclpp::io {

using Rows = std::span<const CsvRow>;

bool is_number(std::string_view cell);

/// Whether the row's numbers are in order, as wavelengths are, and those of many rows below are less so.
bool is_alone_in_order(const CsvRow& row, Rows below);

/// Tells a row of names from a row of values by the rows below it.
class HeaderJudge {
 public:
  explicit HeaderJudge(const TableReadOptions& options);

  [[nodiscard]] bool is_word(std::string_view cell) const;
  /// `shift` is 1 if the rows below start with a row name for which `row` has no cell.
  [[nodiscard]] bool is_header(const CsvRow& row, Rows below, std::size_t shift) const;

 private:
  /// `classes` are words that recur.
  enum class Below : std::uint8_t { itself, numbers, classes, other_words };

  [[nodiscard]] Below what_lies_below(std::string_view word, Rows below, std::size_t column) const;
  [[nodiscard]] std::optional<bool> by_what_is_expected(const CsvRow& row, Rows below) const;

  const TableReadOptions& options_;
  MissingWords missing_;
};

}  // namespace sclpp::io
