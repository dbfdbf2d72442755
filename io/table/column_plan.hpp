#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sclpp/io/table_file.hpp"
#include "table/cells.hpp"

namespace sclpp::io {

/// The columns that a file has.
struct SourceColumns {
  /// An empty name marks row names or a blank column.
  std::vector<std::string> names;
  bool named = false;
  /// Whether the names are the indices that the file gives with its values, so that positions mean nothing.
  bool indexed = false;
};

/// Throws if a table is too wide.
void check_column_count(std::size_t count);

/// Named "1", "2" and so on, from `first`.
SourceColumns numbered_columns(std::size_t count, std::size_t first = 1);

/// What a reader makes of each of a file's columns, whatever the format.
class ColumnPlan {
 public:
  struct Use {
    /// Where its values go, if it is a feature of numbers or may turn out to be one.
    std::optional<std::size_t> feature;
    /// Whether its cells are wanted as text. They can be both.
    bool text = false;
    /// Whether they are to be copied as they are.
    bool kept = false;
  };

  /// `labels` says whether a column must hold them, and `features` whether any are wanted.
  ColumnPlan(SourceColumns source, const TableReadOptions& options, bool labels, bool features = true);

  [[nodiscard]] const std::vector<Use>& uses() const { return uses_; }
  [[nodiscard]] std::size_t features() const { return sources_.size(); }
  [[nodiscard]] const MissingWords& missing() const { return missing_; }
  [[nodiscard]] const std::string& name(std::size_t column) const { return source_.names[column]; }
  /// Such as `column 3 ("age")`.
  [[nodiscard]] std::string title(std::size_t column) const;

  /// Makes categories of a feature that turned out to hold only words. Throws if that is not safe.
  void accept_words(std::size_t column, TextColumn words);

  /// `values` has the numbers of the features, and `text_of` gives a column whose Use asks for text, or
  /// verbatim one that is kept.
  [[nodiscard]] TableFile assemble(std::size_t rows, const std::shared_ptr<float[]>& values,
                                   const std::function<TextColumn(std::size_t column, Spelling)>& text_of);

 private:
  [[nodiscard]] std::size_t find(const std::string& reference) const;
  [[nodiscard]] std::vector<std::size_t> columns_but(const std::vector<std::size_t>& others) const;
  void choose_features(bool labels);
  void follow(const Schema& schema, bool labels);
  void check_roles(const Table& table) const;

  SourceColumns source_;
  const TableReadOptions& options_;
  Schema schema_;
  MissingWords missing_;
  std::vector<Use> uses_;
  /// The column of each feature.
  std::vector<std::size_t> sources_;
  std::optional<std::size_t> label_;
  std::optional<std::size_t> group_;
  std::vector<std::size_t> kept_;
  /// For each feature that accept_words() took.
  std::vector<std::optional<TextColumn>> words_;
};

}  // namespace sclpp::io
