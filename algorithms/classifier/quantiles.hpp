#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace sclpp {

/// Ascending thresholds that cut `values` into at most `bins` bins of about equal counts; with few enough
/// distinct values, each gets a bin. NaN is left out, and `values` is reordered.
std::vector<float> quantile_thresholds(std::span<float> values, std::size_t bins);

/// How many thresholds `value` is above. NaN is above none.
inline std::uint32_t bin_of(std::span<const float> thresholds, float value) {
  if (thresholds.empty()) return 0;
  const float* first = thresholds.data();
  for (std::size_t count = thresholds.size(); count > 1; count -= count / 2) {
    first += static_cast<std::size_t>(value > first[count / 2 - 1]) * (count / 2);
  }
  return static_cast<std::uint32_t>(first - thresholds.data()) + (value > *first ? 1 : 0);
}

}  // namespace sclpp
