#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace sclpp {

/// Ascending bins of a feature's values. Infinities count as the largest finite floats.
struct Bins {
  std::vector<float> lowest;
  std::vector<float> highest;

  [[nodiscard]] std::size_t size() const { return lowest.size(); }
  /// The midpoint between two bins: finite, at least the values of `below`, and less than those of `above`.
  [[nodiscard]] float threshold(std::size_t below, std::size_t above) const;
  /// Between each bin and the next.
  [[nodiscard]] std::vector<float> thresholds() const;
};

/// At most `most` bins of about equal counts; with few enough distinct values, each gets a bin. NaN is left
/// out, and `values` is overwritten.
Bins quantile_bins(std::span<float> values, std::size_t most);

}  // namespace sclpp
