#include "table/cells.hpp"

#include <iconv.h>

#include <algorithm>
#include <cmath>

#include "bytes/text.hpp"
#include "table/spelling.hpp"

namespace sclpp::io {

std::optional<double> to_any_number(std::string_view text) {
  return to_number<double>(text, text.find(',') == std::string_view::npos ? '.' : ',');
}

bool is_any_number(std::string_view text) {
  return to_any_number(text).has_value();
}

std::optional<float> to_truth_value(std::string_view text) {
  if (text.size() != 4 && text.size() != 5) return {};
  const std::string word = lower_case(text);
  if (word != "true" && word != "false") return {};
  return word == "true" ? 1.0F : 0.0F;
}

bool starts_as_number(std::string_view text) {
  const std::size_t start = text.find_first_not_of(" +-.,(<>=~'$€£¥−");
  return start != std::string_view::npos && text[start] >= '0' && text[start] <= '9';
}

bool may_group_thousands(std::string_view number) {
  const std::size_t start = number.find_first_not_of("+-");
  const std::size_t mark = number.find_first_of(".,");
  return number.size() == mark + 4 && mark > start && mark - start <= 3 && number[start] != '0' &&
         number.find_first_of("eE") == std::string_view::npos;
}

bool is_header_word(std::string_view text) {
  const std::string word = lower_case(text);
  return word == "label" || word == "labels" || word == "class" || word == "target";
}

bool opens_with_stray_class(const TextColumn& labels) {
  constexpr std::ptrdiff_t rare = 5;
  if (labels.indices.empty() || labels.at(0).empty() || std::ranges::all_of(labels.texts, is_any_number))
    return false;
  std::vector<std::size_t> counts(labels.texts.size());
  for (const std::uint32_t index : labels.indices) {
    if (index != TextColumn::missing) ++counts[index];
  }
  return counts[labels.indices[0]] == 1 && rare * std::ranges::count(counts, 1) <= std::ssize(labels.indices);
}

MissingWords::MissingWords(const std::optional<std::vector<std::string>>& words)
    : words_(words.value_or(
          std::vector<std::string>{"NA", "NaN", "nan", "?", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null"})) {}

bool MissingWords::contains(std::string_view text) const {
  return text.empty() || std::ranges::find(words_, text) != words_.end();
}

std::vector<float> MissingWords::numbers() const {
  std::vector<float> numbers;
  for (const std::string& word : words_) {
    if (const std::optional<float> number = to_number(word); number && !std::isnan(*number))
      numbers.push_back(*number);
  }
  return numbers;
}

std::uint32_t TextCollector::index_of(std::string_view text) {
  if (const auto found = known_.find(text); found != known_.end()) return found->second;
  texts_.emplace_back(text);
  return known_[texts_.back()] = texts_.size() - 1;
}

void TextCollector::add(std::size_t row, std::string_view text) {
  indices_.resize(row, TextColumn::missing);
  indices_.push_back(index_of(text));
}

void TextCollector::append(const TextCollector& later, std::size_t first_row) {
  std::vector<std::uint32_t> own;
  own.reserve(later.texts_.size());
  for (const std::string& text : later.texts_) own.push_back(index_of(text));
  indices_.resize(first_row, TextColumn::missing);
  for (const std::uint32_t index : later.indices_)
    indices_.push_back(index == TextColumn::missing ? index : own[index]);
}

TextColumn TextCollector::finish(std::string name, std::size_t rows, Spelling spelling) && {
  for (const std::string& text : texts_) to_utf8(text);
  indices_.resize(rows, TextColumn::missing);
  if (spelling == Spelling::verbatim) return {std::move(name), std::move(texts_), std::move(indices_)};
  for (std::string& text : texts_) text = plain_text(text);
  return TextColumn::sorted(std::move(name), texts_, std::move(indices_));
}

std::string to_utf8(std::string_view bytes, const char* encoding) {
  std::string text(2 * bytes.size(), '\0');
  char* input = const_cast<char*>(bytes.data());
  char* output = text.data();
  std::size_t input_left = bytes.size();
  std::size_t output_left = text.size();
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) fail("this system cannot read {}", encoding);
  iconv(converter, &input, &input_left, &output, &output_left);
  iconv_close(converter);
  text.resize(text.size() - output_left);
  if (input_left > 0)
    fail("the text that starts {} is not {}; save the file in UTF-8", quote(text), encoding);
  return text;
}

}  // namespace sclpp::io
