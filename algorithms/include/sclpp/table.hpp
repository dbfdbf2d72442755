#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sclpp/samples.hpp"

namespace sclpp {

/// A text for each row, or none. Spellings of one whole number, such as 1, +1 and 1.0, are the same text.
struct TextColumn {
  static constexpr std::uint32_t missing = 0xFFFFFFFF;

  std::string name;
  /// Distinct, as first spelled. They are sorted by number if all are numbers, else by their bytes.
  std::vector<std::string> texts;
  /// For each row, an index into `texts`, or `missing`.
  std::vector<std::uint32_t> indices;

  /// `texts` may repeat and come in any order.
  static TextColumn sorted(std::string name, std::span<const std::string> texts,
                           std::vector<std::uint32_t> indices);
  /// From the text of each row. An empty one is missing.
  static TextColumn of(std::string name, std::span<const std::string> cells);

  [[nodiscard]] std::string_view at(std::size_t row) const {
    return indices[row] == missing ? std::string_view() : texts[indices[row]];
  }
};

/// For each of `texts`, its index in `known`, or TextColumn::missing.
std::vector<std::uint32_t> match_texts(std::span<const std::string> texts,
                                       std::span<const std::string> known);

struct Column {
  std::string name;
  /// If set, the feature's value is an index into these.
  std::optional<std::vector<std::string>> categories{};

  bool operator==(const Column&) const = default;
};

/// How a table lay in its source, which tells a reader how to read the next one alike.
struct TableLayout {
  /// The source's columns in order, features or not, without row names.
  std::vector<std::string> header{};
  /// The column that held the labels, if one did.
  std::string label{};
  /// The index of the first feature, if the source gave an index with each value.
  std::optional<std::size_t> index_base{};
  /// What stood for a missing value, if not the usual words.
  std::optional<std::vector<std::string>> missing{};

  bool operator==(const TableLayout&) const = default;
};

struct Schema {
  /// One for each feature.
  std::vector<Column> columns;
  /// False if the names were made up. Such columns are matched by position.
  bool named = true;
  TableLayout layout{};

  /// Throws if a name repeats.
  void validate() const;

  bool operator==(const Schema&) const = default;
};

struct Table {
  Samples samples;
  Schema schema;
  /// A row without a label is neither trained on nor scored.
  std::optional<TextColumn> labels{};
  /// The patient of each row, for example.
  std::optional<TextColumn> groups{};

  /// Throws unless there are rows and features, and the parts fit together.
  void validate() const;
};

}  // namespace sclpp
