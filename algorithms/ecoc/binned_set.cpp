#include "ecoc/binned_set.hpp"

#include <array>
#include <cmath>
#include <numeric>

#include "classifier/bin_finder.hpp"
#include "classifier/class_runs.hpp"
#include "classifier/quantiles.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp::ecoc {
namespace {

/// The rows that set the quantiles, drawn evenly from each class in proportion to its starting weight, so
/// that a large background does not take all the thresholds. The smallest classes repeat rows.
std::vector<std::uint32_t> quantile_rows(const BinnedSet& binned, const std::uint32_t* by_class) {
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
  const ClassRuns runs(set.classes, threads);
  std::partial_sum(runs.sizes().begin(), runs.sizes().begin() + set.class_count, class_begin.begin() + 1);
  const auto by_class = allocate_host<std::uint32_t>(rows);
  runs.for_each(threads, [&](const ClassRuns::Run& run) {
    std::uint32_t* first = &by_class[class_begin[run.own] + run.rank];
    std::iota(first, first + run.size, run.begin);
  });

  std::vector<BinFinder> finders(features);
  const std::vector<std::uint32_t> chosen = quantile_rows(*this, by_class.get());
  parallel_for(features, threads, [&](std::size_t feature, int) {
    std::vector<float> values(chosen.size());
    for (std::size_t index = 0; index < chosen.size(); ++index) {
      values[index] = set.samples.row(chosen[index])[feature];
    }
    thresholds[feature] = quantile_bins(values, quantiles).thresholds();
    finders[feature] = BinFinder(thresholds[feature]);
  });

  constexpr std::size_t block = 512;
  parallel_blocks(rows, block, threads, [&](std::size_t begin, std::size_t end, int) {
    const std::size_t width = features;
    std::array<float, block> values{};
    std::array<std::int32_t, block> found;
    for (std::size_t feature = 0; feature < width; ++feature) {
      for (std::size_t row = begin; row < end; ++row)
        values[row - begin] = set.samples.row(by_class[row])[feature];
      finders[feature].find(values.data(), end - begin, found.data());
      std::copy_n(found.begin(), end - begin, &by_feature[feature * rows + begin]);
      std::uint8_t* target = &by_row[begin * width + feature];
      for (std::size_t row = 0; row < end - begin; ++row) target[row * width] = found[row];
    }
  });
}

}  // namespace sclpp::ecoc
