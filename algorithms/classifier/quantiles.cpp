#include "classifier/quantiles.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace sclpp {
namespace {

/// In [low, high), and finite, however close or far apart the two are.
float between(float low, float high) {
  const auto middle = static_cast<float>((static_cast<double>(low) + high) / 2);
  return middle < high ? middle : low;
}

}  // namespace

std::vector<float> quantile_thresholds(std::span<float> values, std::size_t bins) {
  constexpr float largest = std::numeric_limits<float>::max();
  std::size_t count = 0;
  for (const float value : values) {
    values[count] = std::clamp(value, -largest, largest) + 0.0F;
    count += std::isnan(value) ? 0 : 1;
  }
  hwy::Sorter()(values.data(), count, hwy::SortAscending());

  std::vector<std::uint32_t> run_ends;
  for (std::size_t index = 1; index <= count; ++index) {
    if (index == count || values[index] != values[index - 1]) run_ends.push_back(index);
  }
  std::vector<float> thresholds;
  std::size_t bin_begin = 0;
  for (std::size_t run = 0; run + 1 < run_ends.size() && thresholds.size() + 1 < bins; ++run) {
    // The share is worked out anew for each bin, so that a frequent value does not use up several.
    const std::size_t bins_left = bins - thresholds.size();
    const std::size_t end = run_ends[run];
    const bool full = (end + run_ends[run + 1] - 2 * bin_begin) * bins_left >= 2 * (count - bin_begin);
    if (full || run_ends.size() - run <= bins_left) {
      thresholds.push_back(between(values[end - 1], values[end]));
      bin_begin = end;
    }
  }
  return thresholds;
}

}  // namespace sclpp
