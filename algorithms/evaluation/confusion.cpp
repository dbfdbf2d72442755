#include <algorithm>
#include <cmath>
#include <numeric>

#include "sclpp/evaluation.hpp"

namespace sclpp {
namespace {

std::optional<double> ratio(std::size_t part, std::size_t whole) {
  if (whole == 0) return std::nullopt;
  return static_cast<double>(part) / static_cast<double>(whole);
}

/// Over the indices below `count` for which `measure` is defined.
template <class Measure>
Spread spread_of(std::size_t count, Measure measure) {
  std::vector<double> values;
  for (std::size_t index = 0; index < count; ++index) {
    if (const std::optional<double> value = measure(index)) values.push_back(*value);
  }
  if (values.empty()) return {};
  const auto size = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / size;
  if (values.size() == 1) return {mean, std::nullopt};
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(squares / (size - 1))};
}

}  // namespace

Confusion& Confusion::operator+=(const Confusion& other) {
  std::ranges::transform(counts_, other.counts_, counts_.begin(), std::plus{});
  return *this;
}

std::size_t Confusion::total() const {
  return std::accumulate(counts_.begin(), counts_.end(), std::size_t{0});
}

std::size_t Confusion::true_count(std::size_t index) const {
  std::size_t sum = 0;
  for (std::size_t predicted = 0; predicted < classes_; ++predicted) sum += count(index, predicted);
  return sum;
}

std::size_t Confusion::predicted_count(std::size_t index) const {
  std::size_t sum = 0;
  for (std::size_t truth = 0; truth < classes_; ++truth) sum += count(truth, index);
  return sum;
}

std::optional<double> Confusion::accuracy() const {
  std::size_t right = 0;
  for (std::size_t index = 0; index < classes_; ++index) right += count(index, index);
  return ratio(right, total());
}

std::optional<double> Confusion::balanced_accuracy() const {
  return spread_of(classes_, [&](std::size_t index) { return recall(index); }).mean;
}

std::optional<double> Confusion::recall(std::size_t index) const {
  return ratio(count(index, index), true_count(index));
}

std::optional<double> Confusion::specificity(std::size_t index) const {
  const std::size_t others = total() - true_count(index);
  return ratio(others - (predicted_count(index) - count(index, index)), others);
}

std::optional<double> Confusion::dice(std::size_t index) const {
  return ratio(2 * count(index, index), true_count(index) + predicted_count(index));
}

Confusion Evaluation::pooled() const {
  Confusion sum(classes.size());
  for (const Round& round : rounds) sum += round.confusion;
  return sum;
}

Spread Evaluation::spread(std::optional<double> (Confusion::*measure)() const) const {
  return spread_of(rounds.size(), [&](std::size_t round) { return (rounds[round].confusion.*measure)(); });
}

Spread Evaluation::spread(std::optional<double> (Confusion::*measure)(std::size_t) const,
                          std::size_t index) const {
  return spread_of(rounds.size(),
                   [&](std::size_t round) { return (rounds[round].confusion.*measure)(index); });
}

}  // namespace sclpp
