#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sclpp/table.hpp"

namespace sclpp::io {

/// A column is given by its name, or else by its position from 1.
struct TableReadOptions {
  enum class Purpose : std::uint8_t {
    /// With labels.
    learn,
    /// Without labels.
    predict,
    /// Every column is a feature, even one that is not fit to be.
    describe
  };

  Purpose purpose = Purpose::learn;
  /// The labels' column, by default the last, or their variable in a MAT file.
  std::string label{};
  /// A file with a label for each row. `label` then refers to it.
  std::filesystem::path label_file{};
  std::string group{};
  /// Columns that are no features.
  std::vector<std::string> ignore{};
  /// Columns that are categories, whatever they look like.
  std::vector<std::string> categorical{};
  /// Columns to return as text, whether they are features or not.
  std::vector<std::string> keep{};
  /// What stands for a missing value, in place of NA and the like. An empty cell always does.
  std::optional<std::vector<std::string>> missing{};
  /// Of a text file. By default they are told from its first rows.
  std::optional<bool> header{};
  std::optional<bool> decimal_comma{};
  /// The matrix in a MAT file that has several.
  std::string variable{};
  /// If set, just these features are read, as they were read before.
  const Schema* like = nullptr;
  int threads = 0;
};

/// A run of empty rows in a text file, which are not in the table.
struct EmptyRows {
  /// How many of the table's rows lie above it.
  std::size_t row = 0;
  std::size_t line = 0;
  std::size_t count = 1;
  /// Whether they have cells, as `,,` and `""` do, which makes them rows to pandas and R.
  bool cells = false;
};

struct TableFile {
  /// "CSV", "TSV", "LIBSVM", "NPY" or "MAT".
  std::string format;
  Table table;
  /// Their texts are the cells as they are, neither merged nor sorted.
  std::vector<TextColumn> kept;
  /// What was passed over, for the user to see.
  std::vector<std::string> notes;
  std::vector<EmptyRows> empty_rows{};
};

/// Reads CSV, TSV, LIBSVM text, NPY or MAT on all threads. An error names the file, and where it can, the
/// line and the column. docs/formats.md has the rules.
TableFile read_table(const std::filesystem::path& path, const TableReadOptions& options = {});

/// Whether the file is LIBSVM text, or has the extension of a table of text.
bool is_text_table(const std::filesystem::path& path);

}  // namespace sclpp::io
