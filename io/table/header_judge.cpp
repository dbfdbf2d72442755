#include "table/header_judge.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "table/spelling.hpp"

namespace sclpp::io {
namespace {

/// Fewer rows, or fewer numbers in a row, fall into a pattern by chance.
constexpr std::size_t many = 8;

enum class Order : std::uint8_t { none, monotonic, evenly_spaced };

std::vector<double> numbers_in(std::span<const std::string> cells) {
  std::vector<double> numbers;
  for (const std::string& cell : cells) {
    const double number = to_any_number(cell).value_or(NAN);
    if (std::isfinite(number)) numbers.push_back(number);
  }
  return numbers;
}

Order order_of(const std::vector<double>& numbers) {
  if (numbers.size() < 3) return Order::none;
  Order order = Order::evenly_spaced;
  for (std::size_t index = 2; index < numbers.size(); ++index) {
    const double step = (numbers[index] - numbers[index - 1]) / (numbers[1] - numbers[0]);
    if (!std::isfinite(step) || step <= 0) return Order::none;
    if (std::abs(step - 1) > 0.1) order = Order::monotonic;
  }
  return order;
}

bool all_are_below(Order order, Rows rows) {
  return std::ranges::all_of(rows,
                             [&](const CsvRow& row) { return order_of(numbers_in(row.fields)) < order; });
}

bool counts_from_zero(const std::vector<double>& numbers) {
  double next = 0;
  return std::ranges::all_of(numbers, [&](double number) { return number == next++; });
}

std::set<std::string> keys_of(const CsvRow& row) {
  std::set<std::string> keys;
  for (const std::string& cell : row.fields) keys.insert(name_key(cell));
  return keys;
}

}  // namespace

bool is_number(std::string_view cell) {
  return to_any_number(cell) || to_truth_value(cell);
}

bool is_alone_in_order(const CsvRow& row, Rows below) {
  return below.size() >= many && all_are_below(order_of(numbers_in(row.fields)), below);
}

HeaderJudge::HeaderJudge(const TableReadOptions& options)
    : options_(options),
      missing_(options.like && !options.missing ? options.like->layout.missing : options.missing) {}

bool HeaderJudge::is_word(std::string_view cell) const {
  return !missing_.contains(cell) && !is_number(cell);
}

bool HeaderJudge::is_header(const CsvRow& row, Rows below, std::size_t shift) const {
  if (const std::optional<bool> known = by_what_is_expected(row, below)) return *known;
  std::vector<double> numbers;
  std::map<Below, std::size_t> words;
  bool may_be_mistyped = false;
  for (std::size_t column = 0; column < row.fields.size(); ++column) {
    const std::string& cell = row.fields[column];
    if (is_word(cell)) {
      const Below kind = what_lies_below(cell, below, column + shift);
      if (kind != Below::itself && is_header_word(cell)) return true;
      ++words[kind];
      may_be_mistyped = may_be_mistyped || starts_as_number(cell);
    } else if (is_number(cell)) {
      numbers.push_back(to_any_number(cell).value_or(0));
    }
  }
  if (numbers.empty() && 2 * (words[Below::classes] + words[Below::other_words]) > row.filled()) return true;
  if (words[Below::numbers] >= std::max<std::size_t>(numbers.size(), 1) &&
      (numbers.empty() || !may_be_mistyped))
    return true;
  if (numbers.empty() || may_be_mistyped || words[Below::itself] > 0) return false;

  // Numbers can be names too: wavelengths or years in order, or the 0, 1, 2 of pandas.
  // Beside a word that heads a column of numbers, any are.
  if (words[Below::numbers] > 0) return true;
  const bool has_name = words[Below::classes] > 0;
  if (counts_from_zero(numbers)) {
    const bool has_index = row.fields[0].empty() && !below.empty() && below[0].fields[0] == "0";
    return has_index || numbers.size() + (has_name ? 1 : 0) >= 3;
  }
  const Order order = order_of(numbers);
  if (has_name) return order != Order::none;
  const bool like_bands = order == Order::evenly_spaced && numbers[0] >= 100;
  return (like_bands || numbers.size() >= many) && is_alone_in_order(row, below);
}

HeaderJudge::Below HeaderJudge::what_lies_below(std::string_view word, Rows below, std::size_t column) const {
  std::set<std::string_view> words;
  std::size_t values = 0;
  std::size_t numbers = 0;
  for (const CsvRow& row : below) {
    const std::string_view cell = row.at(column);
    if (missing_.contains(cell)) continue;
    ++values;
    if (is_number(cell)) {
      ++numbers;
    } else {
      words.insert(cell);
    }
  }
  if (words.contains(word)) return Below::itself;
  if (2 * numbers > values) return Below::numbers;
  return !words.empty() && 2 * words.size() <= values ? Below::classes : Below::other_words;
}

std::optional<bool> HeaderJudge::by_what_is_expected(const CsvRow& row, Rows below) const {
  const std::set<std::string_view> cells(row.fields.begin(), row.fields.end());
  const auto has_word = [&](const std::string& text) { return is_word(text) && cells.contains(text); };
  if (has_word(options_.label) || has_word(options_.group)) return true;
  const Schema* like = options_.like;
  if (like == nullptr) return {};
  std::vector<std::string> names;
  for (const Column& column : like->columns) names.push_back(column.name);
  const auto has_names = [&](const CsvRow& some) {
    const std::set<std::string> keys = keys_of(some);
    return std::ranges::all_of(names, [&](const std::string& name) { return keys.contains(name_key(name)); });
  };
  // Rows of values have names such as 0 and 1 by chance.
  if (like->named && has_names(row) &&
      std::ranges::none_of(below.first(std::min(many, below.size())), has_names))
    return true;
  for (const Column& column : like->columns) {
    if (like->named && has_word(column.name)) return true;
    if (column.categories && std::ranges::any_of(*column.categories, has_word)) return false;
  }
  if (!like->named) return {};
  // Other wavelengths than those trained on.
  const Order trained = order_of(numbers_in(names));
  const Order order = order_of(numbers_in(row.fields));
  if (has_word(like->layout.label) ||
      (trained != Order::none && order >= trained && !below.empty() && all_are_below(order, below)))
    return true;
  return {};
}

}  // namespace sclpp::io
