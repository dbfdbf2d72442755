#include "classifier/quantiles.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace sclpp {

namespace {

/// The end of a run of equal values that is nearest to a share of those from `begin`, and past `begin`.
std::size_t end_of_share(std::span<const float> sorted, std::size_t begin, std::size_t shares) {
  const std::span rest = sorted.subspan(begin);
  const auto run = std::equal_range(rest.begin(), rest.end(), rest[(rest.size() - 1) / shares]);
  const std::size_t short_of = run.first - rest.begin();
  const std::size_t past = run.second - rest.begin();
  return begin + (short_of > 0 && (short_of + past) * shares >= 2 * rest.size() ? short_of : past);
}

}  // namespace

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
  std::size_t count = values.size();
  std::size_t missing = 0;
  for (float& value : values) {
    // Adding 0 turns -0 into 0.
    value = std::clamp(value, -largest, largest) + 0.0F;
    missing += std::isnan(value) ? 1 : 0;
  }
  if (missing > 0) {
    count = std::remove_if(values.begin(), values.end(), [](float value) { return std::isnan(value); }) -
            values.begin();
  }
  hwy::Sorter()(values.data(), count, hwy::SortAscending());
  const std::span sorted = values.first(count);

  // Of the last runs of equal values, from the back. Once there are as many bins left, each run gets one.
  std::vector<std::uint32_t> last_ends;
  for (std::size_t end = count; end > 0 && last_ends.size() < most; --end) {
    if (end == count || sorted[end] != sorted[end - 1]) last_ends.push_back(end);
  }
  Bins bins;
  for (std::size_t begin = 0; begin < count;) {
    // The share is worked out anew for each bin, so that a frequent value does not use up several.
    const std::size_t bins_left = most - bins.size();
    last_ends.resize(std::min(bins_left, last_ends.size()));
    std::size_t end = last_ends.back();
    if (sorted[begin] != sorted[end - 1]) end = std::min(end, end_of_share(sorted, begin, bins_left));
    if (end == last_ends.back()) last_ends.pop_back();
    bins.lowest.push_back(sorted[begin]);
    bins.highest.push_back(sorted[end - 1]);
    begin = end;
  }
  return bins;
}

}  // namespace sclpp
