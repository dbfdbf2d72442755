#include "forest/settings.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace sclpp::forest {

void check_settings(const TrainingSet& set, const Options& options) {
  if (set.samples.rows > most_rows)
    fail("{} rows are past a forest's limit of {}", set.samples.rows, most_rows);
  set.validate();
  if (options.trees < 1 || options.trees > most_trees)
    fail("a forest has 1 to {} trees, not {}", most_trees, options.trees);
  if (options.mtry > set.samples.features)
    fail("mtry is {}, but there are {} features", options.mtry, set.samples.features);
  const double fraction = options.sample_fraction.value_or(1);
  if (!(fraction > 0 && fraction <= 1))
    fail("the sample fraction must be above 0 and at most 1, not {}", fraction);
  if (!options.class_weights.empty() && options.class_weights.size() != set.class_count) {
    fail("there are {} class weights for {} classes", options.class_weights.size(), set.class_count);
  }
  for (const double weight : options.class_weights) {
    if (!(weight > 0 && std::isfinite(weight))) fail("a class weight must be above 0, not {}", weight);
  }
}

math::Bagging bagging_of(std::size_t rows, const Options& options, std::uint64_t seed) {
  const double fraction = options.sample_fraction.value_or(options.replace ? 1 : 0.632);
  const auto draws =
      static_cast<std::uint32_t>(std::max(1LL, std::llround(fraction * static_cast<double>(rows))));
  return {seed, static_cast<std::uint32_t>(rows), draws, options.replace ? 1U : 0U, 0};
}

WholeWeights::WholeWeights(const Options& options, std::size_t classes, std::size_t draws)
    : weights(classes, 1) {
  if (!options.class_weights.empty()) {
    // It has every factor up to 16, so simple ratios stay exact.
    constexpr std::uint64_t finest = 720720;
    const std::uint64_t top = std::min(finest, (std::uint64_t{1} << 63) / (draws * draws));
    const double heaviest = std::ranges::max(options.class_weights);
    std::uint32_t divisor = 0;
    for (std::size_t index = 0; index < classes; ++index) {
      weights[index] =
          std::max(1L, std::lround(options.class_weights[index] / heaviest * static_cast<double>(top)));
      divisor = std::gcd(divisor, weights[index]);
    }
    for (std::uint32_t& weight : weights) weight /= divisor;
    unit = heaviest / std::ranges::max(weights);
  }
  // A cross product is at most weight * size^5 / 16.
  narrow_size = static_cast<std::uint32_t>(std::pow(0x1p67 / std::ranges::max(weights), 0.2));
}

}  // namespace sclpp::forest
