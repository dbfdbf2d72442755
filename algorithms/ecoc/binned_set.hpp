#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "sclpp/samples.hpp"

namespace sclpp::ecoc {

/// A training set sorted by class, with each value replaced by its bin. It is held both ways round: boosting
/// scans one feature of all samples, then visits all features of a few.
struct BinnedSet {
  BinnedSet(const TrainingSet& set, std::size_t quantiles, int threads);

  [[nodiscard]] std::size_t class_size(std::size_t index) const {
    return class_begin[index + 1] - class_begin[index];
  }

  std::size_t rows;
  std::size_t features;
  std::vector<std::size_t> class_begin;
  std::vector<std::vector<float>> thresholds;
  std::shared_ptr<std::uint8_t[]> by_row;
  std::shared_ptr<std::uint8_t[]> by_feature;
};

}  // namespace sclpp::ecoc
