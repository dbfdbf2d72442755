#include "sclpp/table.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

#include "sclpp/error.hpp"

namespace sclpp {
namespace {

std::optional<double> number_of(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), value);
  if (result.ec != std::errc{} || result.ptr != text.data() + text.size() || !std::isfinite(value)) return {};
  return value;
}

/// Equal for texts that count as the same. Zeros can mark a code, so 01 is not 1, and 250.10 is not 250.1.
std::string key_of(const std::string& text) {
  std::string pointed = text;
  // 1,000 may be a thousand.
  if (const std::size_t comma = text.find(','); comma != std::string::npos && comma + 4 != text.size())
    pointed[comma] = '.';
  const std::optional<double> value = number_of(pointed);
  if (!value) return text;
  const bool code = text.size() > 1 && text[0] == '0' && pointed[1] != '.';
  if (code || *value != std::trunc(*value) || std::abs(*value) >= 0x1p53) return pointed;
  return std::to_string(static_cast<std::int64_t>(*value));
}

void check_rows(const std::optional<TextColumn>& column, std::size_t rows, std::string_view what) {
  if (!column) return;
  if (column->indices.size() != rows) fail("there are {} rows but {} {}", rows, column->indices.size(), what);
  for (const std::uint32_t index : column->indices) {
    if (index != TextColumn::missing && index >= column->texts.size())
      fail("one of the {} has no text", what);
  }
}

}  // namespace

TextColumn TextColumn::sorted(std::string name, std::span<const std::string> texts,
                              std::vector<std::uint32_t> indices) {
  struct Distinct {
    double number;
    std::uint32_t first;
  };
  std::vector<Distinct> distinct;
  std::vector<std::uint32_t> first_of(texts.size());
  std::unordered_map<std::string, std::uint32_t> firsts;
  bool numbers = true;
  for (std::uint32_t index = 0; index < texts.size(); ++index) {
    first_of[index] = firsts.try_emplace(key_of(texts[index]), index).first->second;
    if (first_of[index] != index) continue;
    const std::optional<double> number = number_of(texts[index]);
    numbers = numbers && number;
    distinct.push_back({number.value_or(0), index});
  }
  std::ranges::sort(distinct, [&](const Distinct& left, const Distinct& right) {
    if (numbers && left.number != right.number) return left.number < right.number;
    return texts[left.first] < texts[right.first];
  });

  TextColumn column{std::move(name), {}, std::move(indices)};
  std::vector<std::uint32_t> ranks(texts.size());
  for (const Distinct& entry : distinct) {
    ranks[entry.first] = column.texts.size();
    column.texts.push_back(texts[entry.first]);
  }
  for (std::uint32_t& index : column.indices) {
    if (index != missing) index = ranks[first_of.at(index)];
  }
  return column;
}

TextColumn TextColumn::of(std::string name, std::span<const std::string> cells) {
  std::vector<std::string> texts;
  std::vector<std::uint32_t> indices;
  for (const std::string& cell : cells) {
    indices.push_back(cell.empty() ? missing : texts.size());
    if (!cell.empty()) texts.push_back(cell);
  }
  return sorted(std::move(name), texts, std::move(indices));
}

std::vector<std::uint32_t> match_texts(std::span<const std::string> texts,
                                       std::span<const std::string> known) {
  std::unordered_map<std::string, std::uint32_t> places;
  for (std::uint32_t index = 0; index < known.size(); ++index) places.emplace(key_of(known[index]), index);
  std::vector<std::uint32_t> indices;
  for (const std::string& text : texts) {
    const auto found = places.find(key_of(text));
    indices.push_back(found == places.end() ? TextColumn::missing : found->second);
  }
  return indices;
}

void Schema::validate() const {
  std::unordered_set<std::string_view> names;
  for (const Column& column : columns) {
    if (named && !names.insert(column.name).second) fail("the column \"{}\" appears twice", column.name);
  }
}

void Table::validate() const {
  if (samples.rows == 0 || samples.features == 0 || !samples.values) fail("the table is empty");
  if (schema.columns.size() != samples.features)
    fail("there are {} features but {} columns", samples.features, schema.columns.size());
  schema.validate();
  check_rows(labels, samples.rows, "labels");
  check_rows(groups, samples.rows, "groups");
  for (std::size_t feature = 0; feature < samples.features; ++feature) {
    const Column& column = schema.columns[feature];
    for (std::size_t row = 0; column.categories && row < samples.rows; ++row) {
      const float value = samples.row(row)[feature];
      if (value < 0 || value >= column.categories->size())
        fail("the column \"{}\" has no category {}", column.name, value);
    }
  }
}

}  // namespace sclpp
