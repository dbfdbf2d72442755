#pragma once

#include <vector>

#include "math/bagging.h"
#include "sclpp/forest.hpp"

namespace sclpp::forest {

/// Throws if the set or the options are past the forest's limits.
void check_settings(const TrainingSet& set, const Options& options);

math::Bagging bagging_of(std::size_t rows, const Options& options, std::uint64_t seed);

/// Class weights as whole numbers, as fine as `draws` samples leave room for.
struct WholeWeights {
  WholeWeights(const Options& options, std::size_t classes, std::size_t draws);

  std::vector<std::uint32_t> weights;
  /// What a weight of 1 stands for.
  double unit = 1;
  /// See GrowthRules.
  std::uint32_t narrow_size = 0;
};

}  // namespace sclpp::forest
