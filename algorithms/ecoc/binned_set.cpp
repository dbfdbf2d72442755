#include "ecoc/binned_set.hpp"

#include <cmath>
#include <numeric>

#include "classifier/quantiles.hpp"
#include "math/scores.h"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp::ecoc {
namespace {

/// The rows that set the quantiles, drawn evenly from each class in proportion to its starting weight, so
/// that a large background does not take all the thresholds. The smallest classes repeat rows.
std::vector<std::uint32_t> quantile_rows(const BinnedSet& binned,
                                         const std::vector<std::uint32_t>& by_class) {
  const std::size_t classes = binned.class_begin.size() - 1;
  double largest = 0;
  for (std::size_t index = 0; index < classes; ++index) {
    largest = std::max(largest, static_cast<double>(binned.class_size(index)));
  }
  const double from_largest = std::min(largest, 32768.0);
  std::vector<std::uint32_t> rows;
  for (std::size_t index = 0; index < classes; ++index) {
    const std::size_t size = binned.class_size(index);
    const auto draws = static_cast<std::size_t>(std::ceil(from_largest * std::sqrt(size / largest)));
    for (std::size_t draw = 0; draw < draws; ++draw) {
      rows.push_back(by_class[binned.class_begin[index] + draw * size / draws]);
    }
  }
  return rows;
}

}  // namespace

BinnedSet::BinnedSet(const TrainingSet& set, std::size_t quantiles, int threads)
    : rows(set.samples.rows),
      features(set.samples.features),
      class_begin(set.class_count + 1),
      thresholds(features),
      by_row(allocate_host<std::uint8_t>(rows * features)),
      by_feature(allocate_host<std::uint8_t>(rows * features)) {
  for (const std::uint8_t index : set.classes) ++class_begin[index + 1];
  std::partial_sum(class_begin.begin(), class_begin.end(), class_begin.begin());
  std::vector<std::uint32_t> by_class(rows);
  std::vector<std::size_t> next = class_begin;
  for (std::size_t row = 0; row < rows; ++row) by_class[next[set.classes[row]]++] = row;

  const std::vector<std::uint32_t> chosen = quantile_rows(*this, by_class);
  parallel_for(features, threads, [&](std::size_t feature, int) {
    std::vector<float> values(chosen.size());
    for (std::size_t index = 0; index < chosen.size(); ++index) {
      values[index] = set.samples.row(chosen[index])[feature];
    }
    thresholds[feature] = quantile_bins(values, quantiles).thresholds();
  });

  parallel_blocks(rows, 1024, threads, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t feature = 0; feature < features; ++feature) {
      for (std::size_t row = begin; row < end; ++row) {
        const auto bin = static_cast<std::uint8_t>(math::bin_of(
            thresholds[feature].data(), thresholds[feature].size(), set.samples.row(by_class[row])[feature]));
        by_row[row * features + feature] = bin;
        by_feature[feature * rows + row] = bin;
      }
    }
  });
}

}  // namespace sclpp::ecoc
