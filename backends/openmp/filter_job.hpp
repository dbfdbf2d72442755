#pragma once

#include <array>
#include <cstdint>

#include "math/knn_filter.h"

namespace sclpp::openmp {

using GuideRange = std::array<std::uint32_t, math::RANGE_WORDS>;

/// What every part of one run of the KNN filter works on. The guide is scaled.
struct FilterJob {
  const float* probabilities;
  const float* guide;
  const math::KnnOffset* offsets;
  math::KnnPlan plan;
  bool any_invalid;
  float* filtered;
  std::uint8_t* classes;
};

}  // namespace sclpp::openmp
