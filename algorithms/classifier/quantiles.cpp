#include "classifier/quantiles.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace sclpp {

float Bins::threshold(std::size_t below, std::size_t above) const {
  const auto middle = static_cast<float>((static_cast<double>(highest[below]) + lowest[above]) / 2);
  return middle < lowest[above] ? middle : highest[below];
}

std::vector<float> Bins::thresholds() const {
  std::vector<float> all;
  for (std::size_t bin = 1; bin < size(); ++bin) all.push_back(threshold(bin - 1, bin));
  return all;
}

Bins quantile_bins(std::span<float> values, std::size_t most) {
  constexpr float largest = std::numeric_limits<float>::max();
  std::size_t count = 0;
  for (const float value : values) {
    // Adding 0 turns -0 into 0.
    values[count] = std::clamp(value, -largest, largest) + 0.0F;
    count += std::isnan(value) ? 0 : 1;
  }
  hwy::Sorter()(values.data(), count, hwy::SortAscending());

  std::vector<std::uint32_t> run_ends(count + 1);
  std::size_t runs = 0;
  for (std::size_t end = 1; end <= count; ++end) {
    run_ends[runs] = end;
    runs += end == count || values[end] != values[end - 1] ? 1 : 0;
  }
  Bins bins;
  for (std::size_t run = 0, begin = 0; run < runs; ++run) {
    // The share is worked out anew for each bin, so that a frequent value does not use up several.
    const std::size_t bins_left = most - bins.size();
    const std::size_t end = run_ends[run];
    if (runs - run <= bins_left || (end + run_ends[run + 1] - 2 * begin) * bins_left >= 2 * (count - begin)) {
      bins.lowest.push_back(values[begin]);
      bins.highest.push_back(values[end - 1]);
      begin = end;
    }
  }
  return bins;
}

}  // namespace sclpp
