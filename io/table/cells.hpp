#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "bytes/quote.hpp"
#include "sclpp/table.hpp"
#include "table/numbers.hpp"

// What the text of one cell means.
namespace sclpp::io {

/// With either decimal mark.
std::optional<double> to_any_number(std::string_view text);
bool is_any_number(std::string_view text);

/// TRUE and FALSE, in any case, are 1 and 0.
std::optional<float> to_truth_value(std::string_view text);

/// As do an amount with its unit, a date, and a number that is mistyped or in another notation.
bool starts_as_number(std::string_view text);

/// Whether a number with a mark is like 1,234 or 1.234, which could be a thousand and more.
bool may_group_thousands(std::string_view number);

/// Such as "label", which is hardly a class.
bool is_header_word(std::string_view text);

/// Whether the first row alone has its class, where that is rare: it may well be a header.
bool opens_with_stray_class(const TextColumn& labels);

class MissingWords {
 public:
  /// By default NA, NaN, ? and the like.
  explicit MissingWords(const std::optional<std::vector<std::string>>& words = {});

  [[nodiscard]] bool contains(std::string_view text) const;
  /// Those that are numbers, such as -999.
  [[nodiscard]] std::vector<float> numbers() const;

 private:
  std::vector<std::string> words_;
};

/// Whether texts that mean the same become one, and are sorted.
enum class Spelling : std::uint8_t { merged, verbatim };

/// The texts of a column, for some of its rows.
class TextCollector {
 public:
  /// Rows ascend. One that is passed over is missing.
  void add(std::size_t row, std::string_view text);
  /// Adds the rows of `later`, from `first_row` on.
  void append(const TextCollector& later, std::size_t first_row);
  /// Throws if a text is not UTF-8.
  [[nodiscard]] TextColumn finish(std::string name, std::size_t rows,
                                  Spelling spelling = Spelling::merged) &&;

  /// In the order in which they came.
  [[nodiscard]] const std::vector<std::string>& texts() const { return texts_; }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  std::uint32_t index_of(std::string_view text);

  std::unordered_map<std::string, std::uint32_t, Hash, std::equal_to<>> known_;
  std::vector<std::string> texts_;
  std::vector<std::uint32_t> indices_;
};

/// Throws if `bytes` are not text in `encoding`, a name that iconv knows.
std::string to_utf8(std::string_view bytes, const char* encoding = "UTF-8");

}  // namespace sclpp::io
